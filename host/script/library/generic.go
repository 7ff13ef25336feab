package library

import (
	"cmp"
	"reflect"
	"slices"
)

// Instance gives a generic function of cmp, maps or slices, such as "slices.Sort", at the given
// signature. The common element types get the compiler's own code, the others reflection.
func Instance(name string, signature reflect.Type) (reflect.Value, bool) {
	for _, instances := range []func() table{orderedInstances[float64], orderedInstances[int], orderedInstances[string]} {
		if f, ok := instances()[name]; ok && sameShape(reflect.TypeOf(f), signature) {
			return reflect.ValueOf(f), true
		}
	}
	if body := reflected(name, signature); body != nil {
		return reflect.MakeFunc(signature, body), true
	}
	return reflect.Value{}, false
}

// sameShape lets an iter.Seq stand for the function type that it is.
func sameShape(a, b reflect.Type) bool {
	return slices.EqualFunc(parts(a), parts(b), func(p, q reflect.Type) bool {
		return p == q || p.Kind() == reflect.Func && p.AssignableTo(q)
	})
}

func orderedInstances[E cmp.Ordered]() table {
	return table{
		"cmp.Compare":         cmp.Compare[E],
		"cmp.Less":            cmp.Less[E],
		"cmp.Or":              cmp.Or[E],
		"slices.BinarySearch": slices.BinarySearch[[]E],
		"slices.Clip":         slices.Clip[[]E],
		"slices.Clone":        slices.Clone[[]E],
		"slices.Collect":      slices.Collect[E],
		"slices.Compact":      slices.Compact[[]E],
		"slices.Compare":      slices.Compare[[]E],
		"slices.Concat":       slices.Concat[[]E],
		"slices.Contains":     slices.Contains[[]E],
		"slices.Delete":       slices.Delete[[]E],
		"slices.Equal":        slices.Equal[[]E],
		"slices.Grow":         slices.Grow[[]E],
		"slices.Index":        slices.Index[[]E],
		"slices.Insert":       slices.Insert[[]E],
		"slices.IsSorted":     slices.IsSorted[[]E],
		"slices.Max":          slices.Max[[]E],
		"slices.Min":          slices.Min[[]E],
		"slices.Repeat":       slices.Repeat[[]E],
		"slices.Reverse":      slices.Reverse[[]E],
		"slices.Sort":         slices.Sort[[]E],
		"slices.Sorted":       slices.Sorted[E],
		"slices.Values":       slices.Values[[]E],
		"slices.All":          slices.All[[]E],
		"slices.Backward":     slices.Backward[[]E],
		"slices.Chunk":        slices.Chunk[[]E],
	}
}

type values = []reflect.Value

// reflected runs the standard function on a slice of reflect values, so that ties break as they
// do in compiled code. It returns nil for a function that it does not have.
func reflected(name string, signature reflect.Type) func(values) values {
	switch name {
	case "slices.Clone":
		return func(in values) values { return values{reflect.AppendSlice(in[0].Slice3(0, 0, 0), in[0])} }
	case "slices.Reverse":
		return rearranged(func(s values, _ values) { slices.Reverse(s) })
	case "slices.SortFunc":
		return rearranged(func(s values, in values) { slices.SortFunc(s, comparison(in[1])) })
	case "slices.SortStableFunc":
		return rearranged(func(s values, in values) { slices.SortStableFunc(s, comparison(in[1])) })
	case "slices.MinFunc":
		return func(in values) values { return values{slices.MinFunc(elements(in[0]), comparison(in[1]))} }
	case "slices.MaxFunc":
		return func(in values) values { return values{slices.MaxFunc(elements(in[0]), comparison(in[1]))} }
	case "slices.IndexFunc":
		return func(in values) values { return result(slices.IndexFunc(elements(in[0]), predicate(in[1]))) }
	case "slices.ContainsFunc":
		return func(in values) values { return result(slices.ContainsFunc(elements(in[0]), predicate(in[1]))) }
	case "slices.Index":
		return func(in values) values { return result(slices.IndexFunc(elements(in[0]), in[1].Equal)) }
	case "slices.Contains":
		return func(in values) values { return result(slices.ContainsFunc(elements(in[0]), in[1].Equal)) }
	case "slices.DeleteFunc":
		return func(in values) values {
			kept := slices.DeleteFunc(elements(in[0]), predicate(in[1]))
			in[0].Clear()
			return values{reflect.Append(in[0].Slice(0, 0), kept...)}
		}
	case "maps.Clone":
		return cloneMap
	case "maps.Keys":
		return mapSequence(signature.Out(0), (*reflect.MapIter).Key)
	case "maps.Values":
		return mapSequence(signature.Out(0), (*reflect.MapIter).Value)
	}
	return nil
}

func result[T any](value T) values { return values{reflect.ValueOf(value)} }

func comparison(f reflect.Value) func(a, b reflect.Value) int {
	return func(a, b reflect.Value) int { return int(f.Call(values{a, b})[0].Int()) }
}

func predicate(f reflect.Value) func(reflect.Value) bool {
	return func(v reflect.Value) bool { return f.Call(values{v})[0].Bool() }
}

// elements copies a slice's elements, so that they outlive writes to it.
func elements(slice reflect.Value) values {
	clone := reflect.AppendSlice(reflect.Zero(slice.Type()), slice)
	all := make(values, clone.Len())
	for i := range all {
		all[i] = clone.Index(i)
	}
	return all
}

func rearranged(arrange func(elements, in values)) func(values) values {
	return func(in values) values {
		all := elements(in[0])
		arrange(all, in)
		for i, element := range all {
			in[0].Index(i).Set(element)
		}
		return nil
	}
}

func cloneMap(in values) values {
	if in[0].IsNil() {
		return in
	}
	clone := reflect.MakeMap(in[0].Type())
	for key, value := range in[0].Seq2() {
		clone.SetMapIndex(key, value)
	}
	return values{clone}
}

func mapSequence(sequence reflect.Type, pick func(*reflect.MapIter) reflect.Value) func(values) values {
	return func(in values) values {
		return values{reflect.MakeFunc(sequence, func(yield values) values {
			more := predicate(yield[0])
			for entry := in[0].MapRange(); entry.Next() && more(pick(entry)); {
			}
			return nil
		})}
	}
}
