package table

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/admmhost/admmhost/sdk/loss"
)

const cleanTable = "a,b,y\n1.5,-2,12\n2,1200.5,14\n3,0,16.25\n"

var (
	cleanX = []float64{1.5, -2, 2, 1200.5, 3, 0}
	cleanY = []float64{12, 14, 16.25}
)

func replaced(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }

func resavedTables() map[string]string {
	rows := strings.TrimPrefix(cleanTable, "a,b,y\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replaced(",", "\t", "\n", "\r\n"))
	return map[string]string{
		"clean":                  cleanTable,
		"no final line feed":     strings.TrimSpace(cleanTable),
		"BOM, CRLF, blank rows":  "\ufeff" + replaced("\n", "\r\n\r\n,,\r\n"),
		"bare CR":                replaced("\n", "\r"),
		"UTF-16":                 utf16,
		"semicolons":             replaced(",", ";"),
		"decimal commas":         replaced(",", ";", ".", ","),
		"tabs, decimal commas":   replaced(",", "\t", ".", ","),
		"quoted decimal commas":  "a,b,y\n\"1,5\",-2,12\n2,\"1200,5\",14\n3,0,\"16,25\"\n",
		"pipes":                  replaced(",", " | "),
		"aligned":                "  a       b      y\n1.5      -2     12 \n  2  1200.5\t14\n  3       0  16.25\n",
		"padded":                 replaced(",", " ,\t"),
		"all quoted":             `"` + strings.TrimSuffix(replaced(",", `","`, "\n", "\"\n\""), `"`),
		"Excel's sep line":       "sep=;\n" + replaced(",", ";"),
		"thousands":              replaced("1200.5", `"1,200.5"`),
		"German thousands":       replaced(",", ";", "1200.5", "1.200,5", ".", ","),
		"French thousands":       replaced(",", ";", "1200.5", "1\u202f200,5", ".", ","),
		"typographic minus":      replaced("-", "−"),
		"exponents":              replaced("1200.5", "+1.2005E+03"),
		"trailing delimiters":    replaced("\n", ",\n"),
		"a margin":               ",,,\n," + strings.TrimSuffix(replaced("\n", "\n,"), ","),
		"title":                  "Trial 7\n" + cleanTable,
		"title from Excel":       "Trial 7,,\n,,\n" + cleanTable,
		"title with commas":      "Trial 7, Oslo, May\n\n" + cleanTable,
		"titles with numbers":    "Run,7\nStarted 12:30\n" + cleanTable,
		"title and no header":    "Trial 7\n" + rows,
		"no header":              rows,
		"comments":               "# made by hand\n# a, b and y\n" + replaced("\n3", "\n# 9,9,9\n#note\n3"),
		"NumPy's header":         "# " + replaced(",", " "),
		"upper case, y first":    "Y,A,B\n12,1.5,-2\n14,2,1200.5\n16.25,3,0\n",
		"write.csv":              "\"\",\"a\",\"b\",\"y\"\n\"1\",1.5,-2,12\n\"2\",2,1200.5,14\n\"3\",3,0,16.25\n",
		"write.table":            "\"a\" \"b\" \"y\"\n\"Mazda RX4\" 1.5 -2 12\n\"Fiat\" 2 1200.5 14\n\"Volvo\" 3 0 16.25\n",
		"pandas, shuffled":       ",a,b,y\n7,1.5,-2,12\n0,2,1200.5,14\n3,3,0,16.25\n",
		"pandas, saved twice":    ",Unnamed: 0,a,b,y\n0,0,1.5,-2,12\n1,1,2,1200.5,14\n2,2,3,0,16.25\n",
		"pandas, no names":       ",0,1,2\n0,1.5,-2,12\n1,2,1200.5,14\n2,3,0,16.25\n",
		"wavelengths":            "400,402,y\n" + rows,
		"a name over two lines":  "\"a\n(cm)\",\"b, \"\"net\"\"\",y\n" + rows,
		"a name in Windows-1252": "gr\xf6\xdfe,b,y\n" + rows,
	}
}

func TestResavedTablesGiveTheCleanResult(t *testing.T) {
	for name, text := range resavedTables() {
		t.Run(name, func(t *testing.T) { wantData(t, mustLoad(t, piped(text), Options{}), cleanX, cleanY) })
	}
}

// Each refusal names a setting, and that setting gives the table that was meant.
func TestAmbiguousTablesAreRefusedUntilSettled(t *testing.T) {
	for _, c := range []struct {
		text, want string
		opts       Options
		x, y       []float64
	}{
		{"x,note,y\n1,ok,2\n3,7,4\n", `:2: column 2 ("note"): "ok" is not a number; correct it, or leave the column out with data.ignore=["note"]`, Options{Ignore: []string{"note"}}, []float64{1, 3}, []float64{2, 4}},
		{"x,y\n1,2\n3,4\nSource: me\n", "data.last_line=3", Options{LastLine: 3}, []float64{1, 3}, []float64{2, 4}},
		{"x,y\n1,2\n3,4\nTotal,6\n", "data.last_line=3", Options{LastLine: 3}, []float64{1, 3}, []float64{2, 4}},
		{",x,y\na,1,2\nb,3,4\nTotal,4,6\n", ":4: the last row says Total", Options{LastLine: 3}, []float64{1, 3}, []float64{2, 4}},
		{"x,y\n1,2\n3,4\n5,1\n2,2\n11,9\n", "or 6 to keep it", Options{LastLine: 6}, []float64{1, 3, 5, 2, 11}, []float64{2, 4, 1, 2, 9}},
		{"x\ty\n1,250\t2\n7\t4\n", "data.decimal", Options{Decimal: "point"}, []float64{1250, 7}, []float64{2, 4}},
		{"x;y\n1.250;2\n7;4\n", "data.decimal", Options{Decimal: "comma"}, []float64{1250, 7}, []float64{2, 4}},
		{"y\n0,5\n1,25\n", "data.decimal=comma", Options{Decimal: "comma"}, nil, []float64{0.5, 1.25}},
		{"0,05\n1,25\n", "data.delimiter=comma", Options{Delimiter: "comma"}, []float64{0, 1}, []float64{5, 25}},
		{"0,1,2\n5,3,1\n", "data.header", Options{Header: new(true)}, []float64{5, 3}, []float64{1}},
		{"2019,2020,2021,2022\n5,3,1,7\n", "data.header", Options{Header: new(false)}, []float64{2019, 2020, 2021, 5, 3, 1}, []float64{2022, 7}},
		{"Oslo, May\nu,v\n1,2\n3,4\n", "data.skip=1", Options{Skip: 1}, []float64{1, 3}, []float64{2, 4}},
		{",x,y\n0,1,2\n0,3,4\n", `data.ignore=["1"]`, Options{Ignore: []string{"1"}}, []float64{1, 3}, []float64{2, 4}},
	} {
		t.Run(c.text, func(t *testing.T) {
			_, err := Load(t.Context(), piped(c.text), Options{})
			wantRefusal(t, err, c.want)
			wantData(t, mustLoad(t, piped(c.text), c.opts), c.x, c.y)
		})
	}
}

func TestFaultyTables(t *testing.T) {
	for _, c := range []struct {
		text, want string
		opts       Options
	}{
		{text: "", want: "no rows"},
		{text: "x,y\n", want: "no rows"},
		{text: "x,y\n1,12\nNA,14\n3,16\n", want: `:3: column 1 ("x"): "NA" is a missing`},
		{text: "x,y\n1,12\n2,\n3,16\n", want: `:3: column 2 ("y"): the value is missing`},
		{text: "x,y\n1,12\n1e999,14\n", want: ":3: column 1"},
		{text: "x,y\n1,12\n2,inf\n", want: ":3: column 2"},
		{text: "y\n1\n\"\"\n2\n", want: ":3: column 1"},
		{text: "x,y\n1,12\n#N/A,14\n", want: ":3: column 1"},
		{text: "x,y\nabc,12\n2,14\n3,16\n", want: ":2: column 1"},
		{text: "1O,12\n2,14\n3,16\n", want: ":1: cannot tell"},
		{text: "5\n2,1.4\n3,1.6\n", want: ":1: the table has 2 columns"},
		{text: "x,y\n1,12\n1,200,14\n3,16\n", want: ":3: the table has 2 columns, and this row 3"},
		{text: "x,y\n1,5,12,5\n2,5,14,5\n", want: ":2: the table has 2 columns, and this row 4"},
		{text: "a,b,y\n1,2,3\n4,5\n6,7,8\n", want: ":3: the table has 3 columns, and this row 2"},
		{text: "x,y\n1,12\nx,y\n3,16\n", want: ":3: the header comes again"},
		{text: "x,y\ncm,kg\n1,12\n3,16\n", want: "units"},
		{text: "x,y,y\n1,2,2\n", want: `several columns named "y"`},
		{text: "a,b,\n1,2,3\n4,5,9\n", want: "no name"},
		{text: "x,y\n1,caf\xe9\n2,tea\n", want: "UTF-8"},
		{text: "\x01\x00\x02binary", want: "is not text (UTF-8, or UTF-16 with a byte order mark), nor npy"},
		{text: "x,y\n1,2\n", want: `no column "z"; its columns are "x", "y"`, opts: Options{Target: []string{"z"}}},
		{text: "x,y\n1,2\n", want: "given twice", opts: Options{Target: []string{"y"}, Ignore: []string{"2"}}},
		{text: "x,w,y\n1,-1,2\n", want: ":2: column 2", opts: Options{Weights: "w"}},
		{text: "x,w,y\n1,0,2\n", want: "every row has the weight 0", opts: Options{Weights: "w"}},
		{text: "x,y\n1,2\n", want: "data.normalize", opts: Options{Normalize: "columns"}},
	} {
		t.Run(c.text, func(t *testing.T) {
			_, err := Load(t.Context(), piped(c.text), c.opts)
			wantRefusal(t, err, c.want)
		})
	}
}

func TestColumnsAreChosen(t *testing.T) {
	table := mustLoad(t, piped("id,t2,on,w,t1,x,x\nk,1,TRUE,2,3,4,5\nl,6,False,0.5,7,8,9\n"),
		Options{Target: []string{"T1", "t2"}, Ignore: []string{"id"}, Weights: "4"})
	wantData(t, table, []float64{1, 4, 5, 0, 8, 9}, []float64{3, 1, 7, 6})
	wantEqual(t, "weights", table.Weights, []float64{2, 0.5})
	wantEqual(t, "names", table.Schema.FeatureNames(), []string{"on", "x", "x.1"})
	wantEqual(t, "targets", table.Schema.Targets, []string{"t1", "t2"})

	table = mustLoad(t, piped("1,2,5,4\n5,6,7,9\n"), Options{Target: []string{"2"}})
	wantEqual(t, "numbers for names", table.Schema.FeatureNames(), []string{"1", "3", "4"})
}

func TestWhatIsLeftOutIsReported(t *testing.T) {
	notes := strings.Join(mustLoad(t, piped("Trial 7\n,id,y,label\n0,1,5,1\n# 5,5,5,5\n1,2,3,0\n2,3,(1),1\n"), Options{}).Notes, "\n")
	for _, want := range []string{`"Trial 7"`, "column 1 holds row numbers", `"(1)" is text among numbers`, `"id" is a row id`, "start with # are skipped: 1", `"label" is a feature`} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes lack %q:\n%s", want, notes)
		}
	}
}

func TestLabelsThatLookLikeAHeader(t *testing.T) {
	table := mustLoad(t, piped("1,5,y\n3,4,n\n7,2,y\n"), Options{})
	wantEqual(t, "Y", mustEncode(t, table, loss.TwoClasses, Options{}).Y, []float64{1, -1, 1})
}

// Quoted line feeds, stray quotes, words and line numbers must all survive the cuts between chunks.
func TestChunksAndThreadsChangeNothing(t *testing.T) {
	const rows = 20_000
	var text strings.Builder
	text.WriteString("note,x,y\n")
	var x, y []float64
	for i := range rows {
		fmt.Fprintf(&text, "%s,%d.5,class%d\n", []string{"\"two\n1,1,\"\"lines\"\"\"", `5" pipe`, "plain", ""}[i%4], i, i*3/rows)
		x, y = append(x, float64(i)+0.5), append(y, float64(i*3/rows))
	}
	for _, threads := range []int{1, 3} {
		src := piped(text.String())
		src.Threads = threads
		table := mustLoad(t, src, Options{Ignore: []string{"note"}})
		wantEqual(t, "X", entries(t, table), x)
		for i, class := range mustEncode(t, table, loss.Classes, Options{}).Class {
			if float64(class) != y[i] {
				t.Fatalf("row %d has class %d", i, class)
			}
		}
		src.Stdin = strings.NewReader(text.String() + "a,?,b\n" + strings.Repeat("a,!,b\n", rows))
		_, err := Load(t.Context(), src, Options{Ignore: []string{"note"}})
		wantRefusal(t, err, fmt.Sprintf(`:%d: column 2 ("x"): "!" is not a number (one of %d`, 3+rows+rows/4, rows))
	}
}

func TestPredictionFileHasTheTrainingNames(t *testing.T) {
	read := func(train, test string) (*Table, error) {
		schema := mustLoad(t, piped(train), Options{Header: new(true)}).Schema
		return Load(t.Context(), Source{Path: write(t, "test.csv", test), Schema: &schema}, Options{})
	}
	for name, c := range map[string]struct{ train, test string }{
		"wavelengths": {"400.1,402.3,409.9,fat\n1,2,3,4\n", "409.9,400.1,402.3\n7,5,6\n"},
		"capitals":    {"größe,τιμές,c,y\n1,2,3,4\n", "GRÖSSE,ΤΙΜΈΣ,C\n5,6,7\n"},
	} {
		table, err := read(c.train, c.test)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		wantEqual(t, name, entries(t, table), []float64{5, 6, 7})
	}
	_, err := read("0,1,y\n1,2,3\n", "0,1\n5,3\n")
	wantRefusal(t, err, "data.header")
	_, err = read("0,1,2,y\n1,2,3,4\n", "2,0,1\n1,1,0\n")
	wantRefusal(t, err, "data.header")
}
