package checkpoint

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func sample() *Checkpoint {
	c := &Checkpoint{
		Config:   "solver:\n  tol: 0.1\n",
		Identity: Identity{Settings: map[string]string{"solver.tol": "0.1"}, Contents: map[string]string{"data.train": "0123"}},
		Trace:    []float64{0, 0, 0, 1, 0.5, 2, 0, math.Inf(1)},
		Ranks:    []map[string][]float64{{"shared": {1, 2}, "own": {3}, "empty": nil}, {"own": {4, 5}}},
	}
	c.Point.Weights, c.Point.Intercept = []float64{0.25, -1e-310}, []float64{11}
	return c
}

func encoded(t testing.TB, c *Checkpoint) []byte {
	var content bytes.Buffer
	if err := c.Write(&content); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

func TestVersion1StillLoads(t *testing.T) {
	got, err := Load("testdata/v1")
	if err != nil {
		t.Fatal(err)
	}
	if got.Path = ""; !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %+v", got)
	}
	if want := map[string][]float64{"shared": {1, 2}, "own": {4, 5}, "empty": nil}; !reflect.DeepEqual(got.State(1).Arrays, want) {
		t.Errorf("rank 1 has %v", got.State(1).Arrays)
	}
}

func TestEveryBitIsKept(t *testing.T) {
	c := sample()
	for _, bits := range []uint64{0x7ff0_0000_0000_0001, 0xfff8_0000_dead_beef, 0xfff0 << 48, 1 << 63, 1} {
		c.Trace = append(c.Trace, slices.Repeat([]float64{math.Float64frombits(bits)}, 5000)...)
	}
	got, err := decode(encoded(t, c))
	if err != nil || !slices.EqualFunc(got.Trace, c.Trace, func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }) {
		t.Errorf("the numbers changed; error %v", err)
	}
}

func TestAnyDamageIsRefused(t *testing.T) {
	content := encoded(t, sample())
	for i := range content {
		flipped := slices.Clone(content)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{flipped, content[:i]} {
			if _, err := decode(damaged); err == nil {
				t.Errorf("damage at byte %d went unseen", i)
			}
		}
	}
	if _, err := decode([]byte("admmhost checkpoint 3\nof another form")); err == nil || !strings.Contains(err.Error(), "version 3, which is newer") {
		t.Errorf("a newer format gave %v", err)
	}
}

// FuzzDecode signs its input, or nothing would get past the checksum.
func FuzzDecode(f *testing.F) {
	content, err := os.ReadFile("testdata/v1/checkpoint.admmhost")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(content[:len(content)-crc32.Size])
	f.Fuzz(func(t *testing.T, content []byte) {
		c, err := decode(binary.LittleEndian.AppendUint32(slices.Clip(content), crc32.ChecksumIEEE(content)))
		if err != nil {
			return
		}
		c.State(len(c.Ranks) - 1)
		if _, err := decode(encoded(t, c)); err != nil {
			t.Errorf("what was read cannot be read again: %v", err)
		}
	})
}
