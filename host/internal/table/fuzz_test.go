package table

import (
	"testing"

	"github.com/admmhost/admmhost/sdk/loss"
)

// survive checks that any content gives a sound table or a one-line refusal, also as its own test file.
func survive(t *testing.T, content string, opts Options) {
	table, err := Load(t.Context(), piped(content), opts)
	if err != nil {
		wantRefusal(t, err)
		return
	}
	if table.X != nil {
		checkMatrix(t, table)
	}
	for _, c := range table.cells.all() {
		if !c.isSound(table.Rows) {
			t.Fatalf("a column of %d cells for %d rows", len(c.values), table.Rows)
		}
	}
	for _, kind := range []loss.Targets{loss.Numbers, loss.TwoClasses, loss.Classes} {
		targets, err := table.Encode(kind, opts)
		if err != nil {
			wantRefusal(t, err)
			continue
		}
		if err := targets.Schema.Validate(); err != nil {
			t.Fatal(err)
		}
		src := piped(content)
		src.Schema, src.Predicting = &targets.Schema, kind == loss.Numbers
		if again, err := Load(t.Context(), src, opts); err != nil {
			wantRefusal(t, err)
		} else if again.X != nil {
			checkMatrix(t, again)
		}
	}
}

func fuzzOptions(choice uint8) Options {
	return [...]Options{
		{}, {Target: []string{"1"}}, {Weights: "1", Ignore: []string{"2"}}, {Task: "2", Skip: 1},
		{Decimal: "comma", LastLine: 3}, {Delimiter: "space", Header: new(true)}, {Header: new(false)}, {Format: formatLIBSVM},
		{Missing: MissingMean}, {Missing: MissingDrop, Offset: "log(2)"}, {Missing: MissingMean, Weights: "1", Categorical: []string{"2"}},
	}[choice%11]
}

func FuzzText(f *testing.F) {
	for _, forms := range []map[string]string{resavedTables(), libsvmForms} {
		for _, text := range forms {
			f.Add(text, uint8(len(text)))
		}
	}
	for choice := range uint8(11) {
		f.Add(study, choice)
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) { survive(t, text, fuzzOptions(choice)) })
}

func FuzzBinary(f *testing.F) {
	f.Add(smallIDX, uint8(1))
	for _, name := range []string{"X_f8.npy", "X_f2.npy", "X_fortran.npy", "y_text.npy", "dense.npz", "csr.npz", "csc.npz", "coo.npz"} {
		f.Add(fixture(f, name), uint8(1))
	}
	f.Fuzz(func(t *testing.T, content string, choice uint8) { survive(t, content, fuzzOptions(choice%3)) })
}
