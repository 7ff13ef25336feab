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
	t, classes := newTruth(s), make([]int32, s.rows)
	x, weights := array.Create[float32](filepath.Join(dir, "X.npy")), array.Create[float64](filepath.Join(dir, "truth.npy"))
	err := cmp.Or(
		t.writeRows(x, classes), x.Close(s.features),
		weights.Append(t.weights().RawMatrix().Data), weights.Close(s.classes),
		array.WriteVector(filepath.Join(dir, "y.npy"), classes),
	)
	if err != nil {
		_ = os.RemoveAll(dir)
	}
	return err
}

// writeRows draws the matrix a block at a time, on all cores, and notes each row's class.
func (t *truth) writeRows(out *array.Writer[float32], classes []int32) (err error) {
	workers := runtime.GOMAXPROCS(0)
	step := min(t.rows, workers*max(1, blockEntries/t.features))
	block := make([]float32, step*t.features)
	for first := 0; first < t.rows && err == nil; first += step {
		rows := min(step, t.rows-first)
		var group sync.WaitGroup
		for worker := range workers {
			group.Go(func() {
				for i := rows * worker / workers; i < rows*(worker+1)/workers; i++ {
					classes[first+i] = t.draw(block[i*t.features:][:t.features], first+i)
				}
			})
		}
		group.Wait()
		err = out.Append(block[:rows*t.features])
	}
	return err
}
