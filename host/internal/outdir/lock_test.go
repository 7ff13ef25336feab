package outdir

import (
	"io"
	"path/filepath"
	"testing"
)

func TestLockOutlastsAWriteAndLeavesNothing(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "new")
	first, _ := Open(filepath.Join(parent, "out"), nil, nil)
	second, _ := Open(filepath.Join(parent, "out"), nil, nil)
	if err := first.Lock(); err != nil {
		t.Fatal(err)
	}
	if first.Unlock(); !isMissing(parent) {
		t.Error("a run that saved nothing left a folder")
	}
	if err := first.Lock(); err != nil {
		t.Fatal(err)
	}
	if err := first.Write([]File{{Name: "a", Write: func(io.Writer) error { return nil }}}); err != nil {
		t.Fatal(err)
	}
	if second.Lock() == nil {
		t.Error("two runs hold one folder")
	}
	first.Unlock()
	if err := second.Lock(); err != nil || !second.HoldsResult() {
		t.Errorf("the folder was not handed on: %v", err)
	}
	second.Unlock()
}
