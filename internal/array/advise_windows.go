package array

// ReadAhead leaves that to the system.
func ReadAhead[T Stored]([]T) {}
