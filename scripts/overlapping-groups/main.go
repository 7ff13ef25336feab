// The overlapping group lasso, with groups given by column names.
package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name: "overlapping-groups",
		Doc:  "squared loss + mu·Σ‖w[group]‖ over groups that may share columns",
		Params: sdk.Params{
			"mu":     sdk.Float(1, "strength of the penalty").AtLeast(0),
			"groups": sdk.String("", "column names, with a semicolon between groups").Required(),
		},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			groups, err := parseGroups(in.String("groups"), in.Columns())
			if err != nil {
				return sdk.Problem{}, err
			}
			return sdk.Minimize(loss.Squared(), prox.GroupLasso(in.Float("mu"), in.Features, groups)), nil
		},
	})
}

func parseGroups(text string, columns []string) ([][]int, error) {
	var groups [][]int
	for names := range strings.SplitSeq(text, ";") {
		var group []int
		for _, name := range strings.Fields(names) {
			j := slices.Index(columns, name)
			if j < 0 {
				return nil, fmt.Errorf("params.groups names %q, which is not a feature", name)
			}
			group = append(group, j)
		}
		groups = append(groups, group)
	}
	return groups, nil
}
