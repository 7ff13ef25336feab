package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestTutorial follows the page: it saves each Go file, applies each diff to the last one, runs
// each command, and looks for the text that follows in its output.
func TestTutorial(t *testing.T) {
	dir := t.TempDir()
	const data = "examples/data/diabetes.csv"
	write(t, filepath.Join(dir, data), read(t, filepath.Join("..", data)))
	blocks := regexp.MustCompile("(?s)```(\\w+)\n(.*?)\n```").FindAllStringSubmatch(read(t, "../docs/tutorial.md"), -1)
	var file, printed string
	for _, block := range blocks {
		first, rest, _ := strings.Cut(block[2], "\n")
		switch block[1] {
		case "go":
			file = filepath.Join(dir, strings.TrimPrefix(first, "// "))
			write(t, file, block[2])
		case "diff":
			write(t, file, strings.Replace(read(t, file), first[1:], rest[1:], 1))
		case "sh":
			printed = runCommand(t, dir, block[2])
		case "text":
			for line := range strings.SplitSeq(block[2], "\n") {
				if !strings.Contains(printed, line) {
					t.Errorf("%q is not in\n%s", line, printed)
				}
			}
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "out/tilted/weights.csv")); err != nil {
		t.Error(err)
	}
}

func runCommand(t *testing.T, dir, line string) string {
	line, fails := strings.CutSuffix(line, " # fails")
	command := exec.Command(binary("admmhost"), strings.Fields(strings.TrimPrefix(line, "go run ./cmd/admmhost"))...)
	command.Dir = dir
	printed, err := command.CombinedOutput()
	if (err != nil) != fails {
		t.Fatalf("%s: error %v\n%s", line, err, printed)
	}
	return string(printed)
}

func write(t *testing.T, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
