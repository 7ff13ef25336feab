// Admmhost solves large composite convex problems. See admmhost --help.
package main

import "github.com/admmhost/admmhost/host/cli"

func main() { cli.Main() }
