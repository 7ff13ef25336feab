//go:build unix

package array

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
)

func TestGuardExplainsAFaultOnAnotherThread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "x"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(1 << 17); err != nil {
		t.Fatal(err)
	}
	info, _ := file.Stat()
	mapping, err := newMapping("x", file, info)
	if err != nil {
		t.Fatal(err)
	}
	defer suspects.Delete(mapping)
	team := kernel.NewTeam(2)
	defer team.Close()
	var sums [2]float64 // or the compiler would drop the reading
	read := func() (err error) {
		defer Guard()(&err)
		team.Run(func(worker int) { sums[worker] = kernel.SumAbs(view[float64](mapping.bytes[:worker<<17])) })
		return nil
	}
	if err := errors.Join(read(), file.Truncate(0)); err != nil {
		t.Fatal(err)
	}
	if err := read(); !errors.Is(err, ErrChanged) || !errors.Is(mapping.Close(), ErrChanged) {
		t.Errorf("got %v", err)
	}
}

func TestGuardLetsOtherPanicsPass(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "mine" {
			t.Errorf("got %v", cause)
		}
	}()
	var err error
	defer Guard()(&err)
	panic("mine")
}
