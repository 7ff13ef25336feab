package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/model"
)

// Structure is what a problem's penalties have made of its weights. A part is nil where it does not apply.
type Structure struct {
	*Spectrum
	// Pieces counts the connected sets of equal weights, under a penalty on first differences or on a graph.
	Pieces *int `json:"pieces,omitempty"`
	// Jumps are where the pieces of a chain start, and Knots where higher differences are not 0.
	Jumps *Breaks `json:"jumps,omitempty"`
	Knots *Breaks `json:"knots,omitempty"`
	// Edges counts the nonzeros above the diagonal of an inverse covariance.
	Edges *int `json:"edges,omitempty"`
	Fit   *Fit `json:"fit,omitempty"`
}

// Size is how complex an answer is, where a count of its nonzeros would not say.
type Size struct {
	// Measure is rank, pieces or knots.
	Measure string `json:"measure"`
	Count   int    `json:"count"`
}

// Size gives the first measure that applies, or the zero Size.
func (s Structure) Size() Size {
	switch {
	case s.Spectrum != nil:
		return Size{"rank", s.Rank}
	case s.Pieces != nil:
		return Size{"pieces", *s.Pieces}
	case s.Knots != nil:
		return Size{"knots", s.Knots.Count}
	}
	return Size{}
}

// Spectrum describes a matrix under a nuclear norm.
type Spectrum struct {
	Rank int `json:"rank"`
	// SingularValues fall, and there are Rank of them.
	SingularValues []Float `json:"singular_values"`
	// Most is the matrix's shorter side.
	Most int `json:"-"`
}

// Breaks are places along a signal.
type Breaks struct {
	Count int `json:"count"`
	// At gives the first thousand: their times, or else their rows from 1.
	At []Float `json:"at,omitempty"`
	// Axis names what At gives.
	Axis string `json:"axis"`
	// Rows are those of the weights, from 0.
	Rows []int `json:"-"`
}

// Fit compares a signal, a matrix or a picture with the data that it estimates.
type Fit struct {
	Observed int `json:"observed"`
	Missing  int `json:"missing"`
	// Unmatched counts the observed values that are off by over a thousandth of the data's standard deviation.
	Unmatched int   `json:"unmatched"`
	RMS       Float `json:"rms_residual"`
}

// Weight is one of a model's, by name.
type Weight struct {
	Feature string `json:"feature"`
	// Output is empty where there is only one.
	Output string `json:"output,omitempty"`
	Value  Float  `json:"weight"`
}

// Largest gives at most so many of the nonzero weights, by falling size. Of a symmetric matrix it
// gives only those above the diagonal.
func Largest(m *model.Model, most int, symmetric bool) (largest []Weight) {
	var places []int
	for i, w := range m.Weights {
		rank := len(places)
		for rank > 0 && math.Abs(w) > math.Abs(m.Weights[places[rank-1]]) {
			rank--
		}
		if w != 0 && rank < most && (!symmetric || i/m.Outputs < i%m.Outputs) {
			places = slices.Insert(places[:min(len(places), most-1)], rank, i)
		}
	}
	rowName, outputs := m.RowNamer(), []string{""}
	if m.Outputs > 1 {
		outputs = m.OutputNames()
	}
	for _, i := range places {
		largest = append(largest, Weight{rowName(i / m.Outputs), outputs[i%m.Outputs], Float(m.Weights[i])})
	}
	return largest
}

func (s Summary) writeStructure(t table) {
	if s.Spectrum != nil {
		t.row("rank", fmt.Sprintf("%d of at most %d%s", s.Rank, s.Most, listed("; singular values ", s.SingularValues, s.Rank, "%.4g")))
	}
	if s.Jumps != nil {
		t.row("pieces", fmt.Sprint(*s.Pieces)+s.Jumps.text(", with jumps"))
	} else if s.Pieces != nil {
		t.row("pieces", fmt.Sprintf("%d, in each of which the weights are equal", *s.Pieces))
	}
	if s.Knots != nil {
		t.row("knots", fmt.Sprint(s.Knots.Count)+s.Knots.text(","))
	}
	if n := s.Model.Rows; s.Edges != nil {
		t.row("edges", fmt.Sprintf("%d of %d pairs", *s.Edges, n*(n-1)/2))
	}
	if s.Fit != nil {
		t.row("fit", s.Fit.text())
	}
	for k, w := range s.Largest {
		cells := []string{"", w.Feature, w.Output, fmt.Sprintf("% .6g", w.Value)}
		if k == 0 {
			cells[0] = "largest"
		}
		if s.Model.Names == nil && s.Model.Schema.Names == nil {
			cells[1] = rowHeading(s.Model) + " " + w.Feature // or it would pass for a value
		}
		if s.Model.Outputs == 1 {
			cells = slices.Delete(cells, 2, 3)
		}
		t.row(cells...)
	}
}

func (b *Breaks) text(lead string) string {
	return listed(lead+" at "+b.Axis+" ", b.At, b.Count, "%.10g")
}

// listed gives the lead and the first few of count numbers, or nothing if there are none.
func listed(lead string, numbers []Float, count int, format string) string {
	const most = 8
	if count == 0 {
		return ""
	}
	var texts []string
	for _, x := range numbers[:min(most, len(numbers))] {
		texts = append(texts, fmt.Sprintf(format, x))
	}
	if count > most {
		return fmt.Sprintf("%s%s and %d more", lead, strings.Join(texts, ", "), count-most)
	}
	return lead + strings.Join(texts, ", ")
}

func (f *Fit) text() string {
	text := fmt.Sprintf("root mean square residual %.4g", f.RMS)
	if f.Unmatched == 0 {
		text = fmt.Sprintf("matches all %d observed values", f.Observed)
	} else if 2*f.Unmatched < f.Observed {
		text = fmt.Sprintf("matches all but %d of the %d observed values", f.Unmatched, f.Observed)
	}
	if f.Missing > 0 {
		text += fmt.Sprintf("; fills in the %d missing", f.Missing)
	}
	return text
}
