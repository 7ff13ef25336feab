// Package admmhost holds the project's source, so that an installed binary can compile an objective,
// or write a module for a method, with no checkout. The Go API is package host, and objectives import package sdk.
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

// HostSource is what package host/cli needs besides Source. It includes the tests beside those files.
//
//go:embed source.go plugins/*.go plugins/*/*.go internal/script/*/*.go internal/script/library/types
//go:embed host/*.go host/*/*.go host/*/*/*.go host/*/*/*/*.go host/*/*/*/*/*.go host/internal/*/*.html
var HostSource embed.FS
