package table

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/png"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/sdk/loss"
)

// readWhole gives a matrix's shape and its values, with NaN in the gaps.
func readWhole(t *testing.T, content string, opts Options) (Matrix, []float64, error) {
	t.Helper()
	data, err := Load(t.Context(), Source{Path: "-", Stdin: strings.NewReader(content)}, opts)
	if err != nil {
		return Matrix{}, nil, err
	}
	targets, err := data.Encode(loss.Numbers, opts)
	if err != nil {
		t.Fatal(err)
	}
	for k, seen := range data.Observed {
		if !seen {
			targets.Y[k] = math.NaN()
		}
	}
	return *data.Schema.Matrix, targets.Y, nil
}

func npyOf(values []float64, cols int) string {
	var file bytes.Buffer
	_ = array.WriteMatrix(&file, values, cols)
	return file.String()
}

func TestAMatrixIsReadWithItsGaps(t *testing.T) {
	gap := math.NaN()
	want := []float64{1.5, gap, 3, gap, 0, 7, 9, 8, gap}
	for name, content := range map[string]string{
		"plain":  "1.5,,3\n,0,7\n9,8,\n",
		"R":      "\"\",\"a\",\"y\",\"c\"\n\"1\",1.5,NA,3\n\"2\",NA,0,7\n\"3\",9,8,NA\n",
		"pandas": ",0,1,2\n0,1.5,,3\n1,,0,7\n2,9,8,\n",
		"NumPy":  "1.5 nan 3\nnan 0 7\n9 8 nan\n",
		"Excel":  "a;b;c\r\n1,5;;3\r\n#N/A;0;7\r\n9;8;\r\n",
		"npy":    npyOf(want, 3),
	} {
		shape, got, err := readWhole(t, content, Options{Matrix: true})
		if err != nil || shape.Rows != 3 || shape.Cols != 3 || !floats.Same(got, want) {
			t.Errorf("%s: %+v, %v, %v", name, shape, got, err)
		}
	}
}

func TestGapsInEveryColumnMakeNoRowOfTotals(t *testing.T) {
	if _, _, err := readWhole(t, "a,b\n,2\n3,\n4,5\n2,7\n6,3\n", Options{Matrix: true}); err != nil {
		t.Error(err)
	}
}

func TestAMatrixKeepsItsRowsAndTheirNames(t *testing.T) {
	for content, want := range map[string]RowNames{
		",a,b\nann,1,2\n\"bob, jr\",,\ncy,4,\n": {"", []string{"ann", "bob, jr", "cy"}},
		"user,a,b\nann,1,2\nbob,,\ncy,4,\n":     {"user", []string{"ann", "bob", "cy"}},
		"userId,a,b\n7,1,2\n30,,\n9,4,\n":       {"userId", []string{"7", "30", "9"}},
		"a,b\n1,2\n,\n4,\n":                     {},
	} {
		opts := Options{Matrix: true}
		if want.Heading == "user" {
			opts.Ignore = []string{"user"}
		}
		data, err := Load(t.Context(), Source{Path: "-", Stdin: strings.NewReader(content)}, opts)
		if err != nil {
			t.Fatal(err)
		}
		got := *cmp.Or(data.RowNames, &RowNames{})
		if !reflect.DeepEqual(got, want) || !slices.Equal(data.Observed, []bool{true, true, false, false, true, false}) {
			t.Errorf("%q: %q, with the cells %v", content, got, data.Observed)
		}
	}
}

func pngOf(picture interface {
	image.Image
	Set(x, y int, c color.Color)
}, left, right color.Color,
) string {
	picture.Set(0, 0, left)
	picture.Set(1, 0, right)
	var file bytes.Buffer
	_ = png.Encode(&file, picture)
	return file.String()
}

func TestPicturesOfEveryKindRunFromZeroToOne(t *testing.T) {
	two, gap := image.Rect(0, 0, 2, 1), math.NaN()
	grey, red, faint := color.Gray{Y: 51}, color.NRGBA{R: 255, B: 51, A: 255}, color.NRGBA{R: 255, B: 51, A: 3}
	for name, c := range map[string]struct {
		content string
		want    []float64
	}{
		"grey":           {pngOf(image.NewGray(two), grey, color.White), []float64{0.2, 1}},
		"grey as colour": {pngOf(image.NewRGBA(two), grey, color.White), []float64{0.2, 1}},
		"16-bit":         {pngOf(image.NewGray16(two), color.Gray16{Y: 1}, color.White), []float64{1.0 / 65535, 1}},
		"16-bit colour":  {pngOf(image.NewRGBA64(two), red, grey), []float64{1, 0, 0.2, 0.2, 0.2, 0.2}},
		"palette":        {pngOf(image.NewPaletted(two, color.Palette{red, color.Transparent}), red, color.Transparent), []float64{1, 0, 0.2, gap, gap, gap}},
		"alpha":          {pngOf(image.NewNRGBA(two), color.Transparent, faint), []float64{gap, gap, gap, 1, 0, 0.2}},
	} {
		shape, got, err := readWhole(t, c.content, Options{})
		if err != nil || shape != (Matrix{Rows: 1, Cols: 2, Channels: len(c.want) / 2, Picture: true}) || !floats.Same(got, c.want) {
			t.Errorf("%s: %+v, %v, %v", name, shape, got, err)
		}
	}
}

func TestWhatIsNoMatrixIsRefused(t *testing.T) {
	picture := pngOf(image.NewGray(image.Rect(0, 0, 2, 1)), color.Black, color.White)
	for _, c := range []struct {
		content string
		opts    Options
		want    string
	}{
		{"a,b\n1,2\n3,Inf\n", Options{Matrix: true}, "infinite"},
		{npyOf([]float64{1, math.Inf(1)}, 2), Options{Matrix: true}, "row 1, column 2 is +Inf"},
		{"a,b\n1,x\n3,z\n", Options{Matrix: true}, "data.ignore"},
		{"a,b\nNA,NA\n", Options{Matrix: true}, "every cell is missing"},
		{"a,b\n1,2\n", Options{Matrix: true, Target: []string{"b"}}, "remove data.target"},
		{"1 1:2\n0 2:1\n", Options{Matrix: true}, "holds features and targets"},
		{npyOf([]float64{1, 2}, 2), Options{}, "data.matrix=true"},
		{picture[:len(picture)-20], Options{}, "damaged or cut short"},
		{picture, Options{Ignore: []string{"1"}}, "is a picture"},
		{"", Options{Labels: "y.csv"}, "give --data FILE too"},
	} {
		if _, _, err := readWhole(t, c.content, c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20q: %v; want %q", c.content, err, c.want)
		}
	}
}
