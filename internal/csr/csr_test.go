package csr

import (
	"math"
	"reflect"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
)

func TestGatherSortsSumsAndDropsZeros(t *testing.T) {
	got := Gather(4, 3, []Entry{{3, 2, 1}, {0, 1, 2}, {3, 0, 4}, {0, 1, -2}, {2, 2, 5}, {3, 2, 6}})
	want := &kernel.CSR{Rows: 4, Cols: 3, Start: []int{0, 0, 0, 1, 3}, Index: []int32{2, 0, 2}, Value: []float64{5, 4, 7}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOfFileNamesASumThatOverflows(t *testing.T) {
	_, err := OfFile("a.mtx", 5, 2, []Entry{{0, 0, 1}, {2, 1, math.MaxFloat64}, {2, 1, math.MaxFloat64}})
	if err == nil || err.Error() != "a.mtx: row 3, column 2 is +Inf" {
		t.Errorf("got %v", err)
	}
}
