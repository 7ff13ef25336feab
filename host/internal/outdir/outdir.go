// Package outdir writes a set of result files into a folder, all or none, and leaves alone every
// file that it did not write.
package outdir

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
)

const (
	// manifest lists the files of the result that a folder holds, one name a line.
	manifest = ".admmhost"
	// stagePrefix starts the name of a folder in which a result is being written.
	stagePrefix = ".admmhost-"
)

// File is one file of a result. Its name has no folder in it.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// Dir is a folder that was found fit to take a result.
type Dir struct {
	given, path string // as the user wrote it; absolute, with links followed
	inputs      []string

	lock    *os.File
	created []string // the folders that Lock made, innermost first
}

// Open refuses, before any work is done, a folder in which the named files cannot be written
// without harm to an input or to a file of the user's. It creates nothing.
func Open(path string, names, inputs []string) (*Dir, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(abs); err == nil {
		abs = target
	}
	d := &Dir{given: path, path: abs, inputs: inputs}
	if err := d.probe(); err != nil {
		return nil, fault.Input("cannot write to %s: %w", path, cause(err))
	}
	_, err = d.replaced(names)
	return d, err
}

// Path gives the folder as it was named to Open.
func (d *Dir) Path() string { return d.given }

// HoldsResult reports whether Write would replace an earlier result.
func (d *Dir) HoldsResult() bool {
	old, _ := d.replaced(nil)
	return slices.Contains(old, manifest)
}

// probe tries to make a folder in the nearest one that exists.
func (d *Dir) probe() error {
	at := d.path
	for at != filepath.Dir(at) {
		if _, err := os.Lstat(at); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		at = filepath.Dir(at)
	}
	if info, err := os.Stat(at); err == nil && !info.IsDir() {
		return errors.New("it is a file, not a folder")
	}
	stage, err := newStage(at)
	if err != nil {
		return err
	}
	return os.Remove(stage)
}

// replaced lists the earlier result's files, all of which writing the named ones will remove.
func (d *Dir) replaced(names []string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(d.path, manifest))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("cannot write to %s: %w", d.given, err)
	}
	listed := append([]string{manifest, Checkpoint, nextCheckpoint}, strings.Split(string(text), "\n")...)
	entries, err := os.ReadDir(d.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("cannot write to %s: %w", d.given, cause(err))
	}
	var ours []string
	for _, entry := range entries {
		name := entry.Name()
		isOurs := entry.Type().IsRegular() && slices.Contains(listed, name)
		isTaken := slices.ContainsFunc(names, func(n string) bool { return sameEntry(d.path, n, name) })
		switch shown := filepath.Join(d.given, name); {
		case (isOurs || isTaken) && d.isInput(name):
			return nil, fault.Input("%s is an input of this run and would be replaced; write to another folder", shown)
		case isOurs:
			ours = append(ours, name)
		case isTaken:
			return nil, fault.Input("%s was not written by admmhost and would be replaced; write to another folder", shown)
		}
	}
	return ours, nil
}

// sameEntry also holds for two spellings of one name on a file system that ignores case.
func sameEntry(dir, a, b string) bool {
	return a == b || strings.EqualFold(a, b) && sameFile(filepath.Join(dir, a), filepath.Join(dir, b))
}

func (d *Dir) isInput(name string) bool {
	return slices.ContainsFunc(d.inputs, func(input string) bool { return sameFile(input, filepath.Join(d.path, name)) })
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// Write puts the files in place of the folder's earlier result. If it fails, that result stays.
func (d *Dir) Write(files []File) error {
	if err := d.write(files); err != nil {
		return fmt.Errorf("nothing was saved in %s: %w", d.given, cause(err))
	}
	return nil
}

func (d *Dir) write(files []File) error {
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	old, err := d.replaced(names)
	if err != nil {
		return err
	}
	parent := d.path // staged here, the files are on the folder's own file system
	if _, err := os.Stat(d.path); err != nil {
		parent = filepath.Dir(d.path)
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	removeAbandoned(parent)
	stage, err := newStage(parent)
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	list := File{manifest, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, strings.Join(names, "\n"))
		return err
	}}
	for _, file := range append([]File{list}, files...) {
		if err := writeFile(filepath.Join(stage, file.Name), file.Write, len(old) > 0); err != nil {
			return err
		}
	}
	if parent != d.path {
		return os.Rename(stage, d.path)
	}
	return d.replace(stage, old, append([]string{manifest}, names...))
}

// newStage does not use os.MkdirTemp, whose private mode the finished folder would keep.
func newStage(parent string) (string, error) {
	path := filepath.Join(parent, stagePrefix+rand.Text())
	return path, os.Mkdir(path, 0o777)
}

// writeFile waits for the disk only when asked: when a power cut could lose an earlier result.
func writeFile(path string, write func(io.Writer) error, sync bool) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && sync {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// cause drops the path from a system error, since it is a hidden one of ours.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// WriteFile writes one file whole or not at all, and refuses to replace one of the inputs.
func WriteFile(path string, inputs []string, write func(io.Writer) error) error {
	if slices.ContainsFunc(inputs, func(input string) bool { return sameFile(input, path) }) {
		return fault.Input("%s is an input and would be replaced; write to another file", path)
	}
	info, err := os.Lstat(path)
	if err == nil && info.IsDir() {
		return fault.Input("cannot write to %s: it is a folder, not a file", path)
	} else if err == nil && !info.Mode().IsRegular() { // a link, pipe or device is written through
		return writeFile(path, write, false)
	}
	staged := filepath.Join(filepath.Dir(path), stagePrefix+rand.Text())
	defer os.Remove(staged)
	if err := writeFile(staged, write, info != nil); err != nil {
		return fmt.Errorf("cannot write to %s: %w", path, cause(err))
	}
	if info != nil {
		_ = os.Chmod(staged, info.Mode()) // some file systems have no modes
	}
	return os.Rename(staged, path)
}

// Files lists the named files, each of which write can make.
func Files(names []string, write func(w io.Writer, name string) error) []File {
	files := make([]File, len(names))
	for i, name := range names {
		files[i] = File{Name: name, Write: func(w io.Writer) error { return write(w, name) }}
	}
	return files
}
