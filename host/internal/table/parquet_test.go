package table

import "testing"

func TestParquetFromPandas(t *testing.T) {
	content := fixture(t, "study.parquet")
	_, err := Load(t.Context(), piped(content), Options{})
	wantRefusal(t, err, `row 2, column 2 ("age"): the value is missing`, `1 in "site"`, "data.missing")

	table := mustLoad(t, piped(content), Options{Missing: MissingMean})
	wantEqual(t, "names", table.Schema.Names, []string{"age", "site=NA", "site=south", "site=(missing)", "stage=1", "stage=2", "smokes"})
	wantData(t, table, []float64{
		50, 0, 1, 0, 0, 1, 1,
		30, 1, 0, 0, 1, 0, 0,
		20, 0, 0, 1, 0, 1, 0,
		20, 0, 1, 0, 1, 0, 1,
	}, []float64{1.5, 2, -1, 0})

	src := piped("smokes,stage,site,age\nTRUE,2.0,NA,\n")
	src.Schema = &table.Schema
	wantEqual(t, "a row of text", entries(t, mustLoad(t, src, Options{})), []float64{30, 1, 0, 0, 0, 1, 1})
}

func TestParquetTypes(t *testing.T) {
	content := fixture(t, "types.parquet")
	_, err := Load(t.Context(), piped(content), Options{})
	wantRefusal(t, err, `"tags" holds a list`, `data.ignore=["tags"]`)
	_, err = Load(t.Context(), piped(content), Options{Ignore: []string{"tags"}})
	wantRefusal(t, err, `"2024-02-29"`, `"2023-11-14 22:13:20.5"`, `data.ignore=["tags","day","at"]`)

	src := piped(content)
	src.Split = "day"
	table := mustLoad(t, src, Options{Ignore: []string{"tags", "at"}})
	wantData(t, table, []float64{-3, 4e9, 0.5, -12.34, 4, 1, -2, 0.1}, []float64{1, 0})
	wantEqual(t, "days", table.Split().Labels, []string{"1969-12-31", "2024-02-29"})
}

func TestParquetHalvesAndNulls(t *testing.T) {
	content := fixture(t, "rare.parquet")
	_, err := Load(t.Context(), piped(content), Options{})
	wantRefusal(t, err, `"none"`, "has no value in any row")
	wantData(t, mustLoad(t, piped(content), Options{Ignore: []string{"none"}}), []float64{0.5, -3}, []float64{1, 2})
}

func TestDamagedParquet(t *testing.T) {
	content := fixture(t, "study.parquet")
	_, err := Load(t.Context(), piped(content[:len(content)-5]), Options{})
	wantRefusal(t, err, "cut short")
	for at := 4; at < len(content); at += 23 {
		survive(t, content[:at]+"\x7f"+content[at+1:], Options{Missing: MissingMean})
	}
	wantData(t, mustLoad(t, piped("PAR1,y\n1,2\n"), Options{}), []float64{1}, []float64{2})
}
