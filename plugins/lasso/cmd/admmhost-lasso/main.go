// Command admmhost-lasso is the lasso objective as a plugin binary of its own.
package main

import (
	"github.com/admmhost/admmhost/plugins/lasso"
	"github.com/admmhost/admmhost/sdk"
)

func main() {
	sdk.Serve(lasso.Objective())
}
