package sdk

import (
	"errors"
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/features"
)

// featureCache spares a path or a cross-validation from reading files for every Define. All the
// data sets that an objective is shown have the same features.
type featureCache struct {
	names      *features.Names
	perFeature map[[4]string]*perFeatureRead
	groups     map[string][][]int
}

func newFeatureCache() *featureCache {
	return &featureCache{perFeature: map[[4]string]*perFeatureRead{}, groups: map[string][][]int{}}
}

func (in Input) featureNames() *features.Names {
	if in.cache.names == nil {
		in.cache.names = features.NewNames(in.Columns(), in.SourceColumns())
	}
	return in.cache.names
}

func (in Input) needFeatures() error {
	if in.Features == 0 {
		return errors.New("the data have no feature columns")
	}
	return nil
}

// FeaturesNamed gives the features with these names, counted from 0. The name of a categorical
// column stands for all of its levels.
func (in Input) FeaturesNamed(names ...string) (found []int, err error) {
	for _, name := range names {
		if err := in.needFeatures(); err != nil {
			return nil, err
		}
		span, err := in.featureNames().Find(name)
		if err != nil {
			return nil, err
		}
		for j := span.First; j < span.End; j++ {
			found = append(found, j)
		}
	}
	return found, nil
}

// Groups reads a file of lines "feature,group", and gives each group's features, counted from 0.
// A column that the file leaves out is a group of its own, with all of its levels. The path may be
// empty. The groups are shared, and must not be changed.
func (in Input) Groups(path string) ([][]int, error) {
	if groups, known := in.cache.groups[path]; known || in.Features == 0 && path == "" {
		return groups, nil
	}
	if err := in.needFeatures(); err != nil {
		return nil, err
	}
	groups, err := features.Groups(path, in.featureNames, features.Columns(in.Columns(), in.SourceColumns()))
	if err == nil {
		in.cache.groups[path] = groups
	}
	return groups, err
}

// Scale gives what data.standardize multiplies each feature by, or nil without it. A weight times its
// feature's scale is in the units of the user's column. Each fold has scales of its own.
func (in Input) Scale() []float64 {
	if in.Features == 0 || in.call.Source == nil {
		return nil
	}
	scale, err := in.call.Source.Scale(in.call.Dataset)
	if err != nil {
		panic(fault.Input("Input.Scale: %w", err))
	}
	return slices.Clone(scale)
}
