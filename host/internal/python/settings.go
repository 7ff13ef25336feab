package python

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/plugins"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
)

// config merges the request's settings over its defaults, and those over the host's.
func (e *exchange) config() (config.Config, error) {
	implied := map[string]any{"data.keep_ids": true} // a caller has chosen the columns, and expects a weight for each
	if strings.HasSuffix(e.Objective, ".go") {
		implied["objective.script"] = e.Objective
	} else if e.Objective != "" {
		implied["objective.plugin"] = e.Objective
	}
	if bundled, ok := plugins.Find(e.Objective); ok {
		for name, value := range e.Defaults {
			if _, declared := bundled.Params[name]; declared {
				implied["params."+name] = value
			}
		}
	}
	// Any loss then classifies: two classes are signs, and more are each set against the rest.
	switch {
	case e.Classes == nil:
	case e.Settings["data.positive"] != nil:
		return config.Config{}, fault.Input("a classifier predicts the labels of y, so it takes no data.positive; give it a y with two labels")
	case len(e.Classes) == 2:
		implied["data.positive"] = 1
	default:
		implied["data.one_hot"] = true
	}
	return config.Load(config.Sources{Overrides: []config.Value{setting("", implied), setting("", e.Settings)}})
}

// setting takes decoded JSON, whose scalars Python has written as text.
func setting(key string, value any) config.Value {
	v := config.Value{Key: key}
	switch value := value.(type) {
	case nil:
	case []any:
		v.Shape = config.List
		for _, item := range value {
			v.Items = append(v.Items, setting(key, item))
		}
	case map[string]any:
		v.Shape = config.Table
		for _, name := range slices.Sorted(maps.Keys(value)) {
			v.Items = append(v.Items, setting(strings.TrimPrefix(key+"."+name, "."), value[name]))
		}
	default:
		v.Shape, v.Text = config.Scalar, fmt.Sprint(value)
	}
	return v
}

// objective gives the one to run in this process, or nil for a script or a plugin, which the config names.
func (e *exchange) objective(cfg config.Config, calls *callbacks) (*sdk.Objective, error) {
	b := &builder{payload: e.in, calls: calls, operators: map[string]linop.Operator{}}
	o, isOwn := plugins.Find(cfg.Objective.Plugin)
	if e.Problem != nil {
		_, scaled := cfg.Params[strengthParam]
		o, isOwn = e.Problem.objective(b, scaled || e.Do != "solve"), true
	}
	switch {
	case !isOwn && e.Loss != nil:
		return nil, fault.Input("%s runs in a process of its own, so its loss must be given as text", e.Objective)
	case !isOwn:
		return nil, nil
	case e.Loss != nil:
		define := o.Define
		o.Define = func(in sdk.Input) (sdk.Problem, error) {
			p, err := define(in)
			if err == nil {
				b.begin(in, 1)
				p.Loss = part[loss.Loss](b, e.Loss, "the loss")
				err = b.failure()
			}
			return p, err
		}
	}
	return &o, nil
}

// nameClasses gives a classifier's model its labels. It was fitted to their places, so that no two
// labels of Python's are taken for one, and their order is NumPy's.
func (e *exchange) nameClasses(m *model.Model) {
	if encoding := &m.Schema.Encoding; e.Classes != nil && len(encoding.Classes) == len(e.Classes) {
		encoding.Classes, encoding.Positive, encoding.Negative = e.Classes, nil, nil
	}
}

// numberClasses is the reverse, for a model to start from.
func (e *exchange) numberClasses(m *model.Model) {
	if classes := m.Schema.Encoding.Classes; e.Classes != nil {
		for k, label := range classes {
			classes[k] = strconv.Itoa(slices.Index(e.Classes, label))
		}
	}
}
