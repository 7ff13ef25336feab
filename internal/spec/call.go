package spec

import "sync"

// Call runs one method of a callback atom: it reads ints and in, and fills out. Any of the slices
// may be empty, and none is kept. A Call that fails fills out with NaN.
type Call func(method int, ints []int32, in, out [][]float64)

// Args are the arguments of any callback's method. Each method uses the fields that it needs.
type Args struct {
	Width   int // the number of columns or outputs
	Terms   []int32
	Step    float64
	In, Out [2][]float64
}

// frame holds a Call's slices between uses, so that a call does not allocate.
type frame struct {
	ints         []int32
	in, out      [3][]float64
	step, result [1]float64
}

var frames = sync.Pool{New: func() any { return new(frame) }}

// Do makes the call, and returns the one number that the method gives.
func (c Call) Do(method int, args Args) float64 {
	f := frames.Get().(*frame)
	defer frames.Put(f)
	f.ints = append(append(f.ints[:0], int32(args.Width)), args.Terms...)
	f.step[0] = args.Step
	f.in = [3][]float64{f.step[:], args.In[0], args.In[1]}
	f.out = [3][]float64{f.result[:], args.Out[0], args.Out[1]}
	c(method, f.ints, f.in[:], f.out[:])
	return f.result[0]
}

// Handle builds the Call that answers Do. It runs one call at a time.
func Handle(handler func(method int, args Args) float64) Call {
	var mu sync.Mutex
	return func(method int, ints []int32, in, out [][]float64) {
		mu.Lock()
		defer mu.Unlock()
		out[0][0] = handler(method, Args{
			Width: int(ints[0]),
			Terms: ints[1:],
			Step:  in[0][0],
			In:    [2][]float64(in[1:]),
			Out:   [2][]float64(out[1:]),
		})
	}
}
