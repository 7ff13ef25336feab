package experiment

import (
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/plugins/lasso"
)

var ballast []byte

func BenchmarkZ(b *testing.B) {
	debug.SetGCPercent(5)
	ballast = make([]byte, 384<<20)
	data := load(b, "../../../shared/data/"+os.Getenv("D"))
	for _, s := range strings.Split(os.Getenv("S"), ";") {
		b.Run(s, func(b *testing.B) {
			passes := 0.0
			for b.Loop() {
				passes = 0
				for _, p := range must(Path(b.Context(), lasso.Objective(), data, strings.Fields("data.standardize=true solver.threads=1 "+os.Getenv("L")+" "+s)...)).Points {
					passes += float64(p.Passes)
				}
			}
			b.ReportMetric(passes, "passes")
		})
	}
}
