package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	inlineCode  = regexp.MustCompile("`[^`]*`")
	heading     = regexp.MustCompile(`^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func (p page) hasAnchor(anchor string) bool {
	for _, line := range p.prose {
		if title := heading.FindStringSubmatch(line); title != nil {
			if anchor == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") {
				return true
			}
		}
	}
	return false
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, p := range readPages(t) {
		for i, line := range p.prose {
			for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(line, ""), -1) {
				if strings.Contains(match[1], "://") {
					continue
				}
				file, anchor, _ := strings.Cut(match[1], "#")
				target := p.path
				if file != "" {
					target = filepath.Join(filepath.Dir(p.path), file)
				}
				if _, err := os.Stat(filepath.Join(root, target)); err != nil {
					t.Errorf("%s:%d: there is no %s", p.path, i+1, target)
				} else if anchor != "" && !readPage(t, target).hasAnchor(anchor) {
					t.Errorf("%s:%d: %s has no heading #%s", p.path, i+1, target, anchor)
				}
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := read(t, filepath.Join(root, "README.md"))
	for _, p := range readPages(t) {
		if filepath.Dir(p.path) == "docs" && !strings.Contains(readme, "("+filepath.ToSlash(p.path)+")") {
			t.Errorf("README.md has no link to %s", p.path)
		}
	}
}
