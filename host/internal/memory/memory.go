// Package memory says how much memory this process may use.
package memory

import (
	"sync"

	"github.com/admmhost/admmhost/internal/fault"
)

// unknown stands for a size that the system does not tell. It is a bound for nearly any machine.
const unknown = 1 << 40

// Limit gives the bytes that this process can have at most.
var Limit = sync.OnceValue(machineMemory)

// CheckFits refuses an allocation that would end the process.
func CheckFits(name, what string, bytes int) error {
	if limit := Limit(); bytes > limit {
		const gib = 1 << 30
		return fault.Input("%s: %s needs %.1f GiB, and this machine allows %.1f GiB; `admmhost convert` stores a matrix so that it need not fit in memory",
			name, what, float64(bytes)/gib, float64(limit)/gib)
	}
	return nil
}
