package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/internal/fault"
)

// A file is a line with the version, a header in one line of JSON, the arrays as little-endian
// float64, any Fits, and the CRC-32 of all that. The version rises when an older admmhost would misread it.
// Version 2 adds Command and Fits, so a run still writes version 1.
const (
	firstLine     = "admmhost checkpoint %d\n"
	formatVersion = 2
)

type header struct {
	Command  string `json:",omitempty"`
	FitBytes int    `json:",omitempty"`
	Config   string
	Identity Identity
	// Common gives the lengths of the arrays that common lists, and Ranks those of each rank's by
	// name. The arrays follow in that order, with the names sorted.
	Common []int
	Ranks  []map[string]int
}

func (c *Checkpoint) common() []*[]float64 {
	return []*[]float64{&c.Trace, &c.Point.Weights, &c.Point.Intercept, &c.Point.X1, &c.Point.Dual}
}

// Write writes the checkpoint in the form that Load reads.
func (c *Checkpoint) Write(file io.Writer) error {
	h := header{Command: c.Command, FitBytes: len(c.Fits), Config: c.Config, Identity: c.Identity}
	var arrays [][]float64
	for _, array := range c.common() {
		h.Common, arrays = append(h.Common, len(*array)), append(arrays, *array)
	}
	for _, named := range c.Ranks {
		lengths := map[string]int{}
		for _, name := range slices.Sorted(maps.Keys(named)) {
			lengths[name], arrays = len(named[name]), append(arrays, named[name])
		}
		h.Ranks = append(h.Ranks, lengths)
	}
	checksum := crc32.NewIEEE()
	out := io.MultiWriter(file, checksum)
	version := 1
	if c.Command != "" {
		version = formatVersion
	}
	_, err := fmt.Fprintf(out, firstLine, version)
	if err == nil {
		err = json.NewEncoder(out).Encode(h)
	}
	for _, array := range arrays {
		if err == nil {
			err = writeNumbers(out, array)
		}
	}
	if err == nil {
		_, err = out.Write(c.Fits)
	}
	if err != nil {
		return err
	}
	return binary.Write(file, binary.LittleEndian, checksum.Sum32())
}

func writeNumbers(out io.Writer, array []float64) error {
	var buffer []byte
	for part := range slices.Chunk(array, 1<<13) {
		buffer, _ = binary.Append(buffer[:0], binary.LittleEndian, part) // it fails only for other types
		if _, err := out.Write(buffer); err != nil {
			return err
		}
	}
	return nil
}

// Checksum tells arrays apart by their bits.
func Checksum(array []float64) uint64 {
	first, second := crc32.NewIEEE(), crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_ = writeNumbers(io.MultiWriter(first, second), array) // a hash never fails
	return uint64(first.Sum32())<<32 | uint64(second.Sum32())
}

// Load reads the checkpoint in a run's output folder.
func Load(dir string) (*Checkpoint, error) {
	path := filepath.Join(dir, outdir.Checkpoint)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("there is no checkpoint in %s: its run has finished, or was killed before the first one, or had another --out", dir)
	} else if err != nil {
		return nil, fault.Input("cannot resume: %w", err)
	}
	c, err := decode(content)
	if err != nil {
		return nil, fault.Input("%s %w", path, err)
	}
	c.Path = path
	return c, nil
}

var errMalformed = errors.New("is damaged: its header does not describe its content")

func decode(content []byte) (*Checkpoint, error) {
	var version int
	if _, err := fmt.Fscanf(bytes.NewReader(content), firstLine, &version); err != nil || version < 1 {
		return nil, errors.New("is damaged, or is not an admmhost checkpoint")
	}
	if version > formatVersion {
		return nil, fmt.Errorf("has format version %d, which is newer than this admmhost reads (%d); upgrade admmhost", version, formatVersion)
	}
	end := len(content) - crc32.Size
	if crc32.ChecksumIEEE(content[:end]) != binary.LittleEndian.Uint32(content[end:]) {
		return nil, errors.New("is damaged: its checksum is wrong")
	}
	var h header
	parts := bytes.SplitN(content[:end], []byte("\n"), 3)
	if len(parts) < 3 || json.Unmarshal(parts[1], &h) != nil {
		return nil, errMalformed
	}
	return h.withArrays(parts[2])
}

func (h header) withArrays(numbers []byte) (*Checkpoint, error) {
	c := &Checkpoint{Command: h.Command, Config: h.Config, Identity: h.Identity}
	sound := len(h.Common) == len(c.common()) && len(h.Ranks) > 0
	next := func(length int) []float64 {
		if sound = sound && length >= 0 && length <= len(numbers)/8; !sound || length == 0 {
			return nil
		}
		array := make([]float64, length)
		read, _ := binary.Decode(numbers, binary.LittleEndian, array) // the length was checked
		numbers = numbers[read:]
		return array
	}
	for i, array := range c.common() {
		if sound {
			*array = next(h.Common[i])
		}
	}
	for _, lengths := range h.Ranks {
		named := map[string][]float64{}
		for _, name := range slices.Sorted(maps.Keys(lengths)) {
			named[name] = next(lengths[name])
		}
		c.Ranks = append(c.Ranks, named)
	}
	if !sound || len(numbers) != h.FitBytes {
		return nil, errMalformed
	}
	if h.FitBytes > 0 {
		c.Fits = numbers
	}
	return c, nil
}
