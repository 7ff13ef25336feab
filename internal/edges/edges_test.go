package edges

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

func read(t testing.TB, text string, names ...string) (string, error) {
	path := filepath.Join(t.TempDir(), "g")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if names == nil {
		names = []string{"age", "body mass", "c,d", "twin", "twin"}
	}
	list, err := Read(path, len(names), func() []string { return names })
	return fmt.Sprint(list), err
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func TestFormsOfOneGraph(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("1\t2\r\n2\t3\t0.5\r\n")
	packer, _ := zstd.NewWriter(nil)
	for name, text := range map[string]string{
		"plain":          "1 2\n2 3 0.5",
		"padded":         "\n  1   2 \n\n\t2\t3\t0.5\t\n",
		"comments":       "# graph\n% more\n1 2 # first, of two\n2 3 .5\n",
		"windows":        "\ufeff1,2,1,\r\n2, 3, 0.5\r\n,,\r\n",
		"networkx":       "1 2 {}\n2 3 {'kind': 'a, b', 'weight': np.float64(0.5)}\n",
		"old mac":        "1 2\r2 3 0.5\r",
		"utf-16":         wide,
		"gzip":           gzipped("1 2\n2 3 0.5\n"),
		"zstd":           string(packer.EncodeAll([]byte("1 2\n2 3 0.5\n"), nil)),
		"like bzip2":     "BZh9 graph\n1 2\n2 3 0.5\n",
		"open quote":     "1,2\n2,3,\"0.5\n",
		"decimal comma":  "from;to;w\n1;2;1\n2;3;0,5\n",
		"spaced comma":   "1 2 1,0\n2 3 0,5\n",
		"tabs and blank": "1 2\t1\n2 3\t0.5\n",
		"title":          "Trial 7\n\ni j weight\n1 2\n2 3 0.5\n",
		"numpy":          "1.0e+00 2.0e+00 1.0e+00\n2.0 3.0 5e-1\n",
		"R":              "\"\",\"from\",\"to\",\"w\"\n\"1\",1,2,1\n\"2\",2,3,0.5\n",
		"weight first":   "Weight,a,b,note\n1,1,2,x\n0.5,2,3,\n",
		"names":          "Node1,Node2\nage,body mass\nbody mass,\"c,d\",0.5\n",
		"quoted names":   "from to w\nage \"body mass\"\n\"body mass\"  \"c,d\" 0.5\n",
		"zero weight":    "1 2\n4 5 0\n2 3 0.5\n",
	} {
		if got, err := read(t, text); err != nil || got != "[{0 1 1} {1 2 0.5}]" {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
}

func TestNumbersThatAreNames(t *testing.T) {
	if got, err := read(t, "0 1\n1 2\n", "0", "1", "2"); err != nil || got != "[{0 1 1} {1 2 1}]" {
		t.Error(got, err)
	}
	if got, err := read(t, "402 400\n", "400", "402"); err != nil || got != "[{1 0 1}]" {
		t.Error(got, err)
	}
}

func TestNamesMatchInEitherUnicodeForm(t *testing.T) {
	if got, err := read(t, "e\u0301a \u00e9b\n", "\u00e9a", "e\u0301b"); err != nil || got != "[{0 1 1}]" {
		t.Error(got, err)
	}
}

func TestACommentAloneIsAGraphWithoutEdges(t *testing.T) {
	if got, err := read(t, "# no edges\n"); err != nil || got != "[]" {
		t.Error(got, err)
	}
}

func TestErrorsNameFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"1 2\n0 1\n":                    "g:2: node 0 is out of range: nodes count from 1",
		"# c\n1 6\n":                    "g:2: node 6 is out of range: the data have nodes 1 to 5",
		" \n":                           "g is empty",
		"1 2\x00\x00":                   "g is not text",
		"-1 2\n":                        "g:1: node -1 is out of range",
		"1 2 -3\n":                      "g:1: the weight -3 is negative",
		"1 2 NaN\n":                     "g:1: the weight \"NaN\" is not a finite number",
		"1\t2\t1,234\n":                 "g:1: the weight 1,234 could be",
		"1\t2\t\n2\t3\t4\n":             "g:1: the weight is empty",
		"1\t2\t#N/A\n":                  "g:1: the weight \"#N/A\" is not",
		"a&amp;b,age\n1,2\n":            "g:1: \"a&amp;b\" is neither",
		"Age Twin\nage 2\n":             "g:1: [\"Age\" \"Twin\"] are not names",
		"2 2\n":                         "g:1: the edge joins node 2 to itself",
		"1 2\n3\n":                      "g:2: an edge is two nodes",
		"1 2 3 4\n":                     "g:1: an edge is two nodes",
		"1.5 2\n":                       "g:1: \"1.5\" is neither",
		"agee,body mass\n1,2\n":         "g:1: \"agee\" is neither",
		"Age,Mass,2\n1,2\n":             "g:1: \"Age\" is neither",
		"1 2\nfrom to\n":                "g:2: \"from\" is neither",
		"age twin\n":                    "g:1: several columns are named",
		"Age Mass\n":                    "g:1: no line is an edge",
		"\"i\" \"j\"\n\"1\" 2 3\n":      "g:1: the rows have one field more",
		gzipped("1 2\n2 3\n3 4\n")[:20]: "g: the compressed file is damaged or cut short",
	} {
		if got, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %s, %v; want %s", text, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"1 2 0.5\n", ",i,j,weight\n0,1,2,3\n", "a;\"b\";1,5 # c\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, _ := parser{nodes: 3, names: func() map[string]int { return map[string]int{"a": 0, "b": 1} }}.parse(text)
		for _, e := range list {
			if min(e.From, e.To) < 0 || max(e.From, e.To) > 2 || e.From == e.To || !(e.Weight > 0) {
				t.Errorf("accepted %v", e)
			}
		}
	})
}
