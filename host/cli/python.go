package cli

import (
	"os"

	"github.com/admmhost/admmhost/host/internal/python"
)

// pythonCommand is hidden: only the Python package gives it.
const pythonCommand = "serve-python"

// servePython joins no MPI job, even if Python is a rank of one, and leaves signals their usual effect.
func servePython() (code int) {
	replies := os.Stdout
	os.Stdout = os.Stderr // or a method that prints would garble a reply
	executable, err := os.Executable()
	if err == nil {
		err = python.Serve(os.Stdin, replies, executable)
	}
	if err != nil {
		complain(err)
		return exitFailure
	}
	return 0
}
