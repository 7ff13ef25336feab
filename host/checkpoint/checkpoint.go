// Package checkpoint stores the state of an unfinished run, with what the run was made from.
package checkpoint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
)

// Checkpoint is a run at the end of an epoch, or a path or cross-validation at the end of a fit.
type Checkpoint struct {
	// Path is the file that it was loaded from.
	Path string
	// Command is path or cv, or empty for a run. Those two keep their state in Fits, in a form of their own.
	Command string
	Fits    []byte
	// Config repeats the run, in YAML.
	Config   string
	Identity Identity
	// Trace holds the epochs so far, as rows of numbers.
	Trace []float64
	Point solver.Point
	// Ranks holds the solver's arrays: all of rank 0's, and those in which each other rank differs.
	Ranks []map[string][]float64
}

// Identity is all that a solve's steps depend on, by key.
type Identity struct {
	Settings map[string]string
	// Contents holds checksums of what keys name, so that files may move.
	Contents map[string]string
}

// State gives what one rank's solver resumes from.
func (c *Checkpoint) State(rank int) *solver.Checkpoint {
	arrays := maps.Clone(c.Ranks[0])
	maps.Copy(arrays, c.Ranks[rank])
	return &solver.Checkpoint{Point: c.Point, Arrays: arrays}
}

// CheckCommand refuses a checkpoint that a command other than run, path or cv, as named, has made.
func (c *Checkpoint) CheckCommand(name string) error {
	if maker := cmp.Or(c.Command, "run"); maker != name {
		return fault.Input("%s was made by admmhost %s; continue it with admmhost %[2]s --resume", c.Path, maker)
	}
	return nil
}

// Check refuses a run other than the one that made the checkpoint, and names what differs.
func (c *Checkpoint) Check(now Identity, ranks int) error {
	const advice = "; undo the change, or start a new run, with --warm-start if a model was saved"
	if len(c.Ranks) != ranks {
		return fault.Input("%s was made by %d ranks, and this run has %d%s", c.Path, len(c.Ranks), ranks, advice)
	}
	var was []string
	settings, contents := c.Identity.Changes(now)
	for _, key := range settings {
		was = append(was, fmt.Sprintf("%s %s (now %s)", key, cmp.Or(c.Identity.Settings[key], "unset"), cmp.Or(now.Settings[key], "unset")))
	}
	for _, key := range contents {
		was = append(was, "other content in "+key)
	}
	if was != nil {
		return fault.Input("%s was made with %s%s", c.Path, strings.Join(was, ", "), advice)
	}
	return nil
}

// Changes lists the keys that differ, in order. A key that only one side knows is another version's,
// or is yet to be checked.
func (id Identity) Changes(now Identity) (settings, contents []string) {
	return changes(id.Settings, now.Settings), changes(id.Contents, now.Contents)
}

func changes(before, now map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(key string) bool {
		text, known := now[key]
		return !known || text == before[key]
	})
}
