// Package program names the files of programs as a system wants them. A system is a value of runtime.GOOS.
package program

import (
	"os"
	"path/filepath"
	"strings"
)

// Name gives the path at which to write a program. Windows runs none without the ending .exe.
func Name(path, system string) string {
	if system == "windows" && !strings.EqualFold(filepath.Ext(path), ".exe") {
		return path + ".exe"
	}
	return path
}

// Find gives the file that a path to a program means, with or without its ending.
func Find(path, system string) string {
	named := Name(path, system)
	if info, err := os.Stat(named); err == nil && !info.IsDir() {
		return named
	}
	return path
}
