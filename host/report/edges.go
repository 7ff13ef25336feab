package report

import (
	"fmt"
	"io"

	"github.com/admmhost/admmhost/sdk/linop"
)

// Edges writes a graph as the file that params.graph reads: i j [weight], counting from 1.
func Edges(out io.Writer, edges []linop.Edge) error {
	if len(edges) == 0 { // an empty file is refused
		_, err := fmt.Fprintln(out, "# no edges")
		return err
	}
	for _, edge := range edges {
		weight := ""
		if edge.Weight != 1 {
			weight = " " + string(appendExact(nil, edge.Weight))
		}
		if _, err := fmt.Fprintf(out, "%d %d%s\n", edge.From+1, edge.To+1, weight); err != nil {
			return err
		}
	}
	return nil
}
