package wire

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/internal/spec"
)

// ErrNaN is the error of a callback that answered finite arguments with NaN, and shows no overflow.
var ErrNaN = errors.New("returned NaN for finite arguments")

// Client is the host's end of the protocol. It is for one goroutine at a time.
type Client struct {
	line  Line
	atoms atomReader
}

// NewClient speaks over a line. bind makes the function that stands for a callback in the host.
func NewClient(line Line, bind func(Piece) spec.Call) *Client {
	return &Client{line: line, atoms: atomReader{bind: bind}}
}

// Direct gives a line to an objective in this process.
func Direct(objective Objective, source Source) Line {
	return &directLine{server: newServer(objective, source)}
}

// Define asks for one problem for each set of parameters.
func (c *Client) Define(dataset int, shape Shape, batch []map[string]Value) ([]problem.Spec, error) {
	return c.define(askDefine, dataset, shape, batch)
}

// Rehearse goes through a Define without the objective's code, so that the first real one finds
// the line and the codec warm.
func (c *Client) Rehearse() error {
	specs, err := c.define(askRehearsal, 0, Shape{}, []map[string]Value{{"": {}}})
	if err == nil {
		_, err = specs[0].Build(context.Background(), 2, 2, nil)
	}
	return err
}

func (c *Client) define(ask, dataset int, shape Shape, batch []map[string]Value) ([]problem.Spec, error) {
	e := encoder{words: make([]uint64, 0, 64)}
	for _, n := range [...]int{ask, dataset, shape.Rows, shape.Features, shape.Outputs, shape.Classes} {
		e.int(n)
	}
	putList(&e, batch, putParams)
	reply, err := exchange(c.line, e.words)
	if err != nil {
		return nil, err
	}
	d, err := openReply(reply)
	if err != nil {
		return nil, err
	}
	problems := make([]problem.Spec, len(batch))
	for i := range problems {
		problems[i] = c.atoms.getProblem(&d)
	}
	return problems, d.finish()
}

// Call runs a callback, and allocates nothing unless the line does. The request is a header, room
// for out, then in and ints. The reply is the same words up to the end of out.
func (c *Client) Call(piece, method int, ints []int32, in, out [][]float64) error {
	header := 6 + len(out) + len(in)
	replySize := header + Size(out)
	request, err := c.line.Reserve(replySize + Size(in) + wordsFor[int32](len(ints)))
	if err != nil {
		return err
	}
	words := append(request[:0], askCall, uint64(piece), uint64(method), uint64(len(ints)))
	appendSizes(appendSizes(words, out), in)
	rest := request[replySize:]
	for _, array := range in {
		rest = rest[copy(view[float64](rest, len(array)), array):]
	}
	copy(view[int32](rest, len(ints)), ints)

	reply, err := exchange(c.line, request)
	if err != nil {
		return err
	}
	if _, err := openReply(reply); err != nil {
		return err
	}
	if len(reply) != replySize {
		return errMalformed
	}
	results := view[float64](reply[header:], replySize-header)
	// Before anything is written, since out may be in. Beside an infinity, a NaN is the Inf - Inf or
	// 0·Inf of an overflow, which the solver answers with a shorter step.
	if hasNaN(results) && !slices.ContainsFunc(results, isInf) && !slices.ContainsFunc(in, hasNonFinite) {
		return ErrNaN
	}
	for _, array := range out {
		results = results[copy(array, results):]
	}
	return nil
}

// Size counts the numbers in a callback's arrays.
func Size(arrays [][]float64) int {
	total := 0
	for _, array := range arrays {
		total += len(array)
	}
	return total
}

func appendSizes(words []uint64, arrays [][]float64) []uint64 {
	words = append(words, uint64(len(arrays)))
	for _, array := range arrays {
		size := len(array)
		if array == nil {
			size = absent
		}
		words = append(words, uint64(size))
	}
	return words
}

// hasNaN looks at each value only if their sum, which is vectorised, gives cause.
func hasNaN(values []float64) bool { return math.IsNaN(floats.Sum(values)) && floats.HasNaN(values) }

func hasNonFinite(values []float64) bool {
	return slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x) || isInf(x) })
}

func isInf(x float64) bool { return math.IsInf(x, 0) }
