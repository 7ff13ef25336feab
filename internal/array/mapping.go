package array

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"syscall"
	"unsafe"
)

// ErrChanged is wrapped by the error for a file that was written to while it was mapped.
var ErrChanged = errors.New("changed while it was being read; run again, and save new data under another name while a run lasts")

// Mapping is a file in memory. Whatever is written to the file shows there at once, and reading past
// the end of a file that has shrunk is a fault: see Check and Guard.
type Mapping struct {
	name, path string
	before     os.FileInfo
	bytes      []byte
	unmap      func() error
}

// suspects holds the mappings that may explain a panic: those open, and those that had changed when
// they were closed, since a panic closes them on its way to a Guard.
var suspects sync.Map

func newMapping(name string, file *os.File, info os.FileInfo) (m *Mapping, err error) {
	m = &Mapping{name: name, before: info}
	if m.path, err = filepath.Abs(file.Name()); err == nil {
		m.bytes, m.unmap, err = mapFile(file, int(info.Size()))
	}
	if errors.Is(err, syscall.ENOMEM) {
		err = fmt.Errorf("%w; ulimit -v must leave room for the whole file", err)
	}
	if err != nil {
		return nil, &os.PathError{Op: "map", Path: name, Err: err}
	}
	suspects.Store(m, nil)
	return m, nil
}

// Check fails if the file has been written to. Removing it, or renaming another to its name, does no harm.
func (m *Mapping) Check() error {
	now, err := os.Stat(m.path)
	if err == nil && os.SameFile(now, m.before) && (now.Size() != m.before.Size() || !now.ModTime().Equal(m.before.ModTime())) {
		return fmt.Errorf("%s %w", m.name, ErrChanged)
	}
	return nil
}

// Close frees the memory, and gives the error of a last Check.
func (m *Mapping) Close() error {
	changed := m.Check()
	if changed == nil {
		suspects.Delete(m)
	}
	return errors.Join(changed, m.unmap())
}

// explain gives the error behind a panic, if it is this file's.
func (m *Mapping) explain(cause any) error {
	if err := m.Check(); err != nil {
		return err // a sparse matrix's new indices can cause any panic
	}
	start := uintptr(unsafe.Pointer(unsafe.SliceData(m.bytes)))
	if fault, ok := cause.(interface{ Addr() uintptr }); ok && fault.Addr()-start < uintptr(len(m.bytes)) {
		return fmt.Errorf("%s can no longer be read: it was replaced, or its disk failed", m.name)
	}
	return nil
}

// Guard turns this goroutine's crash on a mapped file into an error, and lets other panics pass:
//
//	defer array.Guard()(&err)
func Guard() func(*error) {
	before := debug.SetPanicOnFault(true)
	return func(err *error) {
		debug.SetPanicOnFault(before)
		cause := recover()
		if cause == nil {
			return
		}
		for m := range suspects.Range {
			if *err = m.(*Mapping).explain(cause); *err != nil {
				return
			}
		}
		panic(cause)
	}
}
