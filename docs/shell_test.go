package docs_test

import (
	"fmt"
	"regexp"
	"strings"
)

// shellPreamble stands between a page and the go command. Tests and benchmarks run in the
// repository itself, whose packages are already compiled.
const shellPreamble = `set -euo pipefail
go() {
	case "$*" in
	"run ./cmd/admmhost "*) admmhost "${@:3}" ;;
	"test ./...") ;; # this test is a part of it
	"test "*-bench*) command go -C "$REPOSITORY" "$@" -benchtime 1x | tee /dev/stderr | grep ^Benchmark >/dev/null ;;
	"test "*) command go -C "$REPOSITORY" "$@" | tee /dev/stderr | (! grep "no tests to run") ;;
	*) command go "$@" ;;
	esac
}
`

var (
	// known is the commands that need nothing from outside the scratch folder.
	known = regexp.MustCompile(`^(\w+=\S* +)*(admmhost|go|mpirun|timeout|cat|head|ls|mkdir|\./\S+|out/\S+)( |$)`)
	// quickGo is the go commands that the preamble answers without the toolchain.
	quickGo   = regexp.MustCompile(`^go (run \./cmd/admmhost |test \./\.\.\.$)`)
	toolchain = regexp.MustCompile(`^(\w+=\S* +)*(go|mpirun|admmhost build) |--compile`)
	exitCode  = regexp.MustCompile(`^(.*\S) +# exits with (\d+)$`)
)

// shellScript turns a block into a script for bash, and says whether it is for -slow only.
func shellScript(text string) (script string, isSlow bool, err error) {
	script = shellPreamble
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if !known.MatchString(line) {
			return "", false, fmt.Errorf("cannot run %q; %s", line, markIt)
		}
		isSlow = isSlow || toolchain.MatchString(quickGo.ReplaceAllString(line, "admmhost "))
		script += exitCode.ReplaceAllString(line, `code=0; $1 || code=$$?; echo "exit $$code"; test $$code = $2`) + "\n"
	}
	return script, isSlow, nil
}
