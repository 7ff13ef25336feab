// Command admmhost-grouplasso is the grouplasso objective as a plugin binary of its own.
package main

import (
	"github.com/admmhost/admmhost/plugins/grouplasso"
	"github.com/admmhost/admmhost/sdk"
)

func main() {
	sdk.Serve(grouplasso.Objective())
}
