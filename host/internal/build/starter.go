package build

import (
	_ "embed" // for the starters
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/program"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
)

var (
	//go:embed starters/script/main.go
	scriptStarter string
	//go:embed starters/plugin/main.go
	pluginStarter string
	//go:embed starters/method/main.go
	methodStarter string
)

// New writes a starter of kind "script" (the file NAME.go), or "plugin" or "method" (the module NAME/),
// and returns what to tell the user next. The name may start with a folder. Nothing is overwritten.
func New(kind, name string) (next string, err error) {
	path := filepath.Clean(strings.TrimSuffix(name, ".go"))
	name = filepath.Base(path)
	if valid, _ := regexp.MatchString(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`, name); !valid || kind == "method" && strings.Contains(name, ".") {
		return "", fault.Input("%q cannot name a %s; use letters and digits, with - or _ between them", name, kind)
	}
	switch kind {
	case "script":
		path += ".go"
		err = newScript(path, name)
		next = fmt.Sprintf("Wrote %s. Run it with:\n\n  admmhost run --script %[1]s --data FILE\n", path)
	case "plugin":
		err = pluginModule.create(path, name)
		next = fmt.Sprintf("Wrote the module %s; the objective is in its main.go. Build and run it with:\n\n"+
			"  go -C %[1]s build\n  admmhost run --plugin %s --data FILE\n", path, filepath.Join(path, program.Name(name, runtime.GOOS)))
	case "method":
		if slices.Contains(solver.Names(), name) {
			return "", fault.Input("there is already a method named %s; choose another name", name)
		}
		err = methodModule.create(path, name)
		next = fmt.Sprintf("Wrote the module %s; the method is in its main.go. Build it into an admmhost, and compare it, with:\n\n"+
			"  go -C %[1]s build\n  %s compare --plugin lasso --data FILE --set params.mu=0.01 --only %s,acc-sadmm --tune\n",
			path, filepath.Join(path, program.Name(name, runtime.GOOS)), name)
	default:
		return "", fault.Input("there is no starter of kind %q; ask for script, plugin or method", kind)
	}
	if errors.Is(err, fs.ErrExist) {
		return "", fault.Input("%s already exists; choose another name", path)
	}
	return next, err
}

func named(starter, name string) []byte { return []byte(strings.ReplaceAll(starter, "starter", name)) }

func newScript(path, name string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(named(scriptStarter, name))
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}
