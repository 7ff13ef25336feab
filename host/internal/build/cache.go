package build

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/admmhost/admmhost"

	"github.com/admmhost/admmhost/host/internal/program"
)

// keepFor is how long an unused entry stays in the cache.
const keepFor = 14 * 24 * time.Hour

// cache holds copies of the SDK and binaries, named by content. Each appears by a rename, so any
// number of runs can share it.
type cache struct {
	dir string
	sdk string // a digest of the SDK's source
}

func openCache() (cache, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return cache{}, fmt.Errorf("there is no folder to keep compiled objectives in: %w", err)
	}
	digest := sha256.New()
	err = fs.WalkDir(admmhost.Source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := admmhost.Source.ReadFile(path)
		fmt.Fprintf(digest, "%s %d\n%s", path, len(content), content)
		return err
	})
	if err != nil {
		return cache{}, err
	}
	c := cache{dir: filepath.Join(root, "admmhost", "build"), sdk: fmt.Sprintf("%.12x", digest.Sum(nil))}
	return c, os.MkdirAll(c.dir, 0o700)
}

// find gives the place of the binary for a source text, and whether it is there.
func (c cache) find(source []byte) (path string, found bool) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %s/%s\n%s", c.sdk, runtime.GOOS, runtime.GOARCH, source))
	path = filepath.Join(c.dir, program.Name(fmt.Sprintf("plugin-%.12x", digest[:]), runtime.GOOS))
	return path, touch(path)
}

// touch marks an entry as used, if it exists.
func touch(path string) bool { return os.Chtimes(path, time.Time{}, time.Now()) == nil }

// module gives the folder of the SDK's module. If it is missing, it is first written under work.
func (c cache) module(work string) (string, error) {
	dir, staged := filepath.Join(c.dir, "sdk-"+c.sdk), filepath.Join(work, "sdk")
	if touch(dir) {
		return dir, nil
	}
	if err := os.CopyFS(staged, admmhost.Source); err != nil {
		return "", err
	}
	// The rename fails if another run has been quicker.
	if err := os.Rename(staged, dir); err != nil && !touch(dir) {
		return "", err
	}
	return dir, nil
}

// prune removes what has not been used for a while. What it cannot remove does no harm.
func (c cache) prune() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.RemoveAll(filepath.Join(c.dir, entry.Name()))
		}
	}
}
