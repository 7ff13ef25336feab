// Package admmhost holds the SDK's source, so that an installed binary can compile an objective
// with no checkout. The Go API is package host, and objectives import package sdk.
package admmhost

import "embed"

// Source is the SDK, the packages that it may import, and the versions of its dependencies.
// An embed pattern cannot exclude, so these list the endings that are not _test.go.
//
//go:embed go.mod go.sum LICENSE
//go:embed sdk/*[^t].go sdk/*/*[^t].go internal/*/*[^t].[gs]*
//go:embed sdk/*[^s]t.go sdk/*/*[^s]t.go internal/*/*[^s]t.go
//go:embed sdk/*/*[^_]???t.go internal/*/*[^_]???t.go
var Source embed.FS
