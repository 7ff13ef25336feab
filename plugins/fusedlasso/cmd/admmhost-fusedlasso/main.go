// Command admmhost-fusedlasso is the fusedlasso objective as a plugin binary of its own.
package main

import (
	"github.com/admmhost/admmhost/plugins/fusedlasso"
	"github.com/admmhost/admmhost/sdk"
)

func main() {
	sdk.Serve(fusedlasso.Objective())
}
