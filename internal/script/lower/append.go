package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// SSA spells append(s, x) with an array of one element, which is made, filled and sliced. Where x is a
// number, a plain variable stands for that array, and the interpreter appends it several times faster.

// appendedArray returns the array that v is, points into or slices, if it is of that kind, and else nil.
func appendedArray(v ssa.Value) *ssa.Alloc {
	switch v := v.(type) {
	case *ssa.IndexAddr:
		return appendedArray(v.X)
	case *ssa.Slice:
		return appendedArray(v.X)
	case *ssa.Alloc:
		if v.Comment == "varargs" && isLoneNumber(v) && isAppended(v) {
			return v
		}
	}
	return nil
}

func isLoneNumber(v *ssa.Alloc) bool {
	array := v.Type().(*types.Pointer).Elem().(*types.Array)
	return array.Len() == 1 && (array.Elem() == types.Typ[types.Int] || array.Elem() == types.Typ[types.Float64])
}

func isAppended(v *ssa.Alloc) bool {
	for _, user := range *v.Referrers() {
		if slice, ok := user.(*ssa.Slice); ok {
			call, _ := soleUser(slice).(*ssa.Call)
			if call == nil {
				return false
			}
			builtin, ok := call.Call.Value.(*ssa.Builtin)
			return ok && builtin.Name() == "append"
		}
	}
	return false
}

// appendNumber translates an instruction that is a part of such an append, and reports whether it is one.
func (f *function) appendNumber(instruction ssa.Instruction) bool {
	switch v := instruction.(type) {
	case *ssa.Store:
		if array := appendedArray(v.Addr); array != nil {
			f.text[array] = f.spare(f.represent(v.Val.Type()))
			f.emit("%s = %s", f.text[array], f.operand(v.Val))
			return true
		}
	case *ssa.Call:
		if args := v.Call.Args; len(args) == 2 && appendedArray(args[1]) != nil {
			f.define(v, "append(%s, %s)", f.operand(args[0]), f.text[appendedArray(args[1])])
			return true
		}
	case ssa.Value:
		return appendedArray(v) != nil
	}
	return false
}
