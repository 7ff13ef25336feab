package formula

import "testing"

// Any text is refused with an error, or gives a formula that can be examined and evaluated.
func FuzzCompile(f *testing.F) {
	for _, text := range []string{"log(cosh(z-y))", "log(1+exp(-y*z))", "pow(z-y, 4)/k", "sqrt(1+z*z) - 1e308*1e308", "z^2", "max(z)"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		compiled, err := Compile(text, map[string]float64{"k": 2})
		if (compiled == nil) == (err == nil) {
			t.Fatalf("%q gave %v and %v", text, compiled, err)
		}
		if err != nil {
			return
		}
		_ = compiled.Examine(1) // either answer will do
		compiled.Lipschitz(1)
		value, slope := make([]float64, 2), make([]float64, 2)
		compiled.Eval(value, slope, []float64{0, -3}, []float64{1, -1})
		compiled.Curvature(slope, []float64{0, -3}, []float64{1, -1})
	})
}
