package spelling

import "testing"

func TestOnlyALikelySlipIsCorrected(t *testing.T) {
	known := []string{"test", "train", "tol", "max_passes", "max_time", "standardize", "mu", "hinge", "sag-admm", "svrg-admm", "p"}
	for typed, want := range map[string]string{
		"Test": "test", "tset": "test", "tool": "tol", "max-passes": "max_passes", "maxtime": "max_time", "nu": "mu",
		"standardise": "standardize", "standerdise": "standardize", "tolerance": "tol", "svrg": "svrg-admm",
		"offset": "", "test_size": "", "max_iter": "", "ridge": "", "sgd-admm": "", "lambda": "", "q": "", "": "", "温度": "",
	} {
		if got, found := Meant(typed, known); got != want || found != (want != "") {
			t.Errorf("%q gives %q, not %q", typed, got, want)
		}
	}
}
