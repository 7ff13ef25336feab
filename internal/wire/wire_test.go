package wire

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func bindNaN(Piece) spec.Call {
	return func(_ int, _ []int32, _, out [][]float64) { out[0][0] = math.NaN() }
}

func specOf(t testing.TB, rowLoss loss.Loss, penalties ...prox.Penalty) problem.Spec {
	p := problem.Problem{Loss: rowLoss}
	for _, penalty := range penalties {
		p.Blocks = append(p.Blocks, problem.Block{H1: penalty.Function, A2: penalty.Operator})
	}
	s, err := p.Spec()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// recorder is a direct line that keeps the last request and reply.
type recorder struct {
	Line
	request, reply []uint64
}

func (r *recorder) Send(message []uint64) error {
	r.request = slices.Clone(message)
	return r.Line.Send(message)
}

func (r *recorder) Receive() (_ []uint64, err error) {
	r.reply, err = r.Line.Receive()
	return r.reply, err
}

func connect(define func(Input) (problem.Spec, error)) (*Client, *recorder) {
	line := &recorder{Line: Direct(Objective{Define: define}, nil)}
	return NewClient(line, bindNaN), line
}

func TestOperatorTravelsOnceEvenAfterAFailedBatch(t *testing.T) {
	var want problem.Spec
	scaleBy := func(a float64) {
		want = specOf(t, loss.Huber(2), prox.L1(1).Of(linop.Scaled(a, linop.Diagonal(slices.Repeat([]float64{2}, 1000)))))
	}
	scaleBy(1)
	client, line := connect(func(in Input) (problem.Spec, error) {
		if len(in.Params) > 0 {
			return problem.Spec{}, errors.New("no")
		}
		return want, nil
	})
	if _, err := client.Define(0, Shape{}, []map[string]Value{{}, {"fail": {}}}); !errors.Is(err, Refusal("no")) {
		t.Fatal(err)
	}
	var sizes []int
	for a := range 2 {
		scaleBy(float64(a + 2))
		got, err := client.Define(0, Shape{}, []map[string]Value{{}, {}})
		if err != nil || !reflect.DeepEqual(got, []problem.Spec{want, want}) {
			t.Fatal(err, got)
		}
		sizes = append(sizes, len(line.reply))
	}
	if sizes[0] < 1000 || sizes[0] > 1200 || sizes[1] > 200 {
		t.Errorf("the replies have %v words", sizes)
	}
}

func TestCallKeepsNilEmptyAndAliasedArrays(t *testing.T) {
	atom := spec.Atom{Name: "custom", Text: []string{"f"}, Call: func(method int, ints []int32, in, out [][]float64) {
		if method != 3 || !slices.Equal(ints, []int32{-1, 2, 3}) || in[0] != nil || in[1] == nil || out[0] != nil || cap(out[1]) != 2 {
			panic("the arguments changed on the way")
		}
		out[1][0], out[1][1] = in[2][1], in[2][0]
	}}
	client, _ := connect(func(Input) (problem.Spec, error) { return problem.Spec{H2: atom}, nil })
	if _, err := client.Define(0, Shape{}, []map[string]Value{{}}); err != nil {
		t.Fatal(err)
	}
	// Infinities of both signs sum to NaN, but are none.
	x := []float64{math.Inf(1), math.Inf(-1)}
	if err := client.Call(1, 3, []int32{-1, 2, 3}, [][]float64{nil, {}, x}, [][]float64{nil, x}); err != nil || x[0] > x[1] {
		t.Error(err, x)
	}
	if err := client.Call(2, 3, nil, nil, nil); err == nil {
		t.Error("a call to a piece that does not exist succeeded")
	}
}

func TestDescriptionRoundTripsAndNoPrefixDecodes(t *testing.T) {
	want := Description{Name: "n", Doc: "‖w‖₁", Params: []Param{
		{Name: "a", Default: Value{Kind: File, Text: "chain"}, Required: true, Choices: []string{"", "12345678"}},
		{Name: "b", Doc: "d", Default: Value{Number: 0.1}, Follows: "a", Min: math.Inf(-1), Max: 3, Strict: true},
	}}
	var e encoder
	putDescription(&e, want)
	for n := range len(e.words) + 1 {
		d := decoder{words: e.words[:n]}
		got := getDescription(&d)
		if whole := n == len(e.words); whole != (d.finish() == nil) || whole && !reflect.DeepEqual(got, want) {
			t.Errorf("%d of %d words gave %+v, %v", n, len(e.words), got, d.finish())
		}
	}
}

func TestAtomThatDoublesAtEachLevelIsRefused(t *testing.T) {
	reply := []uint64{replyDone}
	for number := range uint64(60) {
		// No name, text, floats or integers; two parts; no callback.
		reply = append(reply, 1, 0, 0, 0, 0, 2, number, number, 0)
	}
	client := NewClient(&cannedLine{reply: append(reply, 0, 60, 0, 0, 0, 0)}, bindNaN)
	if _, err := client.Define(0, Shape{}, []map[string]Value{{}}); !errors.Is(err, errMalformed) {
		t.Error(err)
	}
}

func TestOversizedMessageIsRefusedWithItsSize(t *testing.T) {
	if err := checkSize(3 << 27); err == nil || err.Error() != "a message may have at most 2 GiB, and this one has 3.0 GiB" {
		t.Error(err)
	}
}
