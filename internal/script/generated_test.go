package script

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/admmhost/admmhost/internal/script/native"
)

var (
	programs  = flag.Int("programs", 30, "how many generated programs to compare with the compiler")
	firstSeed = flag.Int("first", 0, "the seed of the first generated program")
)

// grammar gives each symbol's alternatives.
type grammar map[string][]string

func readGrammar(t *testing.T) (g grammar, prelude string) {
	file, err := txtar.ParseFile(filepath.Join("testdata", "grammar.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	g = grammar{}
	for _, section := range file.Files[1:] {
		g[section.Name] = strings.Split(strings.TrimSpace(string(section.Data)), "\n")
	}
	return g, string(file.Files[0].Data)
}

func (g grammar) expand(symbol string, depth int, random *rand.Rand) string {
	choices := g[symbol]
	if leaves := g[symbol+".leaf"]; leaves != nil && depth > 2+random.IntN(4) {
		choices = leaves
	}
	parts := strings.Split(choices[random.IntN(len(choices))], "«")
	for i, part := range parts[1:] {
		inner, rest, _ := strings.Cut(part, "»")
		parts[i+1] = g.expand(inner, depth+1, random) + rest
	}
	return strings.Join(parts, "")
}

func (g grammar) program(seed int) string {
	text := g.expand("program", 0, rand.New(rand.NewPCG(uint64(seed), 1)))
	return strings.NewReplacer("¶", "\n", "§", fmt.Sprint("_", seed)).Replace(text) + "\n"
}

// driver runs compiled programs in turn. For one that panics, it prints the line.
const driver = `package main
import ("fmt"; "runtime"; "strings")
func main() {
	for _, program := range []func(){%s} {
		func() {
			defer fmt.Println("=====")
			defer func() {
				for skip := 1; recover() != nil || skip > 1; skip++ {
					if _, file, line, _ := runtime.Caller(skip); strings.HasSuffix(file, "script.go") {
						fmt.Println("panic on line", line)
						return
					}
				}
			}()
			program()
		}()
	}
}`

// compile builds many programs into one binary, each numbered as it is in its own file, and runs it.
func compile(t *testing.T, g grammar, prelude string, seeds []int) (string, error) {
	var source, mains strings.Builder
	source.WriteString(prelude)
	for _, seed := range seeds {
		fmt.Fprintf(&source, "//line script.go:%d\n%s", strings.Count(prelude, "\n")+1, g.program(seed))
		fmt.Fprintf(&mains, "main_%d,", seed)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{"programs.go": source.String(), "driver.go": fmt.Sprintf(driver, &mains)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// Go lets a compiler fuse x*y + z, which it does on arm64; the interpreter rounds twice.
	command := exec.Command("go", "run", "-gcflags=-d=fmahash=qn", "programs.go", "driver.go")
	command.Dir = dir
	printed, err := command.CombinedOutput()
	return string(printed), err
}

// compiledOutputs replaces, in seeds, any program on which the compiler itself crashes.
func compiledOutputs(t *testing.T, g grammar, prelude string, seeds []int) []string {
	printed, err := compile(t, g, prelude, seeds)
	if err == nil {
		return strings.Split(printed, "=====\n")[:len(seeds)]
	}
	crash := regexp.MustCompile(`internal compiler error: 'main_(\d+)`).FindStringSubmatch(printed)
	if crash == nil {
		t.Fatalf("%v\n%.2000s", err, printed)
	}
	t.Logf("seed %s crashes the Go compiler, so another program takes its place", crash[1])
	seeds[slices.IndexFunc(seeds, func(seed int) bool { return fmt.Sprint(seed) == crash[1] })] += 1e9
	return compiledOutputs(t, g, prelude, seeds)
}

func TestGeneratedProgramsMatchTheCompiler(t *testing.T) {
	g, prelude := readGrammar(t)
	seeds := make([]int, *programs)
	for i := range seeds {
		seeds[i] = *firstSeed + i
	}
	panics := 0
	for batch := range slices.Chunk(seeds, 100) {
		for i, want := range compiledOutputs(t, g, prelude, batch) {
			program := g.program(batch[i])
			got, err := output(t, "script.go", fmt.Sprintf("%s%sfunc main() { main_%d() }", prelude, program, batch[i]))
			if fault, ok := errors.AsType[*native.Fault](err); ok {
				got, err = got+fmt.Sprintln("panic on line", fault.Line), nil
				panics++
			}
			if err != nil || got != want {
				t.Errorf("seed %d:\n%s\nprinted\n%s(error: %v)\nwhere the compiler's prints\n%s", batch[i], program, got, err, want)
			}
		}
	}
	t.Logf("%d programs, of which %d end in a panic", len(seeds), panics)
}
