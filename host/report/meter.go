// Package report shows runs to people and programs: progress, summaries, JSON and CSV.
package report

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

const (
	barDelay     = 150 * time.Millisecond // quicker work shows no bar
	barSteps     = 1000
	barWidth     = 22
	firstLine    = time.Second
	slowestLines = time.Minute
)

// State is how far some work has come. It is formatted only when it is shown.
type State interface {
	fmt.Stringer
	Fraction() float64 // from 0 to 1
}

// Meter shows the newest State: as a bar on a terminal, elsewhere as lines that grow rarer.
// It draws from its own goroutine, so that Set costs the work nothing. A nil Meter shows nothing.
type Meter struct {
	out        io.Writer
	terminal   bool
	state      atomic.Pointer[State]
	stop, done chan struct{}

	mu  sync.Mutex
	bar *mpb.Progress // while one is drawn
}

// NewMeter starts a meter on out. Close it.
func NewMeter(out io.Writer) *Meter {
	m := &Meter{out: out, stop: make(chan struct{}), done: make(chan struct{})}
	file, ok := out.(*os.File)
	m.terminal = ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	go func() {
		defer close(m.done)
		if m.terminal {
			m.drawBar()
		} else {
			m.printLines()
		}
	}()
	return m
}

// Set replaces the state. It is safe for concurrent use.
func (m *Meter) Set(state State) {
	if m != nil {
		m.state.Store(&state)
	}
}

// Waiting names a step of unknown length. Only a terminal shows it.
func (m *Meter) Waiting(text string) {
	if m != nil && m.terminal {
		m.Set(waiting(text))
	}
}

type waiting string

func (w waiting) String() string  { return string(w) }
func (waiting) Fraction() float64 { return 0 }

// Write prints text without breaking the bar.
func (m *Meter) Write(text []byte) (int, error) {
	if m == nil {
		return len(text), nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bar != nil {
		return m.bar.Write(text)
	}
	return m.out.Write(text)
}

// Close removes the bar, or prints the last line.
func (m *Meter) Close() {
	if m != nil {
		close(m.stop)
		<-m.done
	}
}

// wait reports whether the time passed with the meter still open.
func (m *Meter) wait(d time.Duration) bool {
	select {
	case <-m.stop:
		return false
	case <-time.After(d):
		return true
	}
}

func (m *Meter) printLines() {
	var shown *State
	for pause, open := firstLine, true; open; pause = min(pause+pause/2, slowestLines) {
		open = m.wait(pause)
		if state := m.state.Load(); state != shown {
			fmt.Fprintln(m, *state)
			shown = state
		}
	}
}

func (m *Meter) drawBar() {
	for ready := false; !ready; ready = m.state.Load() != nil {
		if !m.wait(barDelay) {
			return
		}
	}
	text := decor.Any(func(decor.Statistics) string { return " " + (*m.state.Load()).String() })
	m.mu.Lock()
	m.bar = mpb.New(mpb.WithOutput(m.out))
	bar := m.bar.New(barSteps, mpb.BarStyle(), mpb.BarWidth(barWidth), mpb.BarFillerTrim(), mpb.AppendDecorators(text))
	m.mu.Unlock()
	for open := true; open; open = m.wait(barDelay) {
		bar.SetCurrent(min(int64((*m.state.Load()).Fraction()*barSteps), barSteps-1))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	bar.Abort(true)
	m.bar.Wait()
	m.bar = nil
}
