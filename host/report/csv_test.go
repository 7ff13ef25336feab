package report

import (
	"encoding/csv"
	"strings"
	"testing"
)

func TestCSVQuotesAsTheStandardLibraryDoes(t *testing.T) {
	cells := []string{"", "a", "a,b", `say "no"`, "a\nb", "a\rb", " a", "\u00a0a", "a ", `\.`, "é", ""}
	var got, want strings.Builder
	if err := NewCSV(&got, cells...).Close(); err != nil {
		t.Fatal(err)
	}
	if err := csv.NewWriter(&want).WriteAll([][]string{cells}); err != nil {
		t.Fatal(err)
	}
	if got.String() != want.String() {
		t.Errorf("got %q, want %q", got.String(), want.String())
	}
}
