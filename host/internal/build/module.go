package build

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/admmhost/admmhost"
)

const (
	ownModule = "github.com/admmhost/admmhost"
	// ownCopy is where a starter's module keeps admmhost's source, so that it matches the host that wrote it.
	ownCopy = "third_party/admmhost"
)

// starterModule is a starter with a go.mod of its own.
type starterModule struct {
	main    string
	sources []fs.FS
	// needs picks from admmhost's own requirements. A test holds it to what the go command finds.
	needs func(path string) bool
}

var pluginModule = starterModule{pluginStarter, []fs.FS{admmhost.Source}, func(path string) bool {
	return slices.Contains([]string{
		"github.com/agnivade/levenshtein", "github.com/fatih/color", "github.com/golang/protobuf",
		"github.com/hashicorp/go-hclog", "github.com/hashicorp/go-plugin", "github.com/hashicorp/yamux",
		"github.com/klauspost/compress", "github.com/mattn/go-colorable", "github.com/mattn/go-isatty",
		"github.com/oklog/run", "github.com/ulikunitz/xz", "golang.org/x/net", "golang.org/x/sys", "golang.org/x/text",
		"gonum.org/v1/gonum", "google.golang.org/genproto/googleapis/rpc", "google.golang.org/grpc", "google.golang.org/protobuf",
	}, path)
}}

// methodModule is the whole command, so it needs all but what the tests and generators use.
var methodModule = starterModule{methodStarter, []fs.FS{admmhost.Source, admmhost.HostSource}, func(path string) bool {
	return !slices.Contains([]string{
		"github.com/chromedp/cdproto", "github.com/chromedp/chromedp", "github.com/go-json-experiment/json", "github.com/kr/pretty",
		"github.com/kr/text", "github.com/mmcloughlin/avo", "github.com/rogpeppe/go-internal", "gopkg.in/check.v1",
	}, path)
}}

// create makes the folder, or on failure leaves none.
func (s starterModule) create(dir, name string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	err := s.write(dir, name)
	if err != nil {
		_ = os.RemoveAll(dir)
	}
	return err
}

// write takes versions and checksums from the host's own, so that the module builds at once.
func (s starterModule) write(dir, name string) error {
	copied := filepath.Join(dir, ownCopy)
	for _, source := range s.sources {
		if err := copyButTests(copied, source); err != nil {
			return err
		}
	}
	mod, errMod := s.goMod("example.com/" + name)
	copiedMod, errCopied := s.goMod(ownModule)
	sum, errSum := admmhost.Source.ReadFile("go.sum")
	if err := errors.Join(errMod, errCopied, errSum); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "main.go"), named(s.main, name), 0o666),
		os.WriteFile(filepath.Join(dir, "go.mod"), modfile.Format(mod.Syntax), 0o666),
		os.WriteFile(filepath.Join(dir, "go.sum"), sum, 0o666),
		os.WriteFile(filepath.Join(copied, "go.mod"), modfile.Format(copiedMod.Syntax), 0o666),
	)
}

// goMod gives that of the copy of admmhost, or of a module that uses the copy.
func (s starterModule) goMod(path string) (*modfile.File, error) {
	text, err := admmhost.Source.ReadFile("go.mod")
	if err != nil {
		return nil, err
	}
	mod, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return nil, err
	}
	var needed []*modfile.Require
	for _, r := range mod.Require {
		if s.needs(r.Mod.Path) {
			needed = append(needed, &modfile.Require{Mod: r.Mod, Indirect: r.Indirect || path != ownModule})
		}
	}
	if path != ownModule {
		needed = append(needed, &modfile.Require{Mod: module.Version{Path: ownModule, Version: "v0.0.0"}})
		err = errors.Join(mod.AddModuleStmt(path), mod.AddReplace(ownModule, "", "./"+ownCopy, ""))
	}
	mod.SetRequireSeparateIndirect(needed)
	mod.Cleanup()
	return mod, err
}

func copyButTests(dir string, source fs.FS) error {
	return fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, strings.HasSuffix(path, "_test.go"):
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(dir, path), 0o777)
		}
		content, err := fs.ReadFile(source, path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, path), content, 0o666)
	})
}
