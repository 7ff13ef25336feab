//go:build !unix

package wire

func killOwnGroup(string) {}
