package objective_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-plugin"

	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk"
)

var (
	badScript  = program("bad script", func() error { return fault.Input("f.go:3:1: undefined: x") })
	notServing = program("not serving", func() error {
		fmt.Println("hello")
		return nil
	})
	earlyPanic = program("early panic", func() error {
		panic("too soon") // in main
	})
	otherVersion = program("other version", func() error {
		fmt.Println("1|999|unix|/nowhere|grpc|")
		time.Sleep(time.Hour)
		return nil
	})
	noSocket = program("no socket", func() error {
		return errors.Join(os.Remove(os.Getenv(plugin.EnvUnixSocketDir)), programs[doubling]())
	})
	movingAway = program("moving away", func() error { return errors.Join(os.Chdir("/"), programs[doubling]()) })
	neverReady = program("never ready", func() error {
		fmt.Println("waiting")
		time.Sleep(time.Hour)
		return nil
	})
)

func TestStartFailuresAreExplained(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		options objective.Options
		pattern string
		input   bool
	}{
		{objective.Options{}, "no objective is named.*fusedlasso, grouplasso, lasso, multitask", true},
		{objective.Options{Plugin: "lasso", Script: "f.go"}, "only one", true},
		{objective.Options{Plugin: "laso"}, `no plugin "laso"; did you mean lasso\?`, true},
		{objective.Options{Plugin: "bin/absent"}, "plugin bin/absent: ", true},
		{objective.Options{Plugin: "launch.go"}, "--script", true},
		{objective.Options{Plugin: "../../../sdk"}, "is a folder", true},
		{objective.Options{Plugin: "../../../go.mod"}, "not a program", true},
		{objective.Options{Script: badScript}, "^f.go:3:1: undefined: x$", true},
		{objective.Options{Script: notServing}, `must call sdk.Serve; it printed "hello"`, true},
		{objective.Options{Script: earlyPanic}, "crashed at " + placeOf(t, "in main") + ": panic: too soon$", false},
		{objective.Options{Script: otherVersion}, "another version of admmhost", true},
		{objective.Options{Script: neverReady, Timeout: time.Second}, `within 1s; it printed "waiting"`, false},
	} {
		_, err := launch(t, test.options).Describe()
		if wantError(t, err, test.pattern); fault.IsInput(err) != test.input {
			t.Errorf("%v: marked as bad input is %v", err, !test.input)
		}
	}
}

func TestFailureToListenIsNotBlamedOnMain(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no socket")
	}
	_, err := launch(t, objective.Options{Script: noSocket}).Describe()
	if wantError(t, err, "exited with status 1 before it served.*no such file"); fault.IsInput(err) {
		t.Error("it is marked as bad input")
	}
}

func TestCloseDuringTheStart(t *testing.T) {
	for delay := range 8 {
		o := launch(t, objective.Options{Script: neverReady, Timeout: time.Hour})
		time.Sleep(time.Duration(delay*delay) * 100 * time.Microsecond)
		o.Close()
		if _, err := o.Describe(); err == nil || o.Err() != nil {
			t.Error(err, o.Err())
		}
	}
}

func TestInterruptDuringTheStart(t *testing.T) {
	ctx, interrupt := context.WithCancel(context.Background())
	o := objective.Launch(ctx, objective.Options{Script: neverReady, Executable: os.Args[0]})
	defer o.Close()
	time.AfterFunc(20*time.Millisecond, interrupt)
	if _, err := o.Describe(); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestPluginByPath(t *testing.T) {
	t.Setenv(roleVariable, doubling)
	o := launch(t, objective.Options{Plugin: os.Args[0]})
	if got := callProx(define(t, o, smallInput()), 4); got[0] != 8 {
		t.Error(got, o.Err())
	}
}

func TestPluginRunByHandSaysWhatItIs(t *testing.T) {
	t.Setenv(roleVariable, doubling)
	output, err := exec.Command(os.Args[0]).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "admmhost run --plugin "+os.Args[0]) {
		t.Errorf("%v: %s", err, output)
	}
}

var showingEnvironment = serve("showing environment", func(sdk.Input) (sdk.Problem, error) {
	return sdk.Problem{}, errors.New(strings.Join(os.Environ(), " "))
})

func TestChildKeepsTheEnvironmentButForLaunchers(t *testing.T) {
	for _, name := range []string{
		"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "HYDRA_HOST_FILE",
		"PLUGIN_PROTOCOL_VERSIONS", "PLUGIN_UNIX_SOCKET_DIR", "PLUGIN_CLIENT_CERT", "ADMMHOSTPLUGIN", "YAEGI_NO_RUN",
	} {
		t.Setenv(name, "from-the-host")
	}
	t.Setenv("LICENCE_SERVER", "kept")
	_, err := tryDefine(launch(t, objective.Options{Script: showingEnvironment}), nil)
	if text := fmt.Sprint(err); strings.Contains(text, "from-the-host") || !strings.Contains(text, "LICENCE_SERVER=kept") {
		t.Error("the child has a launcher's variable, or lacks the user's")
	}
}

func TestAwkwardTemporaryFolders(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no socket")
	}
	parent, err := os.MkdirTemp("", "") // t.TempDir may itself be too long
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(parent)
	t.Chdir(parent)
	long := strings.Repeat("long", 40)
	if err := errors.Join(os.Mkdir(long, 0o700), os.Mkdir("a|b", 0o700), os.Mkdir("a\nb", 0o700), os.WriteFile("file", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	dirs := []string{"."}
	for _, name := range []string{long, "absent", "file", "a|b", "a\nb"} {
		dirs = append(dirs, filepath.Join(parent, name))
	}
	for _, dir := range dirs {
		t.Setenv("TMPDIR", dir)
		if _, err := launch(t, objective.Options{Script: movingAway, Timeout: 5 * time.Second}).Describe(); err != nil {
			t.Errorf("in %q: %v", dir, err)
		}
	}
}
