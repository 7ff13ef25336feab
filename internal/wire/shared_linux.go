package wire

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// newSharedFile makes a file that has no name, so nothing is left behind however a process ends.
func newSharedFile() (*os.File, error) {
	// It counts as a file for ulimit -f, and would fail only once a message or the data had outgrown that.
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil && limit.Cur < 2*8*maxMessage {
		return nil, unix.EFBIG
	}
	fd, err := unix.MemfdCreate("admmhost", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "shared memory")
	// If the other end could shrink the file, reading its mapping would crash this one.
	if _, err := unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// inheritSharedFile checks the descriptor first, since a wrapper may have closed or reused it.
func inheritSharedFile(fd int) (*os.File, error) {
	seals, err := unix.FcntlInt(uintptr(fd), unix.F_GET_SEALS, 0)
	if err != nil || seals&unix.F_SEAL_SHRINK == 0 {
		return nil, errors.ErrUnsupported
	}
	unix.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "shared memory"), nil
}

// mapWords maps part of a shared file. A writable mapping extends the file as needed.
func mapWords(file *os.File, offset, words int, writable bool) ([]uint64, error) {
	protection := unix.PROT_READ
	if writable {
		protection |= unix.PROT_WRITE
		// The seal refuses a size below the present one, which is then large enough.
		if err := file.Truncate(int64(offset + 8*words)); err != nil && !errors.Is(err, unix.EPERM) {
			return nil, err
		}
	}
	bytes, err := unix.Mmap(int(file.Fd()), int64(offset), 8*words, protection, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*uint64)(unsafe.Pointer(&bytes[0])), words), nil
}

func unmapWords(words []uint64) { _ = unix.Munmap(bytesOf(words)) }

const (
	futexWait = 0
	futexWake = 1
)

// sleepWhile returns when the word no longer holds the value, or earlier.
func sleepWhile(word *uint32, value uint32) {
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(value), 0, 0, 0)
}

func wake(word *uint32) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, 1)
}
