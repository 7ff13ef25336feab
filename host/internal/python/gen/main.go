// Gen writes the catalogue of atoms for Python, and the Go that builds them, from the SDK's source.
package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// root is the repository, from the folder that go generate runs in.
const root = "../../.."

var packages = []string{"loss", "prox", "linop"}

// kinds are the Go types of atoms, which have the same names in Python.
var kinds = []string{"Loss", "Smooth", "Sum", "Penalty", "Operator"}

// constructor is a function of the SDK that returns an atom.
type constructor struct {
	pkg, name, doc, kind string
	params               []param
	// custom says that it takes functions. Such constructors are written by hand, on both sides.
	custom bool
}

type param struct {
	name string
	form
}

// form says how a parameter of some Go type travels.
type form struct {
	// hint is the Python type, and convert the function of _arguments.py that takes it.
	hint, convert string
	// getter reads it in Go, given its place.
	getter string
	// fallback is its default in Python, if it has one.
	fallback string
}

var forms = map[string]form{
	"float64":     {hint: "float | Param", convert: "number", getter: "a.float(%d)"},
	"int":         {hint: "int", convert: "whole", getter: "plain[int](a, %d)"},
	"bool":        {hint: "bool", convert: "flag", getter: "plain[bool](a, %d)"},
	"string":      {hint: "Text", convert: "text", getter: "plain[string](a, %d)"},
	"[]float64":   {hint: "ArrayLike | None", convert: "floats", getter: "a.floats(%d)"},
	"[]int":       {hint: "ArrayLike", convert: "wholes", getter: "a.ints(%d)"},
	"[]bool":      {hint: "ArrayLike", convert: "flags", getter: "a.bools(%d)"},
	"[][]int":     {hint: "Groups", convert: "groups", getter: "plain[[][]int](a, %d)"},
	"[]Edge":      {hint: "ArrayLike", convert: "floats", getter: "a.edges(%d)"},
	"...Params":   {hint: "Numbers | None", convert: "numbers", getter: "a.params(%d)", fallback: "None"},
	"Operator":    {hint: "OperatorLike", convert: "operator", getter: "a.operator(%d)"},
	"...Operator": {hint: "OperatorLike", convert: "operator", getter: "a.operatorsFrom(%d)..."},
}

// fallbacks are the defaults that Python can have and Go cannot.
var fallbacks = map[string]string{
	"loss.Quantile.width": "0", "loss.QuadraticForm.q": "None",
	"prox.Simplex.total": "1", "prox.Between.lower": "None", "prox.Between.upper": "None",
	"prox.BoundedElasticNet.factors": "None", "prox.BoundedElasticNet.lower": "None", "prox.BoundedElasticNet.upper": "None",
	"linop.Diff.order": "1", "linop.DiffAt.order": "1",
}

func main() {
	files, err := generate(root)
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate gives the generated files by their paths in the repository.
func generate(repository string) (files map[string][]byte, err error) {
	var all []constructor
	files = map[string][]byte{}
	for _, pkg := range packages {
		summary, found, err := read(filepath.Join(repository, "sdk", pkg), pkg)
		if err != nil {
			return nil, err
		}
		files["python/src/admmhost/"+pkg+".py"], all = pythonModule(pkg, summary, found), append(all, found...)
	}
	files["host/internal/python/catalogue.go"], err = goCatalogue(all)
	return files, err
}

// read gives the first sentence of a package's comment, and its constructors by name.
func read(dir, pkg string) (summary string, found []constructor, err error) {
	names, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	fset := token.NewFileSet()
	var files []*ast.File
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(fset, name, nil, parser.ParseComments)
		if err != nil {
			return "", nil, err
		}
		files = append(files, file)
	}
	docs, err := doc.NewFromFiles(fset, files, pkg)
	if err != nil {
		return "", nil, err
	}
	for _, t := range docs.Types {
		for _, f := range t.Funcs {
			if !slices.Contains(kinds, t.Name) || f.Decl.Type.Results.NumFields() != 1 { // a decoder has an error too
				continue
			}
			c := constructor{pkg: pkg, name: f.Name, doc: f.Doc, kind: t.Name}
			if err := c.readParams(f.Decl.Type.Params); err != nil {
				return "", nil, err
			}
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b constructor) int { return strings.Compare(a.name, b.name) })
	return docs.Synopsis(docs.Doc), found, nil
}

func (c *constructor) readParams(fields *ast.FieldList) error {
	for _, field := range fields.List {
		goType := strings.Replace(types.ExprString(field.Type), "linop.", "", 1)
		f, known := forms[goType]
		if c.custom = strings.HasSuffix(goType, "Funcs"); c.custom {
			return nil
		} else if !known {
			return fmt.Errorf("%s.%s takes a %s, which needs an entry in forms", c.pkg, c.name, goType)
		}
		for _, name := range field.Names {
			p := param{name.Name, f}
			p.fallback = cmp.Or(fallbacks[c.pkg+"."+c.name+"."+p.name], p.fallback)
			if c.pkg == "prox" && (p.name == "mu" || p.name == "l2") {
				p.getter = "a.strength(%d)"
			}
			c.params = append(c.params, p)
		}
	}
	return nil
}
