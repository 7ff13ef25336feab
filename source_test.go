package admmhost

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// The embed patterns go by the endings of names, so a new file can slip through them.
func TestSourceHasEveryFileButTheTests(t *testing.T) {
	checkout := os.DirFS(".")
	for _, pattern := range []string{"sdk/*.go", "sdk/*/*.go", "internal/*/*.go", "internal/*/*.s"} {
		names, _ := fs.Glob(checkout, pattern)
		for _, name := range names {
			_, err := fs.Stat(Source, name)
			if isTest := strings.HasSuffix(name, "_test.go"); isTest == (err == nil) {
				t.Errorf("%s: embedded is %v; change the patterns, or the name %s", name, err == nil, path.Base(name))
			}
		}
	}
}
