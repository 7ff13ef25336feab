package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// In x + f(), Go leaves open whether x is read before or after the call. go/ssa reads it before.
// The compiler runs an expression's calls first and the rest afterwards, and so must a script.

type readScanner struct {
	info  *types.Info
	after map[token.Pos]token.Pos
}

// findLateReads maps the position of a read to that of the last call that precedes it when compiled.
func findLateReads(file *ast.File, info *types.Info) map[token.Pos]token.Pos {
	s := readScanner{info, map[token.Pos]token.Pos{}}
	s.scan(file)
	return s.after
}

// scan handles one unit of evaluation, and returns the position at which its last call is over.
func (s readScanner) scan(unit ast.Node) (last token.Pos) {
	var reads []token.Pos
	sequential := isSequential(unit)
	ast.Inspect(unit, func(n ast.Node) bool {
		if n == nil || n == unit && !sequential {
			reads = append(reads, readPosition(n))
			return true
		}
		if n != unit && (sequential || s.runsEarly(n)) {
			last = max(last, s.scan(n))
			return false
		}
		reads = append(reads, readPosition(n))
		return true
	})
	for _, read := range reads {
		if read.IsValid() && last.IsValid() {
			s.after[read] = last
		}
	}
	return s.end(unit, last)
}

func (s readScanner) end(unit ast.Node, last token.Pos) token.Pos {
	switch unit := unit.(type) {
	case *ast.FuncLit:
		return token.NoPos
	case *ast.BinaryExpr:
		if isSequential(unit) && last.IsValid() {
			return unit.OpPos
		}
	case *ast.CallExpr:
		fun := s.info.Types[unit.Fun]
		name := types.ExprString(ast.Unparen(unit.Fun))
		if !fun.IsType() && (!fun.IsBuiltin() || name == "append" || name == "copy") {
			return unit.Lparen
		}
	}
	return last
}

// isSequential reports whether each part of n is evaluated in full before the next.
func isSequential(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.AssignStmt, *ast.ReturnStmt, *ast.IncDecStmt, *ast.ValueSpec:
		return false
	case *ast.BinaryExpr:
		return n.Op == token.LAND || n.Op == token.LOR
	case *ast.FuncLit:
		return true
	case ast.Expr:
		return false
	}
	return true
}

// runsEarly reports whether the compiler evaluates n in order, ahead of what surrounds it.
func (s readScanner) runsEarly(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		return !s.info.Types[n.Fun].IsType()
	case *ast.SliceExpr, *ast.TypeAssertExpr:
		return true
	}
	return isSequential(n)
}

func readPosition(n ast.Node) token.Pos {
	switch n := n.(type) {
	case *ast.Ident:
		return n.NamePos
	case *ast.IndexExpr:
		return n.Lbrack
	case *ast.StarExpr:
		return n.Star
	}
	return token.NoPos
}

// delayReads moves each late read, and what is computed from it, behind its call.
func (f *function) delayReads(fn *ssa.Function) {
	var reads []ssa.Instruction
	ends := map[token.Pos]ssa.Instruction{}
	for _, b := range fn.Blocks {
		for _, instruction := range b.Instrs {
			switch v := instruction.(type) {
			case *ssa.Call, *ssa.Phi:
				ends[v.Pos()] = v
			case *ssa.UnOp, *ssa.Lookup:
				if f.lateReads[v.Pos()].IsValid() {
					reads = append(reads, v)
				}
			}
		}
	}
	moved := map[ssa.Instruction]bool{}
	for _, read := range reads {
		if end := ends[f.lateReads[read.Pos()]]; end != nil && !moved[read] {
			if group := dependents(between(read, end)); !slices.ContainsFunc(group, f.isBoxedEarly) {
				moveBehind(end, group)
				for _, instruction := range group {
					moved[instruction] = true
				}
			}
		}
	}
}

// between lists what always runs from first up to end. It is empty unless first precedes end.
func between(first, end ssa.Instruction) []ssa.Instruction {
	b := end.Block()
	path := b.Instrs[:slices.Index(b.Instrs, end)]
	for b != first.Block() && b.Idom() != nil {
		b = b.Idom()
		path = slices.Concat(b.Instrs, path)
	}
	if start := slices.Index(path, first); start >= 0 {
		return path[start:]
	}
	return nil
}

// dependents gives path's first instruction and those that need it.
func dependents(path []ssa.Instruction) (group []ssa.Instruction) {
	late := map[ssa.Value]bool{}
	for i, instruction := range path {
		if i > 0 && !slices.ContainsFunc(instruction.Operands(nil), func(v *ssa.Value) bool { return late[*v] }) {
			continue
		}
		group = append(group, instruction)
		switch v := instruction.(type) {
		case *ssa.Store: // a composite literal is late if one of its members is
			late[rootAddress(v.Addr)] = true
		case ssa.Value:
			late[v] = true
		}
	}
	return group
}

func rootAddress(address ssa.Value) ssa.Value {
	switch v := address.(type) {
	case *ssa.FieldAddr:
		return rootAddress(v.X)
	case *ssa.IndexAddr:
		return rootAddress(v.X)
	}
	return address
}

// isBoxedEarly reports a conversion to an interface for which the compiler needs the operand in
// memory, and so computes it at once.
func (f *function) isBoxedEarly(instruction ssa.Instruction) bool {
	box, ok := instruction.(*ssa.MakeInterface)
	if !ok {
		return false
	}
	if load, ok := box.X.(*ssa.UnOp); ok && isLoad(load) {
		if literal, ok := load.X.(*ssa.Alloc); !ok || literal.Comment != "complit" {
			return false
		}
	}
	t := f.represent(box.X.Type())
	switch t.Kind() {
	case reflect.String, reflect.Slice:
		return false
	case reflect.Pointer, reflect.Map, reflect.Func:
		return true
	}
	return t.Size() == 1 || t.Size() != uintptr(t.Align())
}

func moveBehind(end ssa.Instruction, group []ssa.Instruction) {
	for _, b := range end.Parent().Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(i ssa.Instruction) bool { return slices.Contains(group, i) })
	}
	b := end.Block()
	b.Instrs = slices.Insert(b.Instrs, slices.Index(b.Instrs, end)+1, group...)
}
