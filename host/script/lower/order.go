package lower

import (
	"go/ast"
	"go/token"
	"go/types"
)

// In x + f(), Go leaves open whether x is read before or after the call. go/ssa reads it before.
// The compiler runs an expression's calls first and the rest afterwards, and so must a script.

type readScanner struct {
	info    *types.Info
	after   map[token.Pos]token.Pos
	boxed   map[ast.Node]bool // converted to an interface, and computed at once for that
	results *types.Tuple      // of the enclosing function
}

// findLateReads maps the position of a read to that of the last call that precedes it when compiled.
func findLateReads(file *ast.File, info *types.Info) map[token.Pos]token.Pos {
	s := readScanner{info: info, after: map[token.Pos]token.Pos{}, boxed: map[ast.Node]bool{}}
	s.scan(file)
	return s.after
}

// scan handles one unit of evaluation, and returns the position at which its last call is over.
func (s readScanner) scan(unit ast.Node) (last token.Pos) {
	switch unit := unit.(type) {
	case *ast.FuncDecl:
		s.results = s.info.Defs[unit.Name].(*types.Func).Signature().Results()
	case *ast.FuncLit:
		s.results = s.info.TypeOf(unit).(*types.Signature).Results()
	}
	var reads []token.Pos
	ast.Inspect(unit, func(n ast.Node) bool {
		if n != nil && n != unit && (isSequential(unit) || s.runsEarly(n)) {
			last = max(last, s.scan(n))
			return false
		}
		s.findBoxed(n)
		reads = append(reads, s.readPosition(n))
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
		return !s.info.Types[n.Fun].IsType() || s.boxed[n] || s.makesCopy(n)
	case *ast.SliceExpr, *ast.TypeAssertExpr:
		return true
	}
	return isSequential(n) || s.boxed[n]
}

// makesCopy reports a conversion of a string to bytes or runes, or of a rune to a string.
func (s readScanner) makesCopy(conversion *ast.CallExpr) bool {
	from, to := s.info.TypeOf(conversion.Args[0]), s.info.TypeOf(conversion)
	_, toSlice := to.Underlying().(*types.Slice)
	return is(from, types.IsString) && toSlice || is(from, types.IsInteger) && is(to, types.IsString)
}

// readPosition gives the position of the instruction with which n reads memory, if it may.
func (s readScanner) readPosition(n ast.Node) token.Pos {
	switch n := n.(type) {
	case *ast.CallExpr: // string(bytes), or a method of a value called through a pointer
		if s.info.Types[n.Fun].IsType() {
			return n.Lparen
		}
		if method, ok := ast.Unparen(n.Fun).(*ast.SelectorExpr); ok && s.info.Selections[method] != nil {
			if _, pointer := s.info.TypeOf(method.X).Underlying().(*types.Pointer); pointer {
				return n.Lparen
			}
		}
	case *ast.Ident:
		return n.NamePos
	case *ast.IndexExpr:
		return n.Lbrack
	case *ast.StarExpr:
		return n.Star
	}
	return token.NoPos
}

// findBoxed marks the operands of n that are converted to an interface by way of memory.
func (s readScanner) findBoxed(n ast.Node) {
	var operands []ast.Expr
	var target func(i int) types.Type
	switch n := n.(type) {
	case *ast.CallExpr:
		operands, target = n.Args, func(i int) types.Type { return parameterType(s.info.Types[n.Fun], i) }
	case *ast.AssignStmt:
		operands, target = n.Rhs, func(i int) types.Type { return s.info.TypeOf(n.Lhs[i]) }
	case *ast.ValueSpec:
		operands, target = n.Values, func(i int) types.Type { return s.info.TypeOf(n.Names[i]) }
	case *ast.ReturnStmt:
		operands, target = n.Results, func(i int) types.Type { return s.results.At(i).Type() }
	case *ast.CompositeLit:
		operands, target = n.Elts, func(i int) types.Type { return s.memberType(n, i) }
	}
	for i, operand := range operands {
		if pair, ok := operand.(*ast.KeyValueExpr); ok {
			operand = pair.Value
		}
		to, from := target(i), s.info.Types[operand]
		s.boxed[operand] = to != nil && isInterface(to) && from.IsValue() && !from.Addressable() && boxesFromMemory(from.Type)
	}
}

// isInterface differs from types.IsInterface on a type parameter.
func isInterface(t types.Type) bool {
	_, parameter := t.(*types.TypeParam)
	return !parameter && types.IsInterface(t)
}

func parameterType(callee types.TypeAndValue, i int) types.Type {
	if callee.IsType() || callee.Type == nil {
		return callee.Type
	}
	signature, ok := callee.Type.Underlying().(*types.Signature)
	if !ok {
		return nil
	}
	last := signature.Params().Len() - 1
	t := signature.Params().At(min(i, last)).Type()
	if rest, ok := t.(*types.Slice); ok && signature.Variadic() && i >= last {
		return rest.Elem()
	}
	return t
}

func (s readScanner) memberType(literal *ast.CompositeLit, i int) types.Type {
	t := s.info.TypeOf(literal).Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	switch t := t.(type) {
	case *types.Struct:
		if pair, ok := literal.Elts[i].(*ast.KeyValueExpr); ok {
			return s.info.TypeOf(pair.Key)
		}
		return t.Field(i).Type()
	case interface{ Elem() types.Type }:
		return t.Elem()
	}
	return nil
}

// boxesFromMemory is false for what the runtime boxes from registers: a word, a string or a slice.
func boxesFromMemory(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&(types.IsBoolean|types.IsComplex) != 0 || t.Kind() == types.Int8 || t.Kind() == types.Uint8
	case *types.Struct:
		return t.NumFields() != 1 || boxesFromMemory(t.Field(0).Type())
	case *types.Array:
		return t.Len() != 1 || boxesFromMemory(t.Elem())
	case *types.Pointer, *types.Map, *types.Signature:
		return true
	}
	return false
}
