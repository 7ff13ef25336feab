package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func agree(t *testing.T, text string) {
	t.Helper()
	want, err := strconv.ParseFloat(text, 64)
	sound := err == nil && strings.Trim(text, "0123456789+-.eE") == "" && !strings.ContainsAny(text, "_xX")
	got, ok := Parse([]byte(text), '.')
	if ok != sound || ok && math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q: got %v, %v; strconv gives %v, %v", text, got, ok, want, err)
	}
	if comma, _ := Parse([]byte(strings.ReplaceAll(text, ".", ",")), ','); ok && comma != got {
		t.Fatalf("%q: got %v with a decimal comma", text, comma)
	}
}

var edges = []string{
	"", "-", ".", "+.5", "5.", "-0", "1e", "1e+", "1e5", "1E-5", "0e999999999999", "1e400", "1e-400", "4.9e-324", "nan", "inf", "0x10", "1_0",
	"9007199254740993", "9007199254740992.5", "18446744073709551616", "9999999999999999999", "0.00000000000000000000000000001", "1.7976931348623157e308",
}

func TestAgreesWithStrconv(t *testing.T) {
	for _, text := range edges {
		agree(t, text)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		v := rng.NormFloat64() * math.Pow(10, float64(rng.IntN(50)-25))
		agree(t, strconv.FormatFloat(v, "efg"[rng.IntN(3)], rng.IntN(23)-1, 64))
	}
}

// Numbers at or beside the midpoint of two floats are those that a careless rounding gets wrong.
func TestRoundsMidpoints(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		v := math.Ldexp(1+rng.Float64(), rng.IntN(90)-27)
		mid := new(big.Float).SetPrec(60).Add(big.NewFloat(v), big.NewFloat((math.Nextafter(v, 2*v)-v)/2))
		agree(t, mid.Text('e', 18))
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range edges {
		f.Add(text)
	}
	f.Fuzz(agree)
}
