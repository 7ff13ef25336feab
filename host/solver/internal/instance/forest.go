package instance

// Forest links numbers into disjoint sets. Each entry is a number's parent, and a root is its own.
type Forest []int32

// Root names i's set, and shortens the way there.
func (f Forest) Root(i int32) int32 {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

// Join merges two numbers' sets under the lesser root.
func (f Forest) Join(i, j int32) {
	i, j = f.Root(i), f.Root(j)
	f[max(i, j)] = min(i, j)
}
