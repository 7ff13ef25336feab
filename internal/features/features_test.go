package features

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func testNames() (*Names, []Span) {
	names := []string{"age", "body mass", "site=a", "site=b", "7"}
	columns := []string{"age", "body mass", "site", "site", "7"}
	return NewNames(names, columns), Columns(names, columns)
}

func write(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "f.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func factors(t *testing.T, text string) ([]float64, error) {
	names, _ := testNames()
	return Numbers(write(t, text), "factor", names, 1, func(float64) error { return nil })
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := []float64{0.5, 1, math.Inf(1), math.Inf(1), 1}
	for _, text := range []string{
		"feature,factor\nage,0.5\nsite,inf\n",
		"age,0.5\nsite,Inf",
		"\ufeffFeature;Factor\r\nage;0,5\r\n;\r\nsite;inf\r\n",
		"My factors\n\nvariable\tpenalty\nage\t0.5\nsite\tinf\n",
		"# a comment\nage   0.5\n\"body mass\" 1\nsite  inf\n",
		"factor,feature,why\n0.5,age,known\ninf,site,\n",
		",0\nage,0.5\nsite,inf\n", // a pandas Series
		",feature,factor\n0,age,0.5\n7,site,inf\n",
		"\"\",\"x\"\n\"age\",0.5\n\"site\",Inf\n",                         // R's write.csv of a named vector
		"\"feature\" \"factor\"\n\"1\" \"age\" 0.5\n\"2\" \"site\" Inf\n", // and write.table
		"site=a,inf\nsite=b,inf\nsite,3\nage,0.5\nage,0.5\n",
	} {
		if got, err := factors(t, text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestBadFilesNameTheirFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "names no feature",
		"agee,2\nsite,1\n":          `:1: no feature or categorical column is named "agee"`,
		"feature,factor\nAge,2\n":   `did you mean "age"`,
		"age\nsite,1\n":             ":1: age has",
		"feature,factor\nage,0,5\n": ":2: the line has 3 cells",
		"age\t1,500\n":              "fraction or thousands",
		"age,1\nage,2\n":            "listed twice",
		"feature,factor\n":          "names no feature",
		"body mass 2\nage 1\n":      ":1: the line has 3 cells",
		"age,NA\n":                  "not a number",
		"0.5\n2\n":                  "names no feature",
	} {
		if _, err := factors(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestGroups(t *testing.T) {
	names, columns := testNames()
	for text, want := range map[string][][]int{
		"feature,group\n7,1\nage,1.0\n":       {{0, 4}, {1}, {2, 3}},
		"site,x\nage,x\nage,y\nbody mass,y\n": {{0, 2, 3}, {0, 1}, {4}},
		"site=a,age\nage,age\n":               {{0, 2}, {1}, {3}, {4}},
	} {
		got, err := Groups(write(t, text), func() *Names { return names }, columns)
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	if _, err := Groups(write(t, "age,Blood\nsite,blood\n"), func() *Names { return names }, columns); err == nil {
		t.Error("two spellings made two groups")
	}
}

func TestLists(t *testing.T) {
	names := NewNames([]string{"age", "site=a", "site=b"}, []string{"age", "site", "site"})
	for list, want := range map[string][]float64{
		"[2,3]": {2, 3, 3}, "[2,3,4]": {2, 3, 4}, "[site=b=5,site=4]": {1, 4, 5}, `["age=-1"]`: {-1, 1, 1},
		"[2]": nil, "[2,x]": nil, "[size=2]": nil,
	} {
		got, err := Numbers(list, "factor", names, 1, func(float64) error { return nil })
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s gives %v and %v, want %v", list, got, err, want)
		}
	}
}
