package sdk

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/admmhost/admmhost/internal/features"
	"github.com/admmhost/admmhost/internal/wire"
	"github.com/admmhost/admmhost/sdk/prox"
)

// WithPerFeature adds the parameters unpenalized, factors, lower and upper, which Input.PerFeature reads.
func (p Params) WithPerFeature() Params {
	all := Params{
		"unpenalized": List("columns whose penalty factor is 0"),
		"factors":     File("", "a file of feature,factor, which multiplies that feature's penalty; inf leaves it out", AnyList),
		"lower":       File("", "the weights' lower bound in the columns' units, or a file of feature,lower", AnyList, AnyNumber),
		"upper":       File("", "the weights' upper bound in the columns' units, or a file of feature,upper", AnyList, AnyNumber),
	}
	maps.Copy(all, p)
	return all
}

// PerFeature is what the user has asked of single features. A list has one number a feature, or one
// for all, or is nil where nothing was asked. The lists are shared, and must not be changed.
type PerFeature struct {
	// Factors multiply the features' penalties. They are finite: a feature that is left out has
	// the factor 0 and both bounds 0.
	Factors []float64
	// Lower and Upper bound the weights as the objective sees them, after any standardising.
	Lower, Upper []float64

	features int
}

// PerFeature reads the parameters that Params.WithPerFeature declares.
func (in Input) PerFeature() (PerFeature, error) {
	key := [...]string{in.value("unpenalized", wire.List).Text, in.File("factors"), in.File("lower"), in.File("upper")}
	read, known := in.cache.perFeature[key]
	if !known {
		given, err := in.readPerFeature()
		if err != nil {
			return given, err
		}
		read = &perFeatureRead{given: given, dataset: -1}
		in.cache.perFeature[key] = read
	}
	if read.dataset != in.call.Dataset {
		f := read.given
		f.Lower, f.Upper = in.standardized(f.Lower, math.Inf(1)), in.standardized(f.Upper, math.Inf(-1))
		for j := range min(len(f.Lower), len(f.Upper)) {
			f.Lower[j] = min(f.Lower[j], f.Upper[j]) // rounding may have crossed bounds that are equal
		}
		read.seen, read.dataset = f, in.call.Dataset
	}
	return read.seen, nil
}

// perFeatureRead is what the user gave, and how the objective sees that on the last data set.
type perFeatureRead struct {
	given, seen PerFeature
	dataset     int
}

// readPerFeature gives the bounds in the units of the user's columns.
func (in Input) readPerFeature() (f PerFeature, err error) {
	f.features = in.Features
	if f.Factors, err = in.factors(); err != nil {
		return f, err
	}
	if f.Lower, err = in.bounds("lower", math.Inf(-1)); err != nil {
		return f, err
	}
	if f.Upper, err = in.bounds("upper", math.Inf(1)); err != nil {
		return f, err
	}
	if slices.Contains(f.Factors, math.Inf(1)) {
		f.Lower, f.Upper = spread(f.Lower, in.Features, math.Inf(-1)), spread(f.Upper, in.Features, math.Inf(1))
		for j, factor := range f.Factors {
			if math.IsInf(factor, 1) {
				f.Factors[j], f.Lower[j], f.Upper[j] = 0, 0, 0
			}
		}
	}
	count := max(len(f.Lower), len(f.Upper))
	upper := spread(f.Upper, count, math.Inf(1))
	for j, lower := range spread(f.Lower, count, math.Inf(-1)) {
		if lower <= upper[j] && !math.IsInf(lower, 1) && !math.IsInf(upper[j], -1) {
			continue
		}
		err = fmt.Errorf("no weight lies between params.lower, %v, and params.upper, %v", lower, upper[j])
		if count > 1 {
			err = fmt.Errorf("%s: %w", in.Columns()[j], err)
		}
		return f, err
	}
	return f, nil
}

// spread gives a list of one number a feature.
func spread(list []float64, features int, otherwise float64) []float64 {
	if len(list) == features {
		return list
	}
	if len(list) == 1 {
		otherwise = list[0]
	}
	return slices.Repeat([]float64{otherwise}, features)
}

func (in Input) factors() ([]float64, error) {
	factors, err := in.numbersFrom("factors", "factor", 1, func(x float64) error {
		if x < 0 {
			return errors.New("a factor is 0 or more")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, name := range in.List("unpenalized") {
		named, err := in.FeaturesNamed(name)
		if err != nil {
			return nil, fmt.Errorf("params.unpenalized: %w", err)
		}
		// One level may be left out, as the reference for the others.
		factors = spread(factors, in.Features, 1)
		if named = slices.DeleteFunc(named, func(j int) bool { return math.IsInf(factors[j], 1) }); len(named) == 0 {
			return nil, fmt.Errorf("params.unpenalized keeps %s, and params.factors leaves it out", name)
		}
		for _, j := range named {
			factors[j] = 0
		}
	}
	return factors, nil
}

func (in Input) bounds(name string, open float64) ([]float64, error) {
	if bound, err := strconv.ParseFloat(in.File(name), 64); err == nil {
		if bound == open {
			return nil, nil
		}
		return []float64{bound}, nil
	}
	return in.numbersFrom(name, name, open, func(float64) error { return nil })
}

// numbersFrom reads a parameter's file or list, or gives nil without one.
func (in Input) numbersFrom(param, heading string, otherwise float64, accept func(float64) error) (numbers []float64, err error) {
	if in.File(param) == "" {
		return nil, nil
	}
	if err = in.needFeatures(); err == nil {
		numbers, err = features.Numbers(in.File(param), heading, in.featureNames(), otherwise, accept)
	}
	if err != nil {
		return nil, fmt.Errorf("params.%s: %w", param, err)
	}
	return numbers, nil
}

// standardized gives bounds on the standardised weights. It rounds them inward, so that the weights
// that the user gets meet the user's bounds exactly.
func (in Input) standardized(bounds []float64, inward float64) []float64 {
	if !slices.ContainsFunc(bounds, func(b float64) bool { return b != 0 && !math.IsInf(b, 0) }) {
		return bounds
	}
	scale := in.Scale()
	if scale == nil {
		return bounds
	}
	for j, bound := range spread(bounds, len(scale), 0) {
		scaled := bound / scale[j]
		if (float64(scaled*scale[j])-bound)*inward < 0 { // not fused: the user gets the rounded product
			scaled = math.Nextafter(scaled, inward)
		}
		scale[j] = scaled
	}
	return scale
}

// ElasticNet is mu·‖w‖₁ + l2/2·‖w‖² with each feature's terms multiplied by its factor, and with the bounds.
func (f PerFeature) ElasticNet(mu, l2 float64) prox.Penalty {
	if f.Factors == nil && f.Lower == nil && f.Upper == nil {
		return prox.ElasticNet(mu, l2)
	}
	return prox.BoundedElasticNet(mu, l2, f.Factors, f.Lower, f.Upper)
}

// GroupLasso is mu·Σ √|g|·‖w_g‖ over the groups, with a group's term multiplied by the root mean square
// of its factors. A feature whose factor is 0 is in no group. It has no bounds: put ElasticNet beside it.
func (f PerFeature) GroupLasso(mu float64, groups [][]int) prox.Penalty {
	factors := spread(f.Factors, f.features, 1)
	kept, weights := make([][]int, 0, len(groups)), make([]float64, 0, len(groups))
	for _, group := range groups {
		isFree := func(j int) bool { return factors[j] == 0 }
		if slices.ContainsFunc(group, isFree) {
			group = slices.DeleteFunc(slices.Clone(group), isFree)
		}
		squares := 0.0
		for _, j := range group {
			squares += factors[j] * factors[j]
		}
		if len(group) > 0 {
			kept, weights = append(kept, group), append(weights, math.Sqrt(squares))
		}
	}
	return prox.WeightedGroupLasso(mu, f.features, kept, weights)
}
