package report

// Outcome is the status, with advice if the solve did not converge.
func (s Summary) Outcome() string { return string(s.Status) + s.advice() }
