package admmhost

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/admmhost/admmhost"

// layers lists folders from the top down. A package may import those of its own layer and below.
// It belongs to the longest folder that holds it.
var layers = [][]string{
	{"cmd", "bench", "host/internal/build/starters/method"},
	{"host/cli"},
	{"host/internal/python"},
	{"host/experiment"},
	{"host"},
	{"host/internal/fitting"},
	{"host/internal/ranks", "host/internal/runpage"},
	{"host/internal/identity", "host/internal/solution", "host/internal/answer"},
	{"host/report", "host/internal/page", "host/internal/figure"},
	{"host/model", "host/checkpoint", "host/config"},
	{"host/internal", "host/solver", "internal/script"},
	{"plugins", "scripts", "host/internal/build/starters"},
	{"sdk"},
	{"internal/wire", "internal/verify", "internal/edges", "internal/features"},
	{"internal/problem"},
	{"sdk/loss", "sdk/prox"},
	{"sdk/linop", "sdk/method"},
	{"internal", "."},
	{"internal/kernel", "internal/fault"},
}

// only narrows what some folders may import from this module.
var only = map[string][]string{
	"plugins":                       {"sdk", "plugins"},
	"scripts":                       {"sdk"},
	"host/solver/internal/baseline": {"sdk/method"},
	"host/solver":                   {"host/solver", "sdk/method", "sdk/loss", "sdk/prox", "sdk/linop", "internal/problem", "internal/array", "internal/kernel", "internal/cone", "internal/cox", "internal/factor", "internal/lowrank", "internal/moments", "internal/spline", "internal/taut", "internal/scratch", "internal/fault"},
}

func within(dir, folder string) bool { return dir == folder || strings.HasPrefix(dir, folder+"/") }

func layerOf(dir string) (layer int, found bool) {
	longest := ""
	for i, folders := range layers {
		for _, folder := range folders {
			if within(dir, folder) && len(folder) > len(longest) {
				layer, longest = i, folder
			}
		}
	}
	return layer, longest != ""
}

func checkImport(t *testing.T, file, imported string) {
	dir := path.Dir(file)
	if within(dir, "host/solver") && slices.Contains([]string{"os", "os/exec", "io/fs", "net"}, imported) {
		t.Errorf("%s imports %s, but a solver knows nothing of files or processes", file, imported)
	}
	if !within(imported, module) {
		return
	}
	target := path.Clean("./" + strings.TrimPrefix(imported, module))
	from, placed := layerOf(dir)
	if to, _ := layerOf(target); !placed || to < from {
		t.Errorf("%s imports %s, against the order of the layers", file, target)
	}
	for folder, allowed := range only {
		if within(dir, folder) && !slices.ContainsFunc(allowed, func(a string) bool { return within(target, a) }) {
			t.Errorf("%s imports %s, but %s may import only %v", file, target, folder, allowed)
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	files := 0
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name == "out" || name != "." && name[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			checkImport(t, name, imported)
		}
		files++
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}
