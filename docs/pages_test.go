// These tests follow the manual as a reader would. testing.md tells a page's author their rules.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// root is the top folder of the repository.
const root = ".."

type page struct {
	path   string   // from root
	prose  []string // the lines, blank where a block stands
	blocks []block
}

type block struct {
	line     int
	language string
	text     string
	marker   string // "not run", "slow" or nothing
	reason   string
}

func (b block) isShell() bool { return b.language == "sh" || b.language == "bash" }

var (
	fence  = regexp.MustCompile("^( *)(?:```|~~~)\\s*(\\S*)")
	marker = regexp.MustCompile(`^\s*<!-- (not run|slow): (\S.*) -->$`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func readPages(t *testing.T) (pages []page) {
	for _, pattern := range []string{"*.md", "docs/*.md", "*/README.md", "examples/*/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			path, _ = filepath.Rel(root, path)
			pages = append(pages, readPage(t, path))
		}
	}
	if len(pages) == 0 {
		t.Fatal("there are no pages")
	}
	return pages
}

func readPage(t *testing.T, path string) page {
	lines := strings.Split(read(t, filepath.Join(root, path)), "\n")
	p := page{path: path, prose: lines}
	for i := range lines {
		opening := fence.FindStringSubmatch(lines[i])
		if opening == nil {
			continue
		}
		length := slices.IndexFunc(lines[i+1:], fence.MatchString)
		if length < 0 {
			t.Fatalf("%s:%d: the block has no end", path, i+1)
		}
		b := block{line: i + 1, language: opening[2]}
		for _, line := range lines[i+1:][:length] {
			b.text += strings.TrimPrefix(line, opening[1]) + "\n"
		}
		if marked := marker.FindStringSubmatch(lines[max(i-1, 0)]); marked != nil {
			b.marker, b.reason = marked[1], marked[2]
		}
		p.blocks = append(p.blocks, b)
		clear(lines[i:][:length+2])
	}
	return p
}
