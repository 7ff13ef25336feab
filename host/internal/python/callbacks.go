package python

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/admmhost/admmhost/internal/fault"
)

// callbacks calls the Python functions of one request, one at a time.
type callbacks struct {
	line *line

	mu  sync.Mutex
	err error // the first failure
}

// function is one of the request's, by its number.
type function struct {
	Number int    `json:"function"`
	Name   string `json:"name"`
}

// result is where one of the values that a function returns goes.
type result struct {
	role  string
	dst   []float64
	shape []int
	// summed lets the function give one number for each of this many columns, which are then added up.
	summed int
}

// shapeOf is that in which Python sees a row-major matrix: a single column is a vector.
func shapeOf(values []float64, cols int) []int {
	if cols == 1 {
		return []int{len(values)}
	}
	return []int{len(values) / cols, cols}
}

func matrix(role string, dst []float64, cols int) result {
	return result{role: role, dst: dst, shape: shapeOf(dst, cols)}
}

func scalar(role string) result { return result{role: role, dst: make([]float64, 1)} }

// argument attaches one of a call's arguments to its message.
type argument func(*attachments) *array

func matrixOf(values []float64, cols int) argument {
	return func(parts *attachments) *array { return attach(parts, values, shapeOf(values, cols)...) }
}

// call panics on failure, which is how a Go callback fails too. An exception never comes back here:
// Python ends this process, and raises it.
func (c *callbacks) call(f function, args []argument, results ...result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err = cmp.Or(c.err, c.exchange(f, args, results)); c.err != nil {
		panic(c.err)
	}
}

// value calls a function that returns one number.
func (c *callbacks) value(f function, args ...argument) float64 {
	r := scalar("result")
	c.call(f, args, r)
	return r.dst[0]
}

func (c *callbacks) exchange(f function, args []argument, results []result) error {
	var parts attachments
	message := struct {
		Call int      `json:"call"`
		Args []*array `json:"args"`
	}{Call: f.Number}
	for _, arg := range args {
		message.Args = append(message.Args, arg(&parts))
	}
	if err := c.line.send(message, parts); err != nil {
		return err
	}
	var returned []array
	p, err := c.line.receive(&returned)
	if err != nil {
		return err
	}
	defer p.release()
	if len(returned) != len(results) {
		var roles []string
		for _, r := range results {
			roles = append(roles, "the "+r.role)
		}
		return fault.Input("%s must return %s, but it returned %s", f.Name, joinAnd(roles), counted(len(returned)))
	}
	for i, r := range results {
		if !r.take(view[float64](p, &returned[i]), returned[i].Shape) {
			return fault.Input("%s returned its %s in the shape %s; it must be %s", f.Name, r.role, tuple(returned[i].Shape), tuple(r.shape))
		}
	}
	return p.err
}

// take copies values of the right shape, give or take axes of length 1.
func (r result) take(values []float64, shape []int) bool {
	squeezed := func(shape ...int) []int {
		return slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
	}
	switch shape = squeezed(shape...); {
	case slices.Equal(shape, squeezed(r.shape...)):
		copy(r.dst, values)
	case r.summed > 1 && slices.Equal(shape, squeezed(len(r.dst), r.summed)):
		for i, v := range values {
			r.dst[i/r.summed] += v
		}
	default:
		return false
	}
	return true
}

func joinAnd(roles []string) string {
	if len(roles) == 1 {
		return roles[0] + " alone"
	}
	return roles[0] + " and " + roles[1]
}

func counted(values int) string {
	if values == 1 {
		return "one value"
	}
	return fmt.Sprintf("%d values", values)
}

// explain puts a function's failure in place of the error that the panic became.
func (c *callbacks) explain(err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cmp.Or(c.err, err)
}
