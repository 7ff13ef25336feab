package wire

import (
	"errors"
	"testing"

	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func wordsOf(bytes []byte) []uint64 {
	words := make([]uint64, len(bytes)/8)
	copy(bytesOf(words), bytes)
	return words
}

// cannedLine answers everything with one reply.
type cannedLine struct {
	room
	reply []uint64
}

func (l *cannedLine) Send([]uint64) error        { return nil }
func (l *cannedLine) Receive() ([]uint64, error) { return l.reply, nil }

func seedProblems(f *testing.F) []problem.Spec {
	graph := linop.Graph(4, []linop.Edge{{From: 0, To: 1, Weight: 1}, {From: 1, To: 3, Weight: 2}})
	callback := prox.Custom(prox.Funcs{Constraint: true, Prox: func(_, _ []float64, _ int, _ float64) {}})
	sum := loss.CustomSum(loss.SumFuncs{Terms: 2, Rows: 4, Eval: func(_, _ []float64, _ []int) float64 { return 0 }})
	return []problem.Spec{
		specOf(f, loss.Logistic(), prox.L1(1).Of(graph), prox.Nuclear(1)),
		specOf(f, loss.Named("log(cosh(z-y))"), callback.Of(linop.Stack(linop.Grid(2, 2), linop.Diff(4, 2)))),
		specOf(f, loss.Huber(1), prox.GroupLasso(1, 4, [][]int{{0, 1}, {1, 2}}), prox.SortedL1(1, []float64{4, 3, 2, 1})),
		specOf(f, loss.Softmax(), prox.Equal([]float64{1}).Of(linop.Product(
			linop.Dense(1, 2, []float64{1, 2}), linop.Sparse(2, 4, []int{0, 1}, []int{3, 2}, []float64{1, 1})))),
		{Sum: sum.Spec(), H2: prox.WeightedL1(1, []float64{1, 0, 1, 1}).Spec(), Blocks: []problem.BlockSpec{{B: []float64{1, 2, 3, 4}}}},
	}
}

// FuzzReply gives the host any bytes as each kind of reply. It may refuse them, but not crash.
func FuzzReply(f *testing.F) {
	for _, seed := range seedProblems(f) {
		client, line := connect(func(Input) (problem.Spec, error) { return seed, nil })
		if _, err := client.Define(0, Shape{}, []map[string]Value{{}}); err != nil {
			f.Fatal(err)
		}
		f.Add(bytesOf(line.reply))
	}
	f.Add(bytesOf(encodeError(&Panic{Value: "v", Stack: "s"})))
	f.Add(bytesOf([]uint64{replyDone, 1 << 62}))
	f.Fuzz(func(t *testing.T, bytes []byte) {
		reply := wordsOf(bytes)
		getDescription(&decoder{words: reply})
		client := NewClient(&cannedLine{reply: reply}, bindNaN)
		if err := client.Call(1, 0, nil, nil, [][]float64{{0}}); err == nil && len(reply) != 8 {
			t.Errorf("a reply of %d words was taken for one of 8", len(reply))
		}
		specs, err := client.Define(0, Shape{}, []map[string]Value{{}})
		if err != nil {
			return
		}
		if p, err := specs[0].Build(t.Context(), 5, 4, nil); err == nil && p.Check(4, 1) == nil {
			if _, err := p.Spec(); err != nil {
				t.Errorf("a problem passed its check, but then gave %v", err)
			}
		}
	})
}

// FuzzRequest gives the child any bytes as a request. Its own decoding must not panic.
func FuzzRequest(f *testing.F) {
	seed := seedProblems(f)[1]
	seed.Blocks[0].H1.Call = func(int, []int32, [][]float64, [][]float64) {}
	objective := Objective{Define: func(Input) (problem.Spec, error) { return seed, nil }}
	client, line := connect(objective.Define)
	_, err := client.Define(1, Shape{Rows: 2}, []map[string]Value{{"mu": {Number: 1}}, {"loss": {Kind: String, Text: "x"}}})
	defining := line.request
	if err := errors.Join(err, client.Call(1, 1, []int32{1}, [][]float64{{1, 2}, nil}, [][]float64{{0}})); err != nil {
		f.Fatal(err)
	}
	f.Add(bytesOf(defining))
	f.Add(bytesOf(line.request))
	f.Fuzz(func(t *testing.T, bytes []byte) {
		s := newServer(objective, nil)
		s.handle(defining)
		_, err := openReply(s.handle(wordsOf(bytes)))
		if _, refused := errors.AsType[Refusal](err); err != nil && !refused {
			t.Error(err)
		}
	})
}
