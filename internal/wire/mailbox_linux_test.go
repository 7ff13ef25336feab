package wire

import (
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

// echo gives the host's end of a mailbox whose other end adds one to every word.
func echo(t testing.TB) *mailbox {
	link := NewLink(true)
	if link.box == nil {
		t.Skip("this system gives no shared memory")
	}
	other, err := openMailbox(link.files[0], false)
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan error)
	go func() {
		done <- answer(other, func(request []uint64) []uint64 {
			for i := range request {
				request[i]++
			}
			return request
		})
	}()
	t.Cleanup(func() {
		if other.stop(); !errors.Is(<-done, io.EOF) {
			t.Error("stop did not end the wait")
		}
		other.release()
		link.Release()
	})
	return link.box
}

func TestMailboxLosesNoMessageAsItGrowsAndSleeps(t *testing.T) {
	box, random := echo(t), rand.New(rand.NewPCG(1, 2))
	for i := range uint64(5000) {
		size := random.IntN(40)
		if i%1000 == 999 {
			size = int(i) * 100
		}
		if i%200 == 0 {
			time.Sleep(10 * spinTime)
		}
		reply, err := exchange(box, slices.Repeat([]uint64{i}, size))
		if err != nil || !slices.Equal(reply, slices.Repeat([]uint64{i + 1}, size)) {
			t.Fatalf("message %d of %d words: %v", i, size, err)
		}
	}
}

func TestSharedFileCannotShrink(t *testing.T) {
	if err := echo(t).file.Truncate(0); err == nil {
		t.Error("the other end could crash this one")
	}
}

func BenchmarkMailbox(b *testing.B) {
	box, message := echo(b), make([]uint64, 128)
	for b.Loop() {
		if _, err := exchange(box, message); err != nil {
			b.Fatal(err)
		}
	}
}

func TestSpinningStandsBackUntilItPays(t *testing.T) {
	if runtime.NumCPU() == 1 {
		t.Skip("nothing spins on one core")
	}
	m := &mailbox{own: &slot{}}
	for _, pause := range []int{1, 3, 7, 15, 31, 63, 127, 255, 255} {
		if m.own.state = slotEmpty; m.spin() {
			t.Fatal("a spin found a message in an empty slot")
		}
		m.own.state = slotFull
		for wait := range pause {
			if m.spin() {
				t.Fatalf("wait %d of a pause of %d spun", wait, pause)
			}
		}
	}
	// A thread that loses its core may miss the whole of a spin, and then pauses again.
	for waits := 0; !m.spin(); waits++ {
		if waits > 4*maxPause {
			t.Fatal("spinning never came back")
		}
	}
	if m.pause != 0 {
		t.Errorf("after a spin that paid, the pause is %d", m.pause)
	}
}

func TestALimitOnFileSizesRulesOutSharedMemory(t *testing.T) {
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: min(1<<30, before.Max), Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before) }()
	if files := NewLink(true).Files(); files != nil {
		t.Errorf("the link has %d shared files", len(files))
	}
}
