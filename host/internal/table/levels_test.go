package table

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

const study = "id,age,sex,site,y\n1,50,M,south,1\n2,NA,F,north east,2\n3,20,F,,3\n4,20,M,South,4\n5,7,F,south,\n"

var (
	studyNames = []string{"age", "sex=F", "sex=M", "site=north east", "site=South", "site=(missing)"}
	studyX     = []float64{50, 0, 1, 0, 1, 0, 30, 1, 0, 1, 0, 0, 20, 1, 0, 0, 0, 1, 20, 0, 1, 0, 1, 0}
	studyY     = []float64{1, 2, 3, 4}
	withMeans  = Options{Missing: MissingMean}
)

func wantNotes(tb testing.TB, table *Table, want ...string) {
	tb.Helper()
	for _, part := range want {
		if notes := strings.Join(table.Notes, "\n"); !strings.Contains(notes, part) {
			tb.Errorf("the notes lack %q:\n%s", part, notes)
		}
	}
}

func TestLevelsAndGaps(t *testing.T) {
	table := mustLoad(t, piped(study), withMeans)
	wantData(t, table, studyX, studyY)
	wantEqual(t, "names", table.Schema.Names, studyNames)
	wantEqual(t, "sources", table.Schema.SourceNames(), []string{"age", "sex", "sex", "site", "site", "site"})
	wantNotes(t, table, `"id" is a row id`, `1 of the 5 rows have missing values, and are dropped (1 in "y")`, `"South", "south"`)

	table = mustLoad(t, piped(study), Options{Missing: MissingDrop})
	wantEqual(t, "names of the complete rows", table.Schema.Names, []string{"age", "sex=M", "site=South"})
	wantData(t, table, []float64{50, 1, 1, 20, 1, 1}, []float64{1, 4})
	wantEqual(t, "rows of the file", []int{table.FileRow(0), table.FileRow(1)}, []int{0, 3})

	_, err := Load(t.Context(), piped(study), Options{})
	wantRefusal(t, err, `:3: column 2 ("age"): "NA" is a missing value (in all, 1 in "age", 1 in "site", 1 in "y")`, "data.missing=drop", "data.missing=mean")
}

func TestResavedStudies(t *testing.T) {
	for name, pairs := range map[string][]string{
		"semicolons":       {",", ";"},
		"tabs and CRLF":    {",", "\t", "\n", "\r\n"},
		"a title":          {"id,", "Trial 7,,,,\n,,,,\nid,"},
		"empty rows":       {"\n", "\n,,,,\n"},
		"dashes and dots":  {"NA", "-", ",,", ",.,"},
		"write.table":      {"north east", `"north east"`, ",,", " NA ", ",\n", " NA\n", ",", " "},
		"decimal commas":   {",50,", ";50,0;", ",", ";"},
		"pandas' floats":   {",50,", ",50.0,", "NA", ""},
		"an id named by R": {"id,", `"X",`},
	} {
		t.Run(name, func(t *testing.T) {
			wantData(t, mustLoad(t, piped(strings.NewReplacer(pairs...).Replace(study)), withMeans), studyX, studyY)
		})
	}
	_, rows, _ := strings.Cut(study, "\n")
	table := mustLoad(t, piped(rows), Options{Missing: MissingMean, Ignore: []string{"1"}})
	wantData(t, table, studyX, studyY)
	wantEqual(t, "names without a header", table.Schema.FeatureNames()[:3], []string{"2", "3=F", "3=M"})
}

func TestTablesOfWordsAlone(t *testing.T) {
	const rows = "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n"
	for _, text := range []string{rows, "colour,size,eaten\n" + rows, "Fruit,,\ncolour,size,eaten\n" + rows} {
		wantEqual(t, text, entries(t, mustLoad(t, piped(text), Options{})), []float64{0, 1, 1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0, 0, 1})
	}
	fromR := mustLoad(t, piped(`"","colour","eaten"`+"\n"+`"1","red","yes"`+"\n"+`"2","blue","no"`+"\n"+`"3","red","no"`+"\n"), Options{})
	wantEqual(t, "names from R", fromR.Schema.Names, []string{"colour=blue", "colour=red"})
	_, err := Load(t.Context(), piped("colour,big,eaten\n"+rows), Options{})
	wantRefusal(t, err, "data.header")
}

func oneColumn(cells ...string) Source {
	text := "x,c,y\n"
	for i, cell := range cells {
		text += fmt.Sprintf("%d.5,%s,%d\n", i, cell, i%3)
	}
	return piped(text)
}

func TestWhichColumnsAreLevels(t *testing.T) {
	for cells, want := range map[string]string{
		"<25|25-29|>35|<25":       "c=25-29 c=<25 c=>35",
		"+|-|-|+":                 "c=+ c=-",
		"Na|K|K|Na":               "c=K c=Na",
		"Aa|aa|aa|Aa":             "c=Aa c=aa",
		"36 months|60 months":     "c=36 months c=60 months",
		"may|june|may|june":       "c=june c=may",
		"marker 1|marker 2":       "c=marker 1 c=marker 2",
		"c|d|c|d":                 "c=c c=d",
		"TRUE|FALSE|TRUE|TRUE":    "c",
		"T1|T2|T3|T1|T2":          "c=T1 c=T2 c=T3",
		"1st|2nd|3rd|1st|2nd|3rd": "c=1st c=2nd c=3rd",
	} {
		if got := mustLoad(t, oneColumn(strings.Split(cells, "|")...), Options{}).Schema.Names[1:]; strings.Join(got, " ") != want {
			t.Errorf("%s gave %q", cells, got)
		}
	}
	codes := mustLoad(t, oneColumn("0", "10", "2.0", "2", "007", "12345678901234567891", "12345678901234567892", "x"), Options{Categorical: []string{"C"}})
	wantEqual(t, "codes", codes.Schema.Categorical[0].Levels, []string{"0", "2", "007", "10", "12345678901234567891", "12345678901234567892", "x"})
}

func TestColumnsThatAreNotLevels(t *testing.T) {
	const asLevels = `data.categorical=["c"]`
	for cells, want := range map[string][2]string{
		"1.5|2.5|3..5|4":                       {`:4: column 2 ("c"): "3..5" is not a number`, ""},
		"1|2|Inf|4":                            {`"Inf" is infinite`, ""},
		"0|1|3+|2|3+|1":                        {`"3+" is not a number (one of 2 such cells)`, asLevels},
		"a|b|a|7|b":                            {"a number in 1 rows", asLevels},
		"2024-01-31|2024-02-01|2024-01-31":     {"dates or times", asLevels},
		"31.01.2024|1.2.2024|1.2.2024":         {"dates or times", asLevels},
		"3 Jan 2024|Feb 2 2024|3 Jan 2024":     {"dates or times", asLevels},
		"5%|7.5%|5%":                           {"numbers as text", asLevels},
		"$5|$7|$5":                             {"numbers as text", asLevels},
		"70 kg|81 kg|64 kg|70 kg":              {"numbers as text", asLevels},
		"Ann|Bob|Cyd|Dee|Eve":                  {"5 different texts in 5 rows", ""},
		"NA|NA|NA":                             {"no value in any row", ""},
		"caf\xe9|tea|tea":                      {"data.encoding", ""},
		strings.Repeat("NA|", 200) + "1|x|2.5": {`"x" is not a number`, ""},
	} {
		_, err := Load(t.Context(), oneColumn(strings.Split(cells, "|")...), withMeans)
		if wantRefusal(t, err, want[0]); strings.Contains(err.Error(), asLevels) != (want[1] != "") {
			t.Errorf("%.40s: the wrong advice in %q", cells, err)
		}
	}
}

func TestEveryFaultIsListed(t *testing.T) {
	const text = "name,day,dose,age,y\nAnn,2024-01-01,1,50,1\nBob,2024-01-02,1O,NA,2\nCyd,2024-01-03,2\nDee,2024-01-04,3,40,\nEve,2024-01-05,2,30,7\n"
	_, err := Load(t.Context(), piped(text), Options{})
	wantRefusal(t, err, "5 faults", ":4: the table has 5 columns", "different texts", "dates", `:3: column 3 ("dose"): "1O"`, `1 in "age", 1 in "y"`, `data.ignore=["name","day","dose"]`)
}

func TestIDs(t *testing.T) {
	for header, want := range map[string]map[string]bool{
		"PassengerId": {"1 2 3 4": true, "17 4 9 30": true, "1 1 2 2": false, "P1 P2 P3 P4": true, "0.5 1 2 3": false},
		"X":           {"1 2 3 4": true, "2 4 6 8": false},
		"lipid":       {"17 4 9 30": false},
		"x":           {"1 2 3 4": false},
		"t":           {"0 1 2 3": false},
	} {
		for cells, leftOut := range want {
			text := header + ",a,y\n" + strings.ReplaceAll(cells, " ", ",5,2\n") + ",6,3\n"
			if table := mustLoad(t, piped(text), Options{}); (table.Schema.Features == 1) != leftOut {
				t.Errorf("%s with %s gave %q", header, cells, table.Schema.Names)
			} else if leftOut {
				wantEqual(t, "X", entries(t, table), []float64{5, 5, 5, 6})
			}
		}
	}
	sparse := mustLoad(t, piped("a,id,b,c,d,e,f,g,h,y\n5,0,0,0,0,0,0,0,0,1\n0,1,0,0,0,0,0,0,7,2\n0,2,0,0,0,0,0,0,0,4\n"), Options{})
	wantEqual(t, "sparse", sparse.X.(*kernel.CSR).Index, []int32{0, 7})
	wantEqual(t, "kept", mustLoad(t, piped(study), Options{Missing: MissingMean, KeepIDs: true}).Schema.Names[:2], []string{"id", "age"})
	wantEqual(t, "the only feature", mustLoad(t, piped("id,y\n1,5\n2,3\n3,9\n"), Options{}).Schema.Names, []string{"id"})
}

func toPredict(t *testing.T, train Options, text string, opts Options) (*Table, error) {
	src := piped(text)
	src.Schema, src.Predicting = &mustEncode(t, mustLoad(t, piped(study), train), loss.Numbers, Options{}).Schema, true
	return Load(t.Context(), src, opts)
}

func TestEveryRowOfAFileToPredictFromIsKept(t *testing.T) {
	const rows = "site,sex,age,y\nSOUTH,F,1,5\nwest,M,,6\n,,,\nsouth,M,2,NA\n"
	table, err := toPredict(t, withMeans, rows, Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "X", entries(t, table), []float64{1, 1, 0, 0, 1, 0, 30, 0, 1, 0, 0, 0, 30, 0, 0, 0, 0, 1, 2, 0, 1, 0, 1, 0})
	wantEqual(t, "weights", table.Weights, []float64{1, 1, 0, 0})
	wantNotes(t, table, `"site" has levels that the training data lacked, which add nothing to a prediction: "west"`)

	if table, err = toPredict(t, Options{Missing: MissingDrop}, rows, Options{}); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "unpredicted", table.Unpredicted, []int32{1, 2})
	wantEqual(t, "weights", table.Weights, []float64{1, 0, 0, 0})

	_, err = toPredict(t, Options{Missing: MissingDrop}, rows, withMeans)
	wantRefusal(t, err, "train with data.missing=mean")
	_, err = toPredict(t, withMeans, "site,sex,age\nsouth,F,3\nsouth,F,old\n", Options{})
	wantRefusal(t, err, `"old" is not a number, and the training data had numbers there`)
}

func TestGapsBesideTheMatrix(t *testing.T) {
	src := piped("1,2\n3,\n5,7\n8,9\n")
	src.Labels = write(t, "y.csv", "y\n1\n2\nNA\n4\n")
	wantData(t, mustLoad(t, src, Options{Missing: MissingDrop}), []float64{1, 2, 8, 9}, []float64{1, 4})

	nan := Source{Path: filepath.Join("testdata", "nan.npy"), Labels: filepath.Join("testdata", "y.npy")}
	wantData(t, mustLoad(t, nan, withMeans), []float64{1, 0, 2, 0, 0, -3, 4, 2, 0, 0, 6, 0}, smallY)

	signal := mustLoad(t, piped("y\n1\nNA\n3\n"), Options{Missing: MissingDrop})
	wantEqual(t, "a signal keeps its rows", signal.Weights, []float64{1, 0, 1})

	weighted := mustLoad(t, piped("a,c,w,y\n1,u,3,1\n5,v,1,2\nNA,u,1,3\n99,absent,0,4\n7,u,,5\n"), Options{Missing: MissingMean, Weights: "w"})
	wantEqual(t, "X", entries(t, weighted), []float64{1, 1, 0, 5, 0, 1, 2, 1, 0, 99, 0, 0})

	sparse := mustLoad(t, piped("1 1:2 9:1\n2 9:1\n3 1:7\n"), Options{Categorical: []string{"1"}})
	wantEqual(t, "LIBSVM names", sparse.Schema.FeatureNames()[:4], []string{"1=0", "1=2", "1=7", "2"})
	wantEqual(t, "the level 0", entries(t, sparse)[11:14], []float64{1, 0, 0})
}

// generatedStudy has a column of so many levels, and gaps in a column of numbers.
func generatedStudy(rows, levels int, keep func(i int) bool) string {
	text := []byte("a,b,c,y\n")
	for i := range rows {
		if a := fmt.Sprint(i*i%17 - 3); keep(i) {
			text = fmt.Appendf(text, "%s,%d,level %d,%d\n", map[bool]string{true: "NA", false: a}[i%5 == 1], i%4, i/2%levels, i%9)
		}
	}
	return string(text)
}

func everyRow(int) bool { return true }

func TestSomeRowsGetTheMeansOfAFileOfOnlyThose(t *testing.T) {
	var even []int32
	for i := range int32(100) {
		even = append(even, 2*i)
	}
	for _, levels := range []int{2, 30} {
		for _, normalize := range []string{NormalizeNone, NormalizeRows} {
			opts := Options{Missing: MissingMean, Normalize: normalize}
			all, want := mustLoad(t, piped(generatedStudy(200, levels, everyRow)), opts), mustLoad(t, piped(generatedStudy(200, levels, func(i int) bool { return i%2 == 0 })), opts)
			converted, err := Convert(t.Context(), piped(generatedStudy(200, levels, everyRow)), opts, Destination{Dir: filepath.Join(t.TempDir(), "folder")})
			if err != nil {
				t.Fatal(err)
			}
			if normalize == NormalizeRows && (all.NormalizeRows() != nil || want.NormalizeRows() != nil) {
				t.Fatal("the rows were not normalised")
			}
			wantClose(t, "converted", entries(t, converted), entries(t, all), 1e-15)
			for _, table := range []*Table{all, converted} {
				wantClose(t, "refilled", entries(t, table.FilledWith(table.MeansOf(even)).Subset(even)), entries(t, want), 1e-14)
			}
			converted.Close()
		}
	}
}

func TestLevelsDependOnNeitherThreadsNorRanks(t *testing.T) {
	text, opts := generatedStudy(30_000, 700, everyRow), Options{Missing: MissingDrop}
	src := piped(text)
	src.Threads = 1
	whole := mustLoad(t, src, opts)
	if _, sparse := whole.X.(*kernel.CSR); !sparse {
		t.Errorf("the indicators are in a %T", whole.X)
	}
	src = piped(text)
	src.Threads, src.Share = 4, Share{Rank: 1, Ranks: 3}
	if share := mustLoad(t, src, opts); share.Fingerprint() != whole.Subset(everyNth(whole.Rows, src.Share)).Fingerprint() {
		t.Error("a share differs from its rows of the whole")
	}
}

func TestLevelsAndGapsInMemory(t *testing.T) {
	nan := math.NaN()
	m := Memory{
		X:     mat.NewDense(5, 4, []float64{1, 50, 1, 0, 2, nan, 0, 1, 3, 20, 0, -1, 4, 20, 1, 0, 5, 7, 0, 0}),
		Names: []string{"id", "age", "sex", "site"}, Y: []float64{1, 2, 3, 4, nan},
		Levels: map[int][]string{2: {"F", "M"}, 3: {"South", "north east", "unused"}},
	}
	table, err := FromMemoryWith(m, nil, withMeans)
	if err != nil {
		t.Fatal(err)
	}
	wantData(t, table, studyX, studyY)
	wantEqual(t, "names", table.Schema.Names, studyNames)

	again, err := FromMemory(m, &table.Schema)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "to predict from", entries(t, again)[:len(studyX)], studyX)

	_, err = FromMemory(m, nil)
	wantRefusal(t, err, `row 2, column 2 ("age")`, "data.missing")
	m.Levels = map[int][]string{2: {"F"}}
	_, err = FromMemoryWith(m, nil, withMeans)
	wantRefusal(t, err, "not an index into its 1 Levels")
	_, err = FromMemory(m, &table.Schema)
	wantRefusal(t, err, "no Levels for column 3")
}

func TestScaleGap(t *testing.T) {
	text := "income,rare,constant,age,y\n"
	for i := range 400 {
		text += fmt.Sprintf("%d,%d,0.1,%d,1\n", 1000*(i%2*2+5), i%40/39, i%2*4+20)
	}
	least, most, ratio := mustLoad(t, piped(text), Options{}).ScaleGap()
	if least != "rare" || most != "income" || math.Abs(ratio-1000/math.Sqrt(39.0/40)) > 1e-9 {
		t.Errorf("%s has %g times the scale of %s", most, ratio, least)
	}
}
