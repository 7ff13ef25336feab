package table

// Split is the column by which cross-validation divides the rows: folds, subjects or times.
type Split struct {
	// Labels are its distinct values: numbers by value, then text in order, so that ISO dates rise.
	Labels []string
	// Values has each label's number, or NaN for text.
	Values []float64
	// Codes has each row's place in Labels, or -1 for a row of weight 0.
	Codes []int32
}

// Split gives the column that Source.Split or Memory.Split named, or nil.
func (t *Table) Split() *Split {
	if t.cells.split == nil {
		return nil
	}
	found := findLabels([]column{*t.cells.split}, t.Weights)
	split, place := &Split{Codes: found.codes}, map[string]int32{}
	for k, l := range found.sorted() {
		split.Labels, split.Values, place[l.text] = append(split.Labels, l.text), append(split.Values, l.value), int32(k)
	}
	for i, code := range found.codes {
		if split.Codes[i] = -1; t.weight(i) > 0 {
			split.Codes[i] = place[found.labels[code].text]
		}
	}
	return split
}
