package wire

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// The first word of a request.
const (
	askDefine = iota + 1
	askCall
	askRehearsal
	askColumns
	askValues
	askSourceColumns
	askChannels
	askScale
)

// The first word of a reply.
const (
	replyDone = iota + 101
	replyRefused
	replyPanicked
)

// Panic is a panic in an objective's code.
type Panic struct{ Value, Stack string }

func (p *Panic) Error() string { return p.Value }

// Refusal is an error that the other end gave as its answer. The line is still good.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func encodeError(err error) []uint64 {
	var e encoder
	if p, ok := errors.AsType[*Panic](err); ok {
		e.int(replyPanicked)
		e.text(p.Value)
		e.text(p.Stack)
	} else {
		e.int(replyRefused)
		e.text(err.Error())
	}
	return e.words
}

// openReply gives a decoder of the reply's body, or the error that the reply holds.
func openReply(reply []uint64) (decoder, error) {
	d := decoder{words: reply}
	switch d.int() {
	case replyDone:
		return d, nil
	case replyRefused:
		return d, Refusal(d.text())
	case replyPanicked:
		return d, &Panic{Value: d.text(), Stack: d.text()}
	}
	return d, errMalformed
}

// server is the objective's end of the protocol. It handles one request at a time, so an
// objective's code needs no locks.
type server struct {
	objective Objective
	source    Source
	atoms     atomWriter
	in, out   [][]float64
}

func newServer(objective Objective, source Source) *server {
	return &server{objective: objective, source: source, atoms: atomWriter{numbers: map[string]int{}}}
}

// handle gives the reply to a request, whose memory it may reuse.
func (s *server) handle(request []uint64) (reply []uint64) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = encodeError(recovered(cause))
		}
	}()
	d := decoder{words: request}
	switch d.int() {
	case askCall:
		return s.call(request)
	case askDefine:
		return s.define(d, s.objective.Define)
	case askRehearsal:
		return s.define(d, rehearse)
	}
	return encodeError(errMalformed)
}

// recovered passes on the errors with which the SDK's getters panic, since they are no crash.
func recovered(cause any) error {
	if err, ok := cause.(error); ok && fault.IsInput(err) {
		return err
	}
	return &Panic{Value: fmt.Sprint(cause), Stack: string(debug.Stack())}
}

// rehearse stands for Define while the host warms up the line and the codec.
func rehearse(Input) (problem.Spec, error) {
	graph := linop.Graph(2, []linop.Edge{{To: 1, Weight: 1}})
	p := problem.Problem{Loss: loss.Named("squared"), Blocks: []problem.Block{{H1: prox.L1(1).Function, A2: graph}}}
	return p.Spec()
}

func (s *server) define(d decoder, define func(Input) (problem.Spec, error)) []uint64 {
	input := Input{Dataset: d.int(), Source: s.source}
	input.Shape = Shape{Rows: d.int(), Features: d.int(), Outputs: d.int(), Classes: d.int()}
	batch := getList(&d, getParams)
	if err := d.finish(); err != nil {
		return encodeError(err)
	}
	// Atoms count as sent only if this reply goes out, and not an error in its place.
	known, delivered := len(s.atoms.numbers), false
	defer func() {
		if !delivered {
			s.atoms.forgetAfter(known)
		}
	}()
	e := encoder{words: append(make([]uint64, 0, 256), replyDone)}
	for _, input.Params = range batch {
		defined, err := define(input)
		if err != nil {
			return encodeError(err)
		}
		// At once, since the next Define may reuse this one's slices.
		s.atoms.putProblem(&e, defined)
	}
	delivered = len(e.words) <= maxMessage
	return e.words
}

// call runs a callback on the arrays where they lie. Client.Call describes the layout.
func (s *server) call(request []uint64) []uint64 {
	d := decoder{words: request[1:]}
	piece, method, count := d.upTo(len(s.atoms.calls)), d.int(), d.upTo(math.MaxInt32)
	outSizes, inSizes := borrowArray[int](&d), borrowArray[int](&d)
	s.out = takeArrays(&d, s.out[:0], outSizes)
	replyEnd := len(request) - len(d.words)
	s.in = takeArrays(&d, s.in[:0], inSizes)
	ints := take[int32](&d, count)
	if d.finish() != nil || piece == 0 {
		return encodeError(errMalformed)
	}
	s.atoms.calls[piece-1](method, ints, s.in, s.out)
	request[0] = replyDone
	return request[:replyEnd]
}

// absent is the size of a nil array, which to a callback can mean "not wanted".
const absent = -1

func takeArrays(d *decoder, arrays [][]float64, sizes []int) [][]float64 {
	for _, size := range sizes {
		if size == absent {
			arrays = append(arrays, nil)
		} else {
			arrays = append(arrays, take[float64](d, size))
		}
	}
	return arrays
}
