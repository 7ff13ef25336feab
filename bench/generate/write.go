package main

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/admmhost/admmhost/internal/array"
)

// blockEntries is about how many entries a thread draws between two writes.
const blockEntries = 1 << 20

// write makes the folder, and removes it again if it cannot be finished.
func write(dir string, s shape) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	var draw drawer
	var err error
	if s.layer {
		draw = newLayer(s).draw
	} else {
		t, weights := newTruth(s), array.Create[float64](filepath.Join(dir, "truth.npy"))
		draw, err = t.draw, cmp.Or(weights.Append(t.weights().RawMatrix().Data), weights.Close(s.classes))
	}
	set := func(suffix string, start, rows int) error {
		x, classes := array.Create[float32](filepath.Join(dir, "X"+suffix+".npy")), make([]int32, rows)
		return cmp.Or(writeRows(x, classes, draw, start, s.features), x.Close(s.features), array.WriteVector(filepath.Join(dir, "y"+suffix+".npy"), classes))
	}
	if err == nil {
		err = set("", 0, s.rows)
	}
	if err == nil && s.test > 0 {
		err = set("_test", s.rows, s.test)
	}
	if err != nil {
		_ = os.RemoveAll(dir)
	}
	return err
}

// drawer fills x with the row of that number, and returns its class.
type drawer func(x []float32, number int) int32

// writeRows draws the rows from start on, a block at a time on all cores while the last is written, and notes each one's class.
func writeRows(out *array.Writer[float32], classes []int32, draw drawer, start, features int) (err error) {
	workers := runtime.GOMAXPROCS(0)
	step := min(len(classes), workers*max(1, blockEntries/features))
	block, drawn := make([]float32, step*features), make([]float32, 0, step*features)
	for first := 0; first < len(classes) && err == nil; first += step {
		rows := min(step, len(classes)-first)
		var group sync.WaitGroup
		for worker := range workers {
			group.Go(func() {
				for i := rows * worker / workers; i < rows*(worker+1)/workers; i++ {
					classes[first+i] = draw(block[i*features:][:features], start+first+i)
				}
			})
		}
		err = out.Append(drawn)
		group.Wait()
		block, drawn = drawn[:cap(drawn)], block[:rows*features]
	}
	return cmp.Or(err, out.Append(drawn))
}
