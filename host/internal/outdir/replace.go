package outdir

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// abandonedAfter is the age at which a staging folder is taken to be a killed run's.
const abandonedAfter = time.Hour

// replace puts the staged files, which lie inside the folder, in place of the old ones.
func (d *Dir) replace(stage string, old, staged []string) error {
	if d.holdsOnly(old) && !sameFile(d.path, ".") && d.swap(stage, old) {
		return nil
	}
	return d.moveEach(stage, old, staged)
}

func (d *Dir) holdsOnly(names []string) bool {
	entries, err := os.ReadDir(d.path)
	return err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return !slices.Contains(names, entry.Name()) && !isStage(entry) && entry.Name() != lockFile
	})
}

// swap exchanges the two folders in one step, where the system can. If not, nothing has changed.
func (d *Dir) swap(stage string, old []string) bool {
	info, err := os.Stat(d.path)
	beside := filepath.Join(filepath.Dir(d.path), filepath.Base(stage))
	if err != nil || os.Chmod(stage, info.Mode()) != nil || os.Rename(stage, beside) != nil {
		return false
	}
	if exchange(beside, d.path) != nil {
		if os.Rename(beside, stage) != nil {
			_ = os.RemoveAll(beside)
		}
		return false
	}
	// The new result is in place, so what follows only tidies up.
	entries, _ := os.ReadDir(beside)
	for _, entry := range entries {
		if path := filepath.Join(beside, entry.Name()); slices.Contains(old, entry.Name()) || isStage(entry) {
			_ = os.RemoveAll(path)
		} else { // it is the lock, or arrived while we wrote
			_ = os.Rename(path, filepath.Join(d.path, entry.Name()))
		}
	}
	_ = os.Remove(beside)
	removeAbandoned(filepath.Dir(beside))
	return true
}

// moveEach serves a folder that cannot be swapped. Every old file leaves before a new one comes,
// so the two results are never mixed, and a failure moves everything back.
func (d *Dir) moveEach(stage string, old, staged []string) error {
	aside, err := newStage(d.path)
	if err != nil {
		return err
	}
	type move struct{ from, to string }
	var moves []move
	for _, name := range slices.Backward(old) { // the manifest sorts first, and must leave last
		moves = append(moves, move{filepath.Join(d.path, name), filepath.Join(aside, name)})
	}
	for _, name := range staged {
		moves = append(moves, move{filepath.Join(stage, name), filepath.Join(d.path, name)})
	}
	for i, m := range moves {
		if err := os.Rename(m.from, m.to); err != nil {
			for _, done := range slices.Backward(moves[:i]) {
				_ = os.Rename(done.to, done.from)
			}
			_ = os.Remove(aside)
			return err
		}
	}
	_ = os.RemoveAll(aside)
	return nil
}

func isStage(entry os.DirEntry) bool {
	const randomLength = 26 // of rand.Text
	random, ok := strings.CutPrefix(entry.Name(), stagePrefix)
	return ok && len(random) == randomLength && entry.IsDir()
}

func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !isStage(entry) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
}
