// Package python answers the Python package admmhost, which starts the binary once and sends it one
// request at a time. A request holds the data, the problem and the settings, so no state is kept.
//
// The package's catalogue of atoms, here and in Python, is generated from the SDK's source.
package python

//go:generate go run ./gen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/admmhost/admmhost/internal/fault"
)

const (
	// pulse is the time between the empty messages sent during a request. They let Python notice
	// Ctrl-C on any system, and this process notice that Python has gone.
	pulse = 100 * time.Millisecond
	// idlePulses pass without a request before a solve's memory is given back to the system.
	idlePulses = 20
)

// request is a message from Python. Which fields count depends on Do.
type request struct {
	Do string `json:"do"`
	// Dir is Python's working folder, from which relative paths start.
	Dir string `json:"dir"`

	// Objective is a bundled one's name, or the path of a script or a plugin. Otherwise Problem is set.
	Objective string   `json:"objective"`
	Problem   *problem `json:"problem"`
	// Loss, if set, replaces that of the objective.
	Loss     json.RawMessage `json:"loss"`
	Settings map[string]any  `json:"settings"`
	// Defaults are params that a bundled objective gets if it has them, and the settings do not.
	Defaults map[string]string `json:"defaults"`
	Verbose  bool              `json:"verbose"`

	Data data `json:"data"`
	// Classes makes the fit a classifier's. The targets are places among them.
	Classes []string `json:"classes"`
	// Model is to be started from, applied or saved.
	Model  *savedModel `json:"model"`
	Folder string      `json:"folder"`
	// Threads are those of a prediction.
	Threads int `json:"threads"`
}

// failure is the reply to a request that has no result.
type failure struct {
	Error   string `json:"error"`
	IsInput bool   `json:"is_input"`
}

// exchange is one request on its way to a reply.
type exchange struct {
	request
	line       *line
	executable string
	in         *payload
	out        attachments
}

// Serve answers requests until in ends, or out breaks. Executable serves scripts.
func Serve(in io.Reader, out io.Writer, executable string) error {
	l, ended := &line{in: in, out: out}, make(chan error, 1)
	var busy atomic.Bool
	var idle atomic.Int64
	go func() {
		for {
			e := &exchange{line: l, executable: executable}
			var err error
			if e.in, err = l.receive(&e.request); err == nil {
				busy.Store(true)
				err = e.reply()
				idle.Store(0)
				busy.Store(false)
			}
			if err != nil {
				ended <- err
				return
			}
		}
	}()
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	for {
		select {
		case err := <-ended:
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		case <-ticker.C:
			if busy.Load() {
				if _, err := l.Write(nil); err != nil {
					return err
				}
			} else if idle.Add(1) == idlePulses {
				l.buffers.freeAll()
				debug.FreeOSMemory()
			}
		}
	}
}

// reply fails only if the line does.
func (e *exchange) reply() error {
	defer e.in.release()
	result, err := e.answer(context.Background()) // Python interrupts by ending the process
	if err != nil {
		return e.line.send(failure{err.Error(), fault.IsInput(err)}, nil)
	}
	return e.line.send(result, e.out)
}

func (e *exchange) answer(ctx context.Context) (any, error) {
	if err := os.Chdir(e.Dir); err != nil && e.Dir != "" {
		return nil, err
	}
	switch e.Do {
	case "solve":
		return e.solve(ctx)
	case "path":
		return e.path(ctx)
	case "cv":
		return e.crossValidate(ctx)
	case "predict":
		return e.predict()
	case "save":
		return struct{}{}, e.save()
	case "load":
		return e.load()
	}
	return nil, fmt.Errorf("this admmhost does not know the request %q; it is not the Python package's own", e.Do)
}
