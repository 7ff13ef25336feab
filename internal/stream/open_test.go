package stream

import (
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/admmhost/admmhost/internal/fault"
)

func TestDecompressedSizeIsLimited(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	frame := string(encoder.EncodeAll(make([]byte, 8<<20), nil))
	f, err := Open("-", strings.NewReader(strings.Repeat(frame, 1000)))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	n, err := io.Copy(io.Discard, f)
	if !fault.IsInput(err) || !strings.Contains(err.Error(), "the limit is 256 MiB") || n < freeExpansion || n > freeExpansion+1<<20 {
		t.Errorf("read %d bytes: %v", n, err)
	}
}
