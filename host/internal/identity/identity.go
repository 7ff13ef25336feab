// Package identity tells one run's settings and files from another's, for checkpoints and for ranks.
package identity

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/host/internal/program"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/plugins"
)

// Setting is a key's value. One that names a file stands for the file's content, wherever it lies.
type Setting struct {
	Text   string
	isFile bool
	// Implied marks a param that the config leaves to its default, which may follow another param.
	Implied bool
}

// File is the Setting that names a file, or none if path is empty.
func File(path string) Setting { return Setting{Text: path, isFile: path != ""} }

// Settings gives every key of the config, with the params as the objective has resolved them.
func Settings(cfg config.Config, params objective.Params) map[string]Setting {
	settings := map[string]Setting{}
	for key, text := range cfg.Texts() {
		settings[key] = Setting{Text: text}
	}
	for _, key := range []string{"objective.script", "data.train", "data.labels", "data.test", "data.test_labels"} {
		settings[key] = File(settings[key].Text)
	}
	if plugin := cfg.Objective.Plugin; !slices.Contains(plugins.Names(), plugin) {
		settings["objective.plugin"] = File(program.Find(plugin, runtime.GOOS))
	}
	if start := cfg.Solver.WarmStart; start != "" {
		settings["solver.warm_start"] = Setting{Text: "a model"}
		for _, path := range model.Paths(start) {
			settings["solver.warm_start's "+filepath.Base(path)] = File(path)
		}
	}
	for name, value := range params {
		_, given := cfg.Params[name]
		settings["params."+name] = Setting{Text: value.String(), isFile: filepath.IsAbs(value.Text), Implied: !given}
	}
	return settings
}

// Of names each file by what content gives for its path.
func Of(settings map[string]Setting, content func(path string) string) checkpoint.Identity {
	id := checkpoint.Identity{Settings: map[string]string{}, Contents: map[string]string{}}
	for key, s := range settings {
		if id.Settings[key] = s.Text; s.isFile {
			id.Settings[key], id.Contents[key] = "a file", content(s.Text)
		}
	}
	return id
}

// WholeChecksum reads all of a file or a folder.
func WholeChecksum(path string) string { return checksum(path, false) }

// SampledChecksum reads at most 16 MiB of each file.
func SampledChecksum(path string) string { return checksum(path, true) }

// checksum tells a file, or the files of a folder, from others. It leaves a pipe unread, since that
// cannot be read twice.
func checksum(path string, sampled bool) string {
	if IsPipe(path) {
		return "a pipe"
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return fileChecksum(path, sampled)
	}
	var parts []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && !strings.HasPrefix(name, ".") {
			parts = append(parts, name, checksum(filepath.Join(path, name), sampled))
		}
	}
	return strings.Join(parts, " ")
}

// fileChecksum reads all of a file, or if sampled at most 16 MiB, in pieces from its start to its end.
func fileChecksum(path string, sampled bool) string {
	const pieces, pieceSize = 256, 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return "unreadable"
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "unreadable"
	}
	sum, size := crc32.NewIEEE(), info.Size()
	if !sampled || size <= pieces*pieceSize {
		_, err = io.Copy(sum, file)
	} else {
		for piece := range int64(pieces) {
			_, failure := io.Copy(sum, io.NewSectionReader(file, (size-pieceSize)*piece/(pieces-1), pieceSize))
			err = cmp.Or(err, failure)
		}
	}
	if err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%d:%08x", size, sum.Sum32())
}

// OfSteps gives all that a solve's steps depend on, except its data.
func OfSteps(cfg config.Config, params objective.Params) checkpoint.Identity {
	return ofSections(cfg, params, nil)
}

// OfStudy gives all that the fits of a path or a cross-validation depend on, beyond rounding, except the data.
func OfStudy(cfg config.Config, params objective.Params) checkpoint.Identity {
	return ofSections(cfg, params, []string{"path", "cv"}, "solver.threads", "cv.at_once", "cv.choose")
}

// ofSections takes the keys of a solve and of some more sections, but for those that are free to change.
func ofSections(cfg config.Config, params objective.Params, sections []string, free ...string) checkpoint.Identity {
	cfg.Solver.WarmStart = ""
	sections = append(sections, "objective", "params", "data", "solver")
	free = append(free,
		"objective.compile", "objective.timeout", "data.train", "data.labels", "data.test", "data.test_labels",
		"solver.max_passes", "solver.max_time", "solver.checkpoint_interval", "solver.warm_start",
	)
	settings := Settings(cfg, params)
	maps.DeleteFunc(settings, func(key string, _ Setting) bool {
		section, _, _ := strings.Cut(key, ".")
		return !slices.Contains(sections, section) || slices.Contains(free, key)
	})
	return Of(settings, WholeChecksum)
}

// IsPipe reports whether a path can be read only once.
func IsPipe(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}
