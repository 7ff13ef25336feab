//go:build race

package main

func init() { builtWithRace = true }
