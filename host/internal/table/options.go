package table

import (
	"io"
	"slices"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/admmhost/admmhost/internal/fault"
)

// Options are the data section of the configuration. A column is given by its name, or by its
// number from 1.
type Options struct {
	Train      string `koanf:"train" path:"true" doc:"the training file, a converted folder, or - for standard input"`
	Test       string `koanf:"test" path:"true" doc:"a file to measure the model on"`
	Labels     string `koanf:"labels" path:"true" doc:"the training targets, in a file of their own (IDX, npy, text)"`
	TestLabels string `koanf:"test_labels" path:"true" doc:"the test targets, in a file of their own"`

	Matrix  bool     `koanf:"matrix" doc:"read the whole table or array as the signal, with its missing cells as unobserved; a PNG picture always is"`
	Target  []string `koanf:"target" doc:"the target column or columns; by default y, target or label, else the last"`
	Ignore  []string `koanf:"ignore" doc:"columns to leave out"`
	Weights string   `koanf:"weights" doc:"the column of row weights: 0 means absent, 2 means twice"`
	Task    string   `koanf:"task" doc:"the column of task ids, for tasks with rows of their own (qid in a LIBSVM file)"`
	Offset  string   `koanf:"offset" doc:"a column that is added to each row's margin, in predict too; log(NAME) takes the logarithm of an exposure"`

	Categorical []string `koanf:"categorical" doc:"columns of numeric codes to treat as categorical; a column of words always is"`
	Missing     string   `koanf:"missing" default:"refuse; in predict, as in training" doc:"how to handle missing cells: refuse the file, drop the row, or fill in the training mean (a missing level becomes a level of its own)"`
	KeepIDs     bool     `koanf:"keep_ids" doc:"keep a column of row ids as a feature"`

	Positive     []string `koanf:"positive" doc:"labels that become +1, all others -1; by default the greater label for a two-class loss"`
	ClassWeights []string `koanf:"class_weights" doc:"balanced, or a factor on the row weights for each label, as in {yes: 5}"`
	OneHot       *bool    `koanf:"one_hot" doc:"fit one output for each class, in sorted order; by default true for softmax"`
	Normalize    string   `koanf:"normalize" doc:"none, or rows to scale each sample to unit length"`
	Standardize  bool     `koanf:"standardize" doc:"fit as if every column had unit variance; weights are reported in the original units"`
	Intercept    bool     `koanf:"intercept" doc:"fit an unpenalised intercept"`

	Format    string `koanf:"format" doc:"how a text file is read: auto, csv or libsvm"`
	Encoding  string `koanf:"encoding" doc:"the code page of text files that are not Unicode, such as windows-1252, cp1251, shift_jis or gbk"`
	Header    *bool  `koanf:"header" doc:"whether a table's first row names its columns; by default it is detected"`
	Delimiter string `koanf:"delimiter" doc:"what separates a table's cells: auto, comma, semicolon, tab, pipe or space"`
	Decimal   string `koanf:"decimal" doc:"the decimal mark: auto, point or comma; once set, the other mark may group thousands"`
	Skip      int    `koanf:"skip" doc:"lines to skip at the top of a text file"`
	LastLine  int    `koanf:"last_line" doc:"the last line to read of a text file other than data.test, to leave out totals or footnotes; 0 reads all"`
	ZeroBased bool   `koanf:"zero_based" doc:"LIBSVM indices count from 0, even where no index is 0"`
}

// The values of Options.Normalize.
const (
	NormalizeNone = "none"
	NormalizeRows = "rows"
)

// The values of Options.Missing.
const (
	MissingRefuse = "refuse"
	MissingDrop   = "drop"
	MissingMean   = "mean"
)

const auto = "auto"

// DefaultOptions returns the settings that hold where the user gives none.
func DefaultOptions() Options {
	return Options{Normalize: NormalizeNone, Intercept: true, Format: auto, Delimiter: auto, Decimal: auto}
}

// Validate reports a setting that no file could satisfy. An empty string stands for the default.
func (o Options) Validate() error {
	for _, choice := range []struct {
		key, value string
		allowed    []string
	}{
		{"normalize", o.Normalize, []string{NormalizeNone, NormalizeRows}},
		{"missing", o.Missing, []string{MissingRefuse, MissingDrop, MissingMean}},
		{"format", o.Format, []string{auto, formatCSV, formatLIBSVM}},
		{"delimiter", o.Delimiter, []string{auto, "comma", "semicolon", "tab", "pipe", "space"}},
		{"decimal", o.Decimal, []string{auto, "point", "comma"}},
	} {
		if choice.value != "" && !slices.Contains(choice.allowed, choice.value) {
			return fault.Input("data.%s is %q; it must be one of %s", choice.key, choice.value, fault.List(choice.allowed))
		}
	}
	stdin := slices.DeleteFunc([]string{o.Train, o.Test, o.Labels, o.TestLabels}, func(path string) bool { return path != "-" })
	_, unknownPage := htmlindex.Get(o.Encoding)
	switch {
	case o.Encoding != "" && unknownPage != nil:
		return fault.Input("data.encoding is %q, which is not the name of a code page, such as windows-1252, cp1251, latin2, macintosh, shift_jis, euc-kr or gbk", o.Encoding)
	case o.Skip < 0:
		return fault.Input("data.skip is %d; it cannot be negative", o.Skip)
	case o.LastLine < 0:
		return fault.Input("data.last_line is %d; it cannot be negative", o.LastLine)
	case o.Labels != "" && o.Train == "":
		return fault.Input("%s is given as the labels, but there are no features for them: give --data FILE too; or, to denoise it as a signal, give it as --data alone", o.Labels)
	case len(stdin) > 1:
		return fault.Input("only one of data.train, data.test, data.labels and data.test_labels can be standard input")
	}
	return nil
}

// Source says which file to read, and with what means.
type Source struct {
	Path   string // a file, a converted folder, or "-"
	Labels string // a file of targets, or empty
	Split  string // the column that cv.column names, or empty
	// Schema, when set, makes this a test or prediction file, read as the training file was. Its
	// columns come from the Schema instead of the Options, its targets are optional, and its rows
	// are normalised if the training rows were.
	Schema *Schema
	// Predicting says, with a Schema, that every row is to get a line: an empty row counts, and a
	// missing target is no fault.
	Predicting bool
	Threads    int       // 0 means all cores
	Stdin      io.Reader // what "-" reads; nil means os.Stdin
	Share      Share
}

// Share names one process's part of the rows. The zero value is all of them. Every process reads
// the whole file, so all agree on the Schema and on the encoding of the targets.
type Share struct {
	Rank, Ranks int
	// Sum replaces its argument with the sum over all ranks. Scale and Correlation call it, so
	// every rank must call them together. Without it they describe this rank's rows alone.
	Sum func([]float64)
}
