package lower

import (
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/admmhost/admmhost/internal/script/native"
)

// instruction is the allow-list: what it does not name is refused.
func (f *function) instruction(instruction ssa.Instruction) {
	if f.appendNumber(instruction) {
		return
	}
	switch v := instruction.(type) {
	case *ssa.Phi, *ssa.Extract: // jump sets the one, and operand spells the other
	case *ssa.Jump:
		f.jump(v.Block(), v.Block().Succs[0])
	case *ssa.If:
		f.emit("if %s {", f.operand(v.Cond))
		f.jump(v.Block(), v.Block().Succs[0])
		f.emit("}")
		f.jump(v.Block(), v.Block().Succs[1])
	case *ssa.Return:
		f.leave(f.argumentsOf(v.Results...))
	case *ssa.Panic:
		f.emit("%s", f.native(native.Panic, nil, f.argumentsOf(v.X)))
	case *ssa.BinOp:
		f.binary(v)
	case *ssa.UnOp:
		f.unary(v)
	case *ssa.Convert:
		f.convert(v, v.X)
	case *ssa.ChangeType:
		f.convert(v, v.X)
	case *ssa.Call:
		f.call(v)
	case *ssa.MakeClosure:
		f.closure(v)
	case *ssa.Defer:
		f.deferCall(v)
	case *ssa.RunDefers:
		f.emit("%s", f.native(native.RunDeferred, nil, f.deferredArgument()))
		f.line = 0
	case *ssa.MakeInterface:
		f.makeInterface(v)
	case *ssa.ChangeInterface:
		f.changeInterface(v)
	case *ssa.TypeAssert:
		f.assert(v)
	case *ssa.SliceToArrayPointer:
		f.refuse("a conversion of a slice to an array")
	case *ssa.Go:
		f.refuse("goroutines")
	default:
		f.memory(instruction)
	}
}

func (f *function) memory(instruction ssa.Instruction) {
	switch v := instruction.(type) {
	case *ssa.Alloc:
		f.define(v, "new(%s)", f.typeName(f.represent(v.Type()).Elem()))
	case *ssa.Store:
		f.emit("%s = %s", f.place(v.Addr), f.operand(v.Val))
	case *ssa.IndexAddr:
		f.address(v, f.sequence(v.X)+"["+f.operand(v.Index)+"]")
	case *ssa.Index:
		f.define(v, "%s[%s]", f.operand(v.X), f.operand(v.Index))
	case *ssa.FieldAddr:
		if name, visible := f.field(v.X.Type(), v.Field); visible {
			f.address(v, primary(f.operand(v.X))+"."+name)
		} else {
			f.apply(v, native.FieldAddress(name), v.X)
		}
	case *ssa.Field:
		if name, visible := f.field(v.X.Type(), v.Field); visible {
			f.define(v, "%s.%s", f.operand(v.X), name)
		} else {
			f.apply(v, native.Field(name), v.X)
		}
	case *ssa.Slice:
		f.slice(v)
	case *ssa.MakeSlice:
		f.apply(v, native.MakeSlice(f.represent(v.Type())), v.Len, v.Cap)
	default:
		f.mapOrRange(instruction)
	}
}

func (f *function) mapOrRange(instruction ssa.Instruction) {
	switch v := instruction.(type) {
	case *ssa.MakeMap:
		f.apply(v, native.MakeMap(f.represent(v.Type())))
	case *ssa.MapUpdate:
		f.emit("%s", f.native(native.Update, nil, f.argumentsOf(v.Map, v.Key, v.Value)))
	case *ssa.Lookup:
		if v.CommaOk {
			f.apply(v, native.Lookup, v.X, v.Index)
		} else {
			f.apply(v, native.First(native.Lookup), v.X, v.Index)
		}
	case *ssa.Range:
		f.apply(v, native.Range, v.X)
	case *ssa.Next:
		f.apply(v, native.Next, v.Iter)
	default: // the remaining instructions make, send on and select channels
		f.refuse("channels")
	}
}

// resultTypes gives the types of the variables that hold v.
func (f *function) resultTypes(v ssa.Value) []reflect.Type {
	switch v := v.(type) {
	case *ssa.Range:
		return []reflect.Type{reflect.TypeFor[native.Iterator]()}
	case *ssa.Next: // its own type leaves out an unused key or value
		key, value := reflect.TypeFor[int](), reflect.TypeFor[rune]()
		if ranged := f.represent(v.Iter.(*ssa.Range).X.Type()); !v.IsString {
			key, value = ranged.Key(), ranged.Elem()
		}
		return []reflect.Type{reflect.TypeFor[bool](), key, value}
	}
	return f.representAll(v.Type())
}

// address defines v as the address of a place. An inlined address stands for the place itself.
func (f *function) address(v ssa.Value, place string) {
	if !f.inlined[v] {
		place = "&" + place
	}
	f.define(v, "%s", place)
}

// place spells what an address points to.
func (f *function) place(address ssa.Value) string {
	if f.inlined[address] && f.isPlace(address) {
		return f.operand(address)
	}
	return "*" + f.operand(address)
}

// sequence spells a slice, a string, or the array that a pointer points to.
func (f *function) sequence(v ssa.Value) string {
	text := f.operand(v)
	if _, pointer := v.Type().Underlying().(*types.Pointer); pointer {
		text = f.place(v)
	}
	return primary(text)
}

// primary makes an operand fit for indexing or selecting.
func primary(text string) string {
	if text[0] == '*' {
		return "(" + text + ")"
	}
	return text
}

func (f *function) slice(v *ssa.Slice) {
	bounds := f.integer(0) + ":"
	if v.Low != nil {
		bounds = f.operand(v.Low) + ":"
	}
	if v.High != nil {
		bounds += f.operand(v.High)
	}
	if v.Max != nil {
		bounds += ":" + f.operand(v.Max)
	}
	f.define(v, "%s[%s]", f.sequence(v.X), bounds)
}

// field names a field of a struct, or of one pointed to, and says whether the interpreter sees it.
func (f *function) field(t types.Type, index int) (name string, visible bool) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	name = f.fieldName(t.Underlying().(*types.Struct), index)
	return name, token.IsExported(name)
}
