package sdk

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/edges"
	"github.com/admmhost/admmhost/sdk/linop"
)

// graphCache spares a path or a cross-validation from reading an edge file for every Define.
type graphCache map[graphKey]linop.Operator

type graphKey struct {
	path           string
	nodes, dataset int
}

// Graph gives the incidence operator on the given number of nodes that source describes: "chain",
// "grid:RxC", or the path of a file that Edges reads. "grid" is that of the cells of Input.Matrix.
func (in Input) Graph(source string, nodes int) (linop.Operator, error) {
	if source == "chain" {
		return linop.Chain(nodes), nil
	}
	if source == "grid" {
		if in.Features > 0 {
			return nil, errors.New("the graph grid takes its size from a picture or a matrix; give one, as in grid:8x8, or set data.matrix=true")
		}
		m := in.Matrix()
		return linop.Grid(m.Rows, m.Cols), nil
	}
	if size, ok := strings.CutPrefix(source, "grid:"); ok {
		if in.Features == 0 && in.Outputs > 1 {
			if m := in.Matrix(); size == fmt.Sprintf("%dx%d", m.Rows, m.Cols) {
				nodes = m.Rows * m.Cols
			}
		}
		return grid(size, nodes)
	}
	key := graphKey{source, nodes, in.call.Dataset}
	if graph, ok := in.graphs[key]; ok {
		return graph, nil
	}
	list, err := in.Edges(source, nodes)
	if err != nil {
		return nil, err
	}
	graph := linop.Graph(nodes, list)
	if in.graphs != nil {
		in.graphs[key] = graph
	}
	return graph, nil
}

func grid(size string, nodes int) (linop.Operator, error) {
	rowsText, colsText, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(size), "×", "x"), "x")
	rows, rowsErr := strconv.Atoi(strings.TrimSpace(rowsText))
	cols, colsErr := strconv.Atoi(strings.TrimSpace(colsText))
	if rowsErr != nil || colsErr != nil || rows < 1 || cols < 1 {
		return nil, fmt.Errorf("the graph grid:%s needs two whole numbers from 1 up, as in grid:8x8", size)
	}
	if nodes%rows != 0 || nodes/rows != cols {
		return nil, fmt.Errorf("the graph grid:%s has %.0f nodes, but the data have %d", size, float64(rows)*float64(cols), nodes)
	}
	return linop.Grid(rows, cols), nil
}

// Edges reads a file of lines "i j [weight]", plain or compressed. A node is a number from 1 to nodes
// or, when nodes is the number of features, a column's name. The edges returned count from 0.
func (in Input) Edges(path string, nodes int) ([]linop.Edge, error) {
	list, err := edges.Read(path, nodes, func() []string {
		if nodes != in.Features {
			return nil
		}
		return in.Columns()
	})
	if err == nil && len(list) == 0 {
		// It is a valid graph, but also what a failed export leaves.
		fmt.Fprintf(os.Stderr, "warning: %s has no edges\n", path)
	}
	return list, err
}
