package docs_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
)

// preamble declares what a fragment may use without declaring it.
const preamble = `package fragment

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"testing"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
	"github.com/admmhost/admmhost/sdk/sdktest"
)

var (
	ctx       context.Context
	in        sdk.Input
	mu        float64
	myLoss    loss.Loss
	myPenalty prox.Penalty
)
`

// exportFiles says where the compiler has left the types of each package that a page may import.
var exportFiles = sync.OnceValues(func() (map[string]string, error) {
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./host/cli", "./sdk/...")
	list.Dir, list.Stderr = root, os.Stderr
	printed, err := list.Output()
	files := map[string]string{}
	for line := range strings.Lines(string(printed)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	return files, err
})

// checkGo checks the types of a file, of declarations or of statements. A fragment may leave names unused.
func checkGo(text string) error {
	exports, err := exportFiles()
	if err != nil {
		return err
	}
	whole := strings.Contains("\n"+text, "\npackage ")
	text = "//line block:1\n" + text
	switch {
	case whole:
	case strings.Contains(text, "\nfunc "):
		text = preamble + text
	default:
		text = preamble + "func _() (sdk.Problem, error) {\n" + text + "panic(0)\n}\n"
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "preamble", text, 0)
	if err != nil {
		return err
	}
	var faults []error
	checker := types.Config{
		Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) {
			if exports[path] == "" {
				return nil, fmt.Errorf("add %s to the packages in exportFiles", path)
			}
			return os.Open(exports[path])
		}),
		Error: func(fault error) {
			if whole || !strings.Contains(fault.Error(), "and not used") {
				faults = append(faults, fault)
			}
		},
	}
	_, _ = checker.Check("block", files, []*ast.File{file}, nil)
	return errors.Join(faults...)
}
