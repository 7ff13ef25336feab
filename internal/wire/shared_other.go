//go:build !linux

package wire

import (
	"errors"
	"os"
)

// Without futexes there is no mailbox, and calls travel by gRPC.

func newSharedFile() (*os.File, error)                    { return nil, errors.ErrUnsupported }
func inheritSharedFile(int) (*os.File, error)             { return nil, errors.ErrUnsupported }
func mapWords(*os.File, int, int, bool) ([]uint64, error) { return nil, errors.ErrUnsupported }
func unmapWords([]uint64)                                 {}
func sleepWhile(*uint32, uint32)                          {}
func wake(*uint32)                                        {}
