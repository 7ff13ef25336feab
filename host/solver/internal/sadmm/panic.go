package sadmm

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
)

// explainPanic, when deferred, turns a panic into an error of one line that points at the method's own code.
func (h *hosted) explainPanic(err *error, when func() string) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("the method %s panicked %s%s: %v", h.method.Name, when(), h.place(), value)
	}
}

// place gives ", at FILE:LINE" for the innermost call in the folder of the method's Start, or "".
func (h *hosted) place() string {
	start := reflect.ValueOf(h.method.Start).Pointer()
	own, _ := runtime.FuncForPC(start).FileLine(start)
	calls := make([]uintptr, 64)
	frames := runtime.CallersFrames(calls[:runtime.Callers(3, calls)]) // above this function and its caller
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); path.Dir(frame.File) == path.Dir(own) {
			return fmt.Sprintf(", at %s:%d", frame.File, frame.Line)
		}
	}
	return ""
}
