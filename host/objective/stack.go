package objective

import (
	"slices"
	"strings"
)

const module = "github.com/admmhost/admmhost/"

// at gives " at FILE:LINE" for the innermost of the author's own frames in the first goroutine of
// a Go stack trace, or "" if there is none.
func at(trace string) string {
	_, trace, _ = strings.Cut(trace, "goroutine ")
	trace, _, _ = strings.Cut(trace, "\n\n")
	function := ""
	for line := range strings.Lines(trace) {
		place, isPlace := strings.CutPrefix(line, "\t")
		switch {
		case !isPlace:
			function = line
		case strings.HasPrefix(function, "github.com/traefik/yaegi/"), strings.HasPrefix(function, module+"internal/wire.(*server).call"):
			// Beyond these lie the interpreter's own callers, or the host's.
			return ""
		case isAuthors(function):
			place, _, _ = strings.Cut(strings.TrimSpace(place), " +0x")
			return " at " + place
		}
	}
	return ""
}

// isAuthors rules out the standard library, whose paths start with no domain, and this module.
func isAuthors(function string) bool {
	function, _, _ = strings.Cut(function, "(")
	if rest, ours := strings.CutPrefix(function, module); ours {
		return strings.HasPrefix(rest, "plugins/") || strings.Contains(rest, "_test.")
	}
	root, _, nested := strings.Cut(function, "/")
	if !nested {
		return strings.HasPrefix(function, "main.")
	}
	return strings.Contains(root, ".") && !slices.Contains([]string{"gonum.org", "google.golang.org"}, root) &&
		!strings.HasPrefix(root, "created by ")
}

// busyGoroutine picks the goroutine that runs the objective's code from a dump of them all.
func busyGoroutine(dump string) string {
	for trace := range strings.SplitSeq(dump, "\n\n") {
		if strings.Contains(trace, module+"internal/wire.(*server).handle(") {
			return trace
		}
	}
	return ""
}

// firstLine keeps a message to one line of modest length.
func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line); len(runes) > 300 {
		return string(runes[:300]) + "..."
	}
	return strings.TrimSpace(line)
}
