package host

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/plugins"
)

// setting is a key's value. One that names a file stands for the file's content, wherever it lies.
type setting struct {
	text   string
	isFile bool
	// implied marks a param that the config leaves to its default, which may follow another param.
	implied bool
}

func fileSetting(path string) setting { return setting{text: path, isFile: path != ""} }

// settingsOf gives every key of the config, with the params as the objective has resolved them.
func settingsOf(cfg config.Config, params Params) map[string]setting {
	settings := map[string]setting{}
	for key, text := range cfg.Texts() {
		settings[key] = setting{text: text}
	}
	for _, key := range []string{"objective.script", "data.train", "data.labels", "data.test", "data.test_labels"} {
		settings[key] = fileSetting(settings[key].text)
	}
	if plugin := cfg.Objective.Plugin; !slices.Contains(plugins.Names(), plugin) {
		settings["objective.plugin"] = fileSetting(plugin)
	}
	if start := cfg.Solver.WarmStart; start != "" {
		settings["solver.warm_start"] = setting{text: "a model"}
		for _, path := range model.Paths(start) {
			settings["solver.warm_start's "+filepath.Base(path)] = fileSetting(path)
		}
	}
	for name, value := range params {
		_, given := cfg.Params[name]
		settings["params."+name] = setting{text: value.String(), isFile: filepath.IsAbs(value.Text), implied: !given}
	}
	return settings
}

// identityOf names each file by what content gives for its path.
func identityOf(settings map[string]setting, content func(path string) string) checkpoint.Identity {
	id := checkpoint.Identity{Settings: map[string]string{}, Contents: map[string]string{}}
	for key, s := range settings {
		if id.Settings[key] = s.text; s.isFile {
			id.Settings[key], id.Contents[key] = "a file", content(s.text)
		}
	}
	return id
}

func wholeChecksum(path string) string { return checksum(path, false) }

// checksum tells a file, or the files of a folder, from others. It leaves a pipe unread, since that
// cannot be read twice.
func checksum(path string, sampled bool) string {
	if isPipe(path) {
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
