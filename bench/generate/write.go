package main

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"codeberg.org/sbinet/npyio/npy"
	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"
)

const (
	headerSize   = 128
	blockEntries = 1 << 20
)

// write makes the folder, and removes it again if it cannot be finished.
func write(dir string, s shape) (err error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	t, classes := newTruth(s), make([]int32, s.rows)
	create := func(name string, fill func(*os.File) error) {
		var file *os.File
		if err == nil {
			file, err = os.Create(filepath.Join(dir, name))
		}
		if err == nil {
			err = cmp.Or(fill(file), file.Close())
		}
	}
	create("X.npy", func(f *os.File) error { return t.writeRows(f, classes) })
	create("y.npy", func(f *os.File) error { return writeArray(f, classes) })
	create("truth.npy", func(f *os.File) error { return writeArray(f, t.weights()) })
	if err != nil {
		_ = os.RemoveAll(dir)
	}
	return err
}

func writeArray[T []int32 | *mat.Dense](file *os.File, array T) error {
	buffered := bufio.NewWriter(file) // npyio writes a number at a time
	return cmp.Or(npy.Write(buffered, array), buffered.Flush())
}

// writeRows writes the matrix a block at a time, which npyio cannot, and notes each row's class.
func (t *truth) writeRows(file *os.File, classes []int32) error {
	description := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", t.rows, t.features)
	if _, err := fmt.Fprintf(file, "\x93NUMPY\x01\x00%c\x00%-*s\n", headerSize-10, headerSize-11, description); err != nil {
		return err
	}
	var group errgroup.Group
	workers, step := runtime.GOMAXPROCS(0), max(1, blockEntries/t.features)
	for worker := range workers {
		group.Go(func() (err error) {
			row, block := make([]float32, t.features), []byte(nil)
			for first := worker * step; first < t.rows && err == nil; first += workers * step {
				block = block[:0]
				for i := first; i < min(first+step, t.rows); i++ {
					classes[i] = t.draw(row, i)
					block, _ = binary.Append(block, binary.LittleEndian, row) // it fails only for other types
				}
				_, err = file.WriteAt(block, headerSize+4*int64(first)*int64(t.features))
			}
			return err
		})
	}
	return group.Wait()
}
