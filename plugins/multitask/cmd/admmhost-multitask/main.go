// Command admmhost-multitask is the multitask objective as a plugin binary of its own.
package main

import (
	"github.com/admmhost/admmhost/plugins/multitask"
	"github.com/admmhost/admmhost/sdk"
)

func main() {
	sdk.Serve(multitask.Objective())
}
