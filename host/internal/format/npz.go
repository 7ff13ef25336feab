package format

import (
	"bufio"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/stream"
)

// Archive is an npz file.
type Archive struct {
	Name string
	// Keys name its arrays.
	Keys []string

	files []*zip.File
	hold  func(release func() error)
}

// OpenArchive reads the index of an npz file. Each array that is opened gives hold its release.
func OpenArchive(f *stream.File, hold func(release func() error)) (*Archive, error) {
	content, size, err := f.Whole()
	if err != nil {
		return nil, err
	}
	index, err := zip.NewReader(content, size)
	if err != nil {
		return nil, fault.Input("%s: the npz or zip file is damaged or cut short (%w)", f.Name, err)
	}
	z := &Archive{Name: f.Name, hold: hold}
	for _, file := range index.File {
		if file.Name == "[Content_Types].xml" || file.Name == "mimetype" {
			return nil, fault.Input("%s is a workbook; save its sheet as CSV", f.Name)
		}
		// A member cannot be larger than the archive, whatever it claims.
		file.CompressedSize64 = min(file.CompressedSize64, uint64(size))
		if key, isArray := strings.CutSuffix(file.Name, ".npy"); isArray {
			z.Keys, z.files = append(z.Keys, key), append(z.files, file)
		}
	}
	if z.Keys == nil {
		return nil, fault.Input("%s is a zip file without npy arrays; unpack it, or pipe `unzip -p` into --data -", f.Name)
	}
	return z, nil
}

// Has reports whether there is an array of that name.
func (z *Archive) Has(key string) bool { return slices.Contains(z.Keys, key) }

// Array opens one of the arrays.
func (z *Archive) Array(key string) (*array.Array, error) {
	k := slices.Index(z.Keys, key)
	if k < 0 {
		return nil, fault.Input("%s lacks the array %q; it has %s", z.Name, key, fault.List(z.Keys))
	}
	name := z.Name + "[" + key + "]"
	content, err := z.files[k].Open()
	if err != nil {
		return nil, fault.Input("%s cannot be unpacked (%w)", name, err)
	}
	z.hold(content.Close)
	guarded := stream.Guard(name, content, int64(z.files[k].CompressedSize64))
	return OpenNPY(name, bufio.NewReaderSize(guarded, 64<<10), nil, z.hold)
}

// Take is Array, after which the array is no longer among the Keys.
func (z *Archive) Take(key string) (*array.Array, error) {
	a, err := z.Array(key)
	if k := slices.Index(z.Keys, key); k >= 0 {
		z.Keys, z.files = slices.Delete(z.Keys, k, k+1), slices.Delete(z.files, k, k+1)
	}
	return a, err
}
