package table

import (
	"math"
	"path/filepath"
	"testing"
)

const visits = "id,x,exposure,y\nb,1,-0.5,3\na,2,0.25,4\nb,3,0,5\n10,4,1,6\n"

func TestOffsetAndSplitAreNoFeatures(t *testing.T) {
	src, opts := piped(visits), Options{Offset: "exposure"}
	src.Split = "id"
	dir := filepath.Join(t.TempDir(), "converted")
	converted, err := Convert(t.Context(), src, opts, Destination{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer converted.Close()
	src.Stdin = piped(visits).Stdin
	for _, table := range []*Table{mustLoad(t, src, opts), converted} {
		wantData(t, table, []float64{1, 2, 3, 4}, []float64{3, 4, 5, 6})
		wantEqual(t, "offsets", table.Offsets, []float64{-0.5, 0.25, 0, 1})
		wantEqual(t, "labels", table.Split().Labels, []string{"10", "a", "b"})
		wantEqual(t, "codes", table.Split().Codes, []int32{2, 1, 2, 0})
		wantEqual(t, "a subset's offsets", table.Subset([]int32{3, 0}).Offsets, []float64{1, -0.5})
	}

	test := piped("exposure,x\n2,7\n")
	test.Schema = &converted.Schema
	wantEqual(t, "test offsets", mustLoad(t, test, Options{}).Offsets, []float64{2})
	for content, want := range map[string]string{"x,y\n7,1\n": `columns "exposure"`, "7\n": "no column of offsets"} {
		test.Stdin = piped(content).Stdin
		_, err = Load(t.Context(), test, Options{})
		wantRefusal(t, err, want)
	}
}

func TestTheLogarithmOfAnExposure(t *testing.T) {
	opts := Options{Offset: "log(years)"}
	train := mustLoad(t, piped("x,years,y\n1,1,0\n2,4,3\n"), opts)
	wantEqual(t, "offsets", train.Offsets, []float64{0, math.Log(4)})
	test := piped("years,x\n2,7\n")
	test.Schema = &train.Schema
	wantEqual(t, "test offsets", mustLoad(t, test, Options{}).Offsets, []float64{math.Log(2)})
	wantEqual(t, "a column of that name", mustLoad(t, piped("x,log(years),y\n1,-3,0\n"), opts).Offsets, []float64{-3})
	_, err := Load(t.Context(), piped("x,years,y\n1,1,0\n2,0,3\n"), opts)
	wantRefusal(t, err, "data row 2 has the exposure 0")
}
