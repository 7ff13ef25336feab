package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/host/config"
)

var keep = flag.String("keep", "", "write the test's figures in this folder, to look at")

const markup = `</text><script>alert("μ & β")</script>`

func gallery() Figure {
	var x, decay, low, high []float64
	for i := range 60 {
		y := math.Exp(-float64(i) / 4)
		x, decay, low, high = append(x, float64(i+1)), append(decay, y), append(low, y/3), append(high, 2*y)
	}
	return Figure{Name: "gallery", Panels: []Panel{
		{Title: markup, X: Axis{Label: "passes"}, Y: Axis{Label: "gap", Log: true, Min: 1e-9, Max: 10}, Lines: []Line{
			{Label: "banded", Shape: Symbols, X: x, Y: decay, Low: low, High: high},
			{Label: "dashed\x00\n", Color: 1, Shape: Dashed, X: x, Y: high},
			{Label: "broken", Color: 2, X: x[:4], Y: []float64{1, 0.1, 1e30, math.Inf(1)}, Broken: true},
		}},
		{X: Axis{Label: "mu", Log: true, Reverse: true}, Lines: []Line{{Color: Grey, X: decay, Y: x}}, Marks: []Mark{{"best", 1e-4}, {"1 s.e.", 1e-3}}},
		{Lines: []Line{{Shape: Stems, X: x[:4], Y: []float64{1, 0, -2, 0.5}}}},
		{X: Axis{Label: "mu1"}, Y: Axis{Label: "mu2"}, Heat: &Heat{
			Columns: []string{"0.1", "1", "10"}, Rows: []string{"a", "b"}, Values: []float64{1, 2, 3, 4, math.NaN(), 6},
			Label: "loss", Marks: []Cell{{"chosen", 0, 0}},
		}},
		{Raster: &Raster{Rows: 2, Cols: 2, Channels: 1, Values: []float64{1, math.NaN(), -3, 0}, Signed: true, Square: true}},
		{Lines: []Line{{Label: "data", Shape: Dots, X: x, Y: decay}, {Shape: Points, X: x[:1], Y: decay[:1]}}},
	}}
}

// texts parses an SVG, and gives what its text elements say.
func texts(t *testing.T, f Figure) (all []string) {
	t.Helper()
	var svg bytes.Buffer
	if err := f.WriteSVG(&svg); err != nil {
		t.Fatal(err)
	}
	if text := svg.String(); strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
		t.Error("a coordinate is not finite")
	}
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			all = append(all, strings.TrimSpace(string(text)))
		}
	}
}

func TestLabelsStayText(t *testing.T) {
	got := texts(t, gallery())
	for _, want := range []string{markup, "banded", "dashed", "best", "chosen", "loss", "1e-4"} {
		if !slices.Contains(got, want) {
			t.Errorf("no text says %q", want)
		}
	}
}

func TestEveryFormatIsWritten(t *testing.T) {
	written := map[string][]byte{}
	for _, file := range gallery().Files() {
		var out bytes.Buffer
		if err := file.Write(&out); err != nil {
			t.Fatal(err)
		}
		written[file.Name] = out.Bytes()
		if *keep != "" {
			if err := os.WriteFile(filepath.Join(*keep, file.Name), out.Bytes(), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	if _, err := png.Decode(bytes.NewReader(written["gallery.png"])); err != nil {
		t.Error(err)
	}
	if !bytes.HasPrefix(written["gallery.pdf"], []byte("%PDF")) {
		t.Error("no PDF")
	}
}

func TestAnyValuesCanBeDrawn(t *testing.T) {
	for _, values := range [][]float64{
		nil, {0}, {3, 3}, {-1, 0}, {math.NaN(), math.Inf(1)}, {1e-320, 1e308}, {-1e150, 1e150}, {1e-150, 1e150}, {1, 1 + 1e-15}, {1, 1 + 1e-11},
	} {
		for _, axis := range []Axis{{}, {Log: true}, {Log: true, Reverse: true, Min: 0, Max: 5}} {
			line := Line{Label: strings.Repeat("長", 500), X: values, Y: values, Low: values, High: values, Broken: true}
			heat := &Heat{Columns: make([]string, len(values)), Rows: []string{"r"}, Values: values, Signed: axis.Log}
			texts(t, Figure{Panels: []Panel{{X: axis, Y: axis, Lines: []Line{line, {Shape: Stems, X: values, Y: values}}}, {Heat: heat}}})
			if values != nil {
				raster := &Raster{Rows: 1, Cols: len(values), Channels: 1, Values: values, Signed: axis.Log, Picture: axis.Reverse}
				texts(t, Figure{Panels: []Panel{{Raster: raster}}, Width: 1, Height: 1})
			}
		}
	}
}

func TestALongSeriesMakesASmallFile(t *testing.T) {
	var line Line
	for i := range 200_000 {
		line.X, line.Y = append(line.X, float64(i)), append(line.Y, math.Sin(float64(i)))
	}
	var svg bytes.Buffer
	if err := (Figure{Panels: []Panel{{Lines: []Line{line}}}}).WriteSVG(&svg); err != nil || svg.Len() > 200_000 {
		t.Errorf("%d bytes, error %v", svg.Len(), err)
	}
}

func TestAUsersSettingsShapeTheFigure(t *testing.T) {
	f := gallery().Styled(config.Style{Width: 2, Height: 1.5, Title: "My title", YLabel: "excess", YLimits: []float64{1e-20, 1}})
	got := texts(t, f)
	for _, want := range []string{"My title", "excess", "1e-18", "mu2"} {
		if !slices.Contains(got, want) {
			t.Errorf("no text says %q", want)
		}
	}
	var file bytes.Buffer
	if err := f.writePNG(&file); err != nil {
		t.Fatal(err)
	}
	if size, err := png.DecodeConfig(&file); err != nil || size.Width != 2*144 || size.Height != 1.5*144 {
		t.Errorf("%d × %d pixels, error %v", size.Width, size.Height, err)
	}
}

func TestAPDFShowsItsLabelsAsText(t *testing.T) {
	canvas := newPDF(400, 300)
	canvas.doc.SetCompression(false)
	layOut(Figure{Title: "gap μ", Panels: []Panel{{}}}).draw(canvas)
	var file bytes.Buffer
	if err := canvas.doc.Output(&file); err != nil {
		t.Fatal(err)
	}
	if shown := "(\x00g\x00a\x00p\x00 \x03\xbc) Tj"; !strings.Contains(file.String(), shown) || !strings.Contains(file.String(), "/ToUnicode") {
		t.Error("the title is not there in UTF-16")
	}
}

func TestAPicturesFirstRowIsOnTop(t *testing.T) {
	r := &Raster{Rows: 2, Cols: 1, Channels: 3, Picture: true, Values: []float64{1, 0, 0, 0, 0, 2}}
	picture := r.image(colorMap([]float64{0, 1}, false))
	top, bottom := picture.At(0, 0), picture.At(0, picture.Bounds().Dy()-1)
	if top != (color.NRGBA{R: 255, A: 255}) || bottom != (color.NRGBA{B: 255, A: 255}) {
		t.Errorf("%v above %v", top, bottom)
	}
}
