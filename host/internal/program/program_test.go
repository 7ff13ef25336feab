package program

import (
	"os"
	"testing"
)

func TestOnlyWindowsAddsTheEnding(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("built.exe", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ path, system, name, found string }{
		{"built", "windows", "built.exe", "built.exe"},
		{"built.exe", "windows", "built.exe", "built.exe"},
		{"OTHER.EXE", "windows", "OTHER.EXE", "OTHER.EXE"},
		{"absent.v2", "windows", "absent.v2.exe", "absent.v2"},
		{"built", "linux", "built", "built"},
	} {
		if name, found := Name(c.path, c.system), Find(c.path, c.system); name != c.name || found != c.found {
			t.Errorf("got %s and %s, want %+v", name, found, c)
		}
	}
}
