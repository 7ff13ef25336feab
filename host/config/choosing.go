package config

import (
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/spelling"
)

// MaxValues bounds the values of a path, and the points of a grid over two parameters.
const MaxValues = 10000

// Path lists the values of one parameter, for the commands path and cv. Zero means the default.
type Path struct {
	Param  string    `koanf:"param" default:"the main penalty, such as mu" doc:"the parameter to vary"`
	Count  int       `koanf:"count" default:"100" doc:"the number of values, evenly spaced on a log scale"`
	Max    float64   `koanf:"max" default:"from the data" doc:"the first and largest value"`
	Ratio  float64   `koanf:"ratio" default:"from the problem" doc:"the last value divided by the first"`
	Values []float64 `koanf:"values" doc:"the values themselves, in place of count, max and ratio"`
}

// CV describes a cross-validation over the values of Path, and perhaps those of a second parameter.
type CV struct {
	Folds  int     `koanf:"folds" default:"10" doc:"number of folds"`
	Seed   *uint64 `koanf:"seed" default:"solver.seed" doc:"the seed for shuffling the rows"`
	Metric string  `koanf:"metric" default:"the objective's loss" doc:"the score: loss, deviance, mse, rmse, mae, r2, pinball, error, accuracy, log_loss, auc, f1 or c_index"`
	Choose string  `koanf:"choose" default:"best" doc:"the model to refit: best, or 1se for the simplest within one standard error of it"`
	AtOnce int     `koanf:"at_once" default:"as threads and memory allow" doc:"the number of folds to solve at once; setting it may take more than 1.5 times the memory of a run"`
	Split  string  `koanf:"split" default:"shuffle" doc:"how rows are assigned to folds: shuffle, or from cv.column as given (fold numbers), group (subjects) or forward (times)"`
	Column string  `koanf:"column" doc:"the column that cv.split uses; it is not used as a feature"`

	Param2  string    `koanf:"param2" doc:"a second parameter to vary"`
	Count2  int       `koanf:"count2" default:"5" doc:"as path.count, for the second parameter"`
	Max2    float64   `koanf:"max2" default:"from the data" doc:"as path.max"`
	Ratio2  float64   `koanf:"ratio2" default:"from the problem" doc:"as path.ratio"`
	Values2 []float64 `koanf:"values2" doc:"as path.values"`
}

// Second gives the second parameter's values in the form of the first's.
func (c CV) Second() Path {
	return Path{Param: c.Param2, Count: c.Count2, Max: c.Max2, Ratio: c.Ratio2, Values: c.Values2}
}

// Metrics lists the values of cv.metric.
func Metrics() []string {
	return []string{"loss", "deviance", "mse", "rmse", "mae", "r2", "pinball", "error", "accuracy", "log_loss", "auc", "f1", "c_index"}
}

// The values of cv.split.
const (
	SplitShuffle = "shuffle"
	SplitGiven   = "given"
	SplitGroup   = "group"
	SplitForward = "forward"
)

func (c Config) validateChoosing() error {
	cv := c.CV
	switch {
	case cv.Folds < 2 && c.isSet("cv.folds", cv.Folds != 0):
		return c.Origin("cv.folds").Errorf("cv.folds must be at least 2")
	case cv.Metric != "" && !slices.Contains(Metrics(), cv.Metric):
		return c.Origin("cv.metric").Errorf("cv.metric is %q%s The metrics are %s",
			cv.Metric, spelling.Ending(cv.Metric, Metrics()), strings.Join(Metrics(), ", "))
	case !slices.Contains([]string{"", "best", "1se"}, cv.Choose):
		return c.Origin("cv.choose").Errorf("cv.choose must be best or 1se, not %q", cv.Choose)
	case !slices.Contains([]string{"", SplitShuffle, SplitGiven, SplitGroup, SplitForward}, cv.Split):
		return c.Origin("cv.split").Errorf("cv.split must be shuffle, given, group or forward, not %q", cv.Split)
	case cv.Param2 == "" && (cv.Count2 != 0 || cv.Max2 != 0 || cv.Ratio2 != 0 || len(cv.Values2) > 0):
		return Origin{}.Errorf("the second parameter has values but no name: set cv.param2")
	}
	if err := c.validatePath(c.Path, "path.", ""); err != nil {
		return err
	}
	return c.validatePath(cv.Second(), "cv.", "2")
}

// isSet tells a zero that the user wrote from one that stands for the default.
func (c Config) isSet(key string, nonzero bool) bool { return nonzero || c.Origin(key) != Origin{} }

func (c Config) validatePath(p Path, section, suffix string) error {
	count, most, ratio, values := section+"count"+suffix, section+"max"+suffix, section+"ratio"+suffix, section+"values"+suffix
	switch {
	case (p.Count < 1 || p.Count > MaxValues) && c.isSet(count, p.Count != 0):
		return c.Origin(count).Errorf("%s must be from 1 to %d", count, MaxValues)
	case !(p.Max > 0) && c.isSet(most, p.Max != 0):
		return c.Origin(most).Errorf("%s must be above 0", most)
	case !(p.Ratio > 0 && p.Ratio < 1) && c.isSet(ratio, p.Ratio != 0):
		return c.Origin(ratio).Errorf("%s must be above 0 and below 1", ratio)
	case len(p.Values) > MaxValues:
		return c.Origin(values).Errorf("%s has %d values; the limit is %d", values, len(p.Values), MaxValues)
	case slices.ContainsFunc(p.Values, func(v float64) bool { return !(v >= 0) }):
		return c.Origin(values).Errorf("%s must all be 0 or more", values)
	case len(p.Values) > 0 && (p.Count != 0 || p.Max != 0 || p.Ratio != 0):
		return c.Origin(values).Errorf("give %s, or %s, %s and %s, not both", values, count, most, ratio)
	}
	return nil
}
