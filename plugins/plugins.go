// Package plugins lists the objectives that the admmhost binary serves by name.
package plugins

import (
	"maps"
	"slices"

	"github.com/admmhost/admmhost/plugins/fusedlasso"
	"github.com/admmhost/admmhost/plugins/grouplasso"
	"github.com/admmhost/admmhost/plugins/lasso"
	"github.com/admmhost/admmhost/plugins/multitask"
	"github.com/admmhost/admmhost/sdk"
)

var bundled = map[string]func() sdk.Objective{
	"fusedlasso": fusedlasso.Objective,
	"grouplasso": grouplasso.Objective,
	"lasso":      lasso.Objective,
	"multitask":  multitask.Objective,
}

// Names lists the bundled objectives in sorted order.
func Names() []string { return slices.Sorted(maps.Keys(bundled)) }

// Find gives the bundled objective of that name.
func Find(name string) (sdk.Objective, bool) {
	objective, ok := bundled[name]
	if !ok {
		return sdk.Objective{}, false
	}
	return objective(), true
}
