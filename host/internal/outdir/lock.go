package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/admmhost/admmhost/internal/fault"
)

// lockFile is locked by the run that is using the folder. The system frees it however the run ends.
const lockFile = stagePrefix + "lock"

// Lock refuses a folder that another run is using, and keeps others out until Unlock. It makes the
// folder if need be. A nil Dir needs no lock, and a file system without locks gets none.
func (d *Dir) Lock() error {
	if d == nil {
		return nil
	}
	for at := d.path; isMissing(at) && at != filepath.Dir(at); at = filepath.Dir(at) {
		d.created = append(d.created, at)
	}
	path := filepath.Join(d.path, lockFile)
	var err error
	for range 5 { // a run that ends just now removes the file, and perhaps the folder
		var file *os.File
		if err = os.MkdirAll(d.path, 0o777); err != nil {
			continue
		}
		if file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
			continue
		}
		if !heldByAnother(file) && isAt(file, path) {
			d.lock = file
			return nil
		}
		_ = file.Close()
	}
	if err != nil {
		return fault.Input("cannot write to %s: %w", d.given, cause(err))
	}
	return fault.Input("another admmhost is writing to %s; wait for it to end, or write to another folder", d.given)
}

// Unlock lets other runs in, and removes the folders that Lock made if nothing was saved in them.
func (d *Dir) Unlock() {
	if d == nil || d.lock == nil {
		return
	}
	path := filepath.Join(d.path, lockFile)
	stillOpen := isAt(d.lock, path) && os.Remove(path) != nil // Windows removes no open file
	if _ = d.lock.Close(); stillOpen {
		_ = os.Remove(path)
	}
	for _, dir := range d.created {
		_ = os.Remove(dir)
	}
	d.lock, d.created = nil, nil
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func isAt(file *os.File, path string) bool {
	open, errOpen := file.Stat()
	named, errNamed := os.Stat(path)
	return errOpen == nil && errNamed == nil && os.SameFile(open, named)
}
