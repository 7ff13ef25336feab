package compare

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/solver"
)

// paperMethods are compared where the config names none.
var paperMethods = []string{"acc-sadmm", "stoc-admm", "opt-admm", "svrg-admm", "sag-admm"}

// axisKeys hold the entries, which the configs derived from them need not carry.
var axisKeys = []string{"compare.objectives", "compare.datasets", "compare.pairs", "compare.solvers", "compare.grid"}

// axes are the things that a comparison crosses. A kind that the config does not list has one
// entry, with no name and no settings.
type axes struct {
	objectives, datasets, pairs, solvers []config.Entry
	// Each list of a grid holds the settings of one key.
	problemGrid, methodGrid [][]config.Value
	// outside are the settings of variables and flags, which win over those of entries.
	outside []config.Value
}

func readAxes(cfg config.Config) (a axes, err error) {
	key := func(name string) func(string) string { return func(string) string { return name } }
	if a.objectives, err = cfg.Compare.Objectives.Entries(objectiveKey); err != nil {
		return a, err
	}
	if a.datasets, err = cfg.Compare.Datasets.Entries(key("data.train")); err != nil {
		return a, err
	}
	if a.pairs, err = cfg.Compare.Pairs.Entries(key("include")); err != nil {
		return a, err
	}
	if a.solvers, err = cfg.Compare.Solvers.Entries(key("solver.name")); err != nil {
		return a, err
	}
	if err := a.readGrid(cfg); err != nil {
		return a, err
	}
	if err := cmp.Or(a.completeSolvers(cfg), a.checkPairs(), a.keepOnly(cfg), a.locateData(cfg.Compare.DataDir)); err != nil {
		return a, err
	}
	a.outside = slices.DeleteFunc(cfg.Outside(), func(v config.Value) bool { return slices.Contains(axisKeys, v.Key) })
	a.objectives = a.orBase(a.objectives, "objective.plugin", "objective.script")
	a.datasets = a.orBase(a.datasets, "data.train")
	a.solvers = a.orBase(a.solvers, "solver.name")
	return a, nil
}

func objectiveKey(text string) string {
	if filepath.Ext(text) == ".go" {
		return "objective.script"
	}
	return "objective.plugin"
}

// ofMethod tells the keys that leave the problem as it is.
func ofMethod(key string) bool {
	return strings.HasPrefix(key, "solver.") || strings.HasPrefix(key, "tune.")
}

func sets(settings []config.Value, key string) bool {
	return slices.ContainsFunc(settings, func(v config.Value) bool { return v.Key == key })
}

// readGrid leaves out a file's list for a key that a flag or variable sets.
func (a *axes) readGrid(cfg config.Config) error {
	lists, err := cfg.Compare.Grid.Lists()
	for _, list := range lists {
		seen := map[string]bool{}
		for _, v := range list {
			if seen[v.String()] {
				return v.Origin.Errorf("compare.grid has %s twice for %s", v, v.Key)
			}
			seen[v.String()] = true
		}
		switch first := list[0]; {
		case first.Origin.File != "" && sets(cfg.Outside(), first.Key):
		case first.Key == "solver.seed":
			return first.Origin.Errorf("compare.grid cannot hold solver.seed; set compare.seeds to their number")
		case ofMethod(first.Key):
			a.methodGrid = append(a.methodGrid, list)
		default:
			a.problemGrid = append(a.problemGrid, list)
		}
	}
	return err
}

// completeSolvers lets an entry's name stand for its method, unless it or the config names one.
func (a *axes) completeSolvers(cfg config.Config) error {
	named := cfg.Solver.Name != config.Default().Solver.Name || cfg.Origin("solver.name") != config.Origin{} ||
		slices.ContainsFunc(a.methodGrid, func(list []config.Value) bool { return sets(list, "solver.name") })
	if len(a.solvers) == 0 && !named {
		for _, name := range append(defaultMethods(), a.furtherMethods(cfg.Compare.Only)...) {
			a.solvers = append(a.solvers, config.Entry{Name: name})
		}
	}
	for i, entry := range a.solvers {
		for _, v := range entry.Settings {
			if !ofMethod(v.Key) {
				return v.Origin.Errorf("the solver %s sets %s, which would change the problem; a solver takes only solver and tune keys", entry.Name, v.Key)
			}
		}
		if !sets(entry.Settings, "solver.name") && (!named || isMethod(entry.Name)) {
			a.solvers[i].Settings = append(entry.Settings, config.Value{Shape: config.Scalar, Key: "solver.name", Text: entry.Name, Origin: entry.Origin})
		}
	}
	return nil
}

// furtherMethods gives those names that stand for a method beyond the default ones, such as auto.
func (a *axes) furtherMethods(names []string) []string {
	taken := defaultMethods()
	for _, entry := range slices.Concat(a.objectives, a.datasets) {
		taken = append(taken, entry.Name)
	}
	return slices.DeleteFunc(solver.Names(), func(name string) bool {
		return !slices.Contains(names, name) || slices.Contains(taken, name)
	})
}

func pairName(objective, dataset config.Entry) string { return objective.Name + "/" + dataset.Name }

func (a *axes) checkPairs() error {
	for _, pair := range a.pairs {
		known := slices.ContainsFunc(a.objectives, func(objective config.Entry) bool {
			return slices.ContainsFunc(a.datasets, func(dataset config.Entry) bool { return pairName(objective, dataset) == pair.Name })
		})
		if !known {
			return pair.Origin.Errorf("compare.pairs has %s, which is not OBJECTIVE/DATASET for any of compare.objectives and compare.datasets", pair.Name)
		}
	}
	return nil
}

func (a *axes) keepOnly(cfg config.Config) error {
	var names []string
	isWanted := func(e config.Entry) bool { return slices.Contains(cfg.Compare.Only, e.Name) }
	for _, entries := range []*[]config.Entry{&a.objectives, &a.datasets, &a.solvers} {
		for _, entry := range *entries {
			names = append(names, entry.Name)
		}
		if slices.ContainsFunc(*entries, isWanted) {
			*entries = slices.DeleteFunc(*entries, func(e config.Entry) bool { return !isWanted(e) })
		}
	}
	for _, name := range cfg.Compare.Only {
		if !slices.Contains(names, name) {
			return cfg.Origin("compare.only").Errorf("%s is not an objective, data set or solver of this comparison, which has %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

// locateData makes the data sets' relative paths start from dir, if there is one.
func (a *axes) locateData(dir string) error {
	if dir == "" {
		return nil
	}
	dir, err := filepath.Abs(dir)
	for _, entry := range a.datasets {
		for i, v := range entry.Settings {
			isPath := slices.Contains([]string{"data.train", "data.test", "data.labels", "data.test_labels"}, v.Key)
			if isPath && v.Shape == config.Scalar && v.Text != "-" && !filepath.IsAbs(v.Text) {
				entry.Settings[i].Text = filepath.Join(dir, v.Text)
			}
		}
	}
	return err
}

// orBase gives the one empty entry where there is none, or where a flag such as --data sets one of
// the keys by which a file's entries differ.
func (a *axes) orBase(entries []config.Entry, keys ...string) []config.Entry {
	count := len(a.outside)
	a.outside = slices.DeleteFunc(a.outside, func(v config.Value) bool { return slices.Contains(keys, v.Key) })
	if len(entries) == 0 || len(a.outside) < count && entries[0].Origin.File != "" {
		return []config.Entry{{}}
	}
	return entries
}

// size counts a grid's points without listing them.
func size(grid [][]config.Value) float64 {
	count := 1.0
	for _, list := range grid {
		count *= float64(len(list))
	}
	return count
}

// points lists every choice of one setting from each list. The last list varies fastest.
func points(grid [][]config.Value) [][]config.Value {
	all := [][]config.Value{nil}
	for _, list := range grid {
		var longer [][]config.Value
		for _, point := range all {
			for _, v := range list {
				longer = append(longer, append(slices.Clip(point), v))
			}
		}
		all = longer
	}
	return all
}
