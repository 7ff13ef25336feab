package python

import (
	"encoding/json"
	"io"
	"maps"
	"math"
	"strings"
	"testing"
	"time"
)

// These test the server with no Python. python/tests has the package's own.

type object = map[string]any

// client stands for Python.
type client struct {
	*line
	t     *testing.T
	ended chan error
}

type reply struct {
	failure
	Print   *string
	Call    *int
	Args    []*array
	Summary struct{ Status string }
	Model   *savedModel
	Values  *array
}

func start(t *testing.T) (c *client, requests, replies io.Closer) {
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	c = &client{line: &line{in: fromServer, out: toServer}, t: t, ended: make(chan error, 1)}
	go func() { c.ended <- Serve(in, out, "") }()
	t.Cleanup(func() { _, _ = toServer.Close(), fromServer.Close() })
	return c, toServer, fromServer
}

// ask gives the next message that is more than a pulse.
func (c *client) ask(message any, arrays attachments) (r reply, p *payload) {
	c.t.Helper()
	err := c.send(message, arrays)
	for r.Print = new(string); err == nil && r.Print != nil; {
		var raw json.RawMessage
		if p, err = c.receive(&raw); err == nil {
			r = reply{}
			err = json.Unmarshal(raw, &r)
		}
	}
	if err != nil {
		c.t.Fatal(err)
	}
	return r, p
}

func atom(name string, args ...any) object { return object{"atom": name, "args": args} }

// lasso has orthogonal columns, so that at mu = 0.25 its weights are 1.8 and 0, and its intercept 10.5.
func lasso(penalty object) (request object, arrays attachments) {
	x, y := attach(&arrays, []float64{1, 1, 2, -1, 3, -1, 4, 1}, 4, 2), attach(&arrays, []float64{12, 14, 16, 18}, 4)
	return object{"do": "solve", "data": object{"dense": x, "y": y}, "problem": object{"terms": []any{atom("loss.Squared"), penalty}}}, arrays
}

func checkNear(t *testing.T, got []float64, want ...float64) {
	t.Helper()
	for i := range want {
		if len(got) != len(want) || !(math.Abs(got[i]-want[i]) < 1e-2) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestSolveThenPredict(t *testing.T) {
	c, requests, _ := start(t)
	solved, p := c.ask(lasso(atom("prox.L1", object{"value": "0.25"})))
	weights := view[float64](p, solved.Model.Weights)
	checkNear(t, weights, 1.8, 0)

	var arrays attachments
	model := savedModel{Header: solved.Model.Header, Weights: attach(&arrays, weights, 2, 1)}
	predicted, p := c.ask(object{"do": "predict", "model": model, "data": object{"dense": attach(&arrays, []float64{10, 7}, 1, 2)}}, arrays)
	checkNear(t, view[float64](p, predicted.Values), 28.5)

	if _ = requests.Close(); <-c.ended != nil {
		t.Error("the end of the requests is no error")
	}
}

func TestACallbackIsAskedOverTheLine(t *testing.T) {
	c, _, _ := start(t)
	r, p := c.ask(lasso(atom("prox.Custom", object{"function": 0, "name": "at most 1"}, nil, nil, nil, true)))
	for r.Call != nil {
		var arrays attachments
		v := view[float64](p, r.Args[0])
		returned := []*array{attach(&arrays, []float64{min(v[0], 1), min(v[1], 1)}, 2)}
		p.release()
		r, p = c.ask(returned, arrays)
	}
	if r.Summary.Status != "converged" {
		t.Fatalf("%+v", r)
	}
	checkNear(t, view[float64](p, r.Model.Weights), 1, 0)
}

func TestBadRequestsAreAnswered(t *testing.T) {
	c, _, _ := start(t)
	for want, change := range map[string]object{
		"does not know the request":   {"do": "dance"},
		"has no atom prox.L0":         {"problem": object{"terms": []any{atom("loss.Squared"), atom("prox.L0")}}},
		"solver.tol must be":          {"settings": object{"solver.tol": "small"}},
		"malformed array":             {"data": object{"y": array{Type: "float64", Shape: []int{1 << 40, 1 << 40}}}},
		"X has 4 rows, and y has 8":   {"data": object{"dense": array{"float64", []int{4, 2}, 0}, "y": array{"float64", []int{8}, 0}}},
		"the model cannot be read":    {"model": object{"header": object{}}},
		"must be a linop.Operator":    {"problem": object{"terms": []any{atom("of", atom("prox.PSD"), atom("prox.PSD"))}}},
		"argument 1 of linop.Chain: ": {"problem": object{"terms": []any{atom("of", atom("prox.PSD"), atom("linop.Chain", "two"))}}},
	} {
		request, arrays := lasso(atom("prox.NonNegative"))
		maps.Copy(request, change)
		if r, _ := c.ask(request, arrays); !strings.Contains(r.Error, want) {
			t.Errorf("got the error %q, want %q", r.Error, want)
		}
	}
}

func TestServeEndsDuringASolveOnceNobodyListens(t *testing.T) {
	c, _, replies := start(t)
	// Nobody answers the callback, so only the pulse can find the line broken.
	if r, _ := c.ask(lasso(atom("prox.Custom", object{"function": 0}, nil, nil, nil, true))); r.Call == nil {
		t.Fatalf("%+v", r)
	}
	_ = replies.Close()
	select {
	case err := <-c.ended:
		if err == nil {
			t.Error("a broken line is an error")
		}
	case <-time.After(time.Minute):
		t.Error("it is still serving")
	}
}
