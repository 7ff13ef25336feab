package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// extreme bounds what an axis shows, so that its own arithmetic cannot overflow.
const extreme = 1e150

// longestName is the most room that a name may take as a tick's label.
const longestName = 70

func (a Axis) shows(x float64) bool {
	return math.Abs(x) <= extreme && (!a.Log || x >= 1/extreme)
}

// span gives a range that covers the values, within the axis's limits.
func (a Axis) span(series [][]float64, padding float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, values := range series {
		for _, x := range values {
			if a.shows(x) {
				low, high = min(low, x), max(high, x)
			}
		}
	}
	if low > high {
		low, high = 1, 1
	}
	if a.Fixed && a.shows(a.Max) {
		// A logarithm cannot start at 0, and starts with the data.
		if high, padding = a.Max, 0; a.shows(a.Min) {
			low = a.Min
		}
		low = min(low, high)
	} else if a.Min < a.Max && !a.Fixed {
		low, high = min(max(low, a.Min), a.Max), min(max(high, a.Min), a.Max)
	}
	if a.Log {
		factor := math.Pow(high/low, padding)
		if high < low*(1+1e-9) {
			factor = 2
		}
		return low / factor, high * factor
	}
	room := padding * (high - low)
	if size := max(math.Abs(low), math.Abs(high)); size < 1/extreme {
		room = 1
	} else if high-low <= 1e-12*size {
		room = size / 10
	}
	return low - room, high + room
}

// setUp styles one of a plot's axes, which is length long.
func (a Axis) setUp(axis *plot.Axis, low, high float64, length vg.Length) {
	axis.Min, axis.Max, axis.Padding = low, high, 0
	axis.Label.Text, axis.Label.Padding = fit(a.Label, labelSize, length), 3
	axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(labelSize), sans(tickSize)
	axis.Tick.Length, axis.Tick.Marker = 4, plot.TickerFunc(linearTicks)
	if a.Whole {
		axis.Tick.Marker = plot.TickerFunc(wholeTicks)
	}
	if a.Log {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
	}
	if a.Reverse {
		axis.Scale = plot.InvertedScale{Normalizer: axis.Scale}
	}
}

// nameUpright labels the places 1, 2 and so on with names that read upwards, so that none need be left out.
func nameUpright(axis *plot.Axis, names []string) {
	var ticks plot.ConstantTicks
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: float64(i + 1), Label: fit(name, tickSize, longestName) + " "})
	}
	axis.Tick.Marker = ticks
	axis.Tick.Label.Rotation, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
}

// linearTicks labels three to seven round numbers.
func linearTicks(low, high float64) []plot.Tick {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/7)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 7 {
			step *= factor
		}
	}
	var ticks []plot.Tick
	for k := math.Ceil(low / step); k*step <= high+step*1e-9; k++ {
		ticks = append(ticks, tickAt(k*step))
	}
	return ticks
}

func wholeTicks(low, high float64) []plot.Tick {
	return slices.DeleteFunc(linearTicks(low, high), func(t plot.Tick) bool { return math.Abs(t.Value-math.Round(t.Value)) > 1e-9 })
}

// logTicks labels powers of ten, and also numbers between them where the range is short.
func logTicks(low, high float64) []plot.Tick {
	decades := math.Log10(high / low)
	if decades < 0.9 {
		return linearTicks(low, high)
	}
	stride := int(decades/8) + 1
	var ticks []plot.Tick
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for digit := 1; digit < 10; digit++ {
			x := float64(digit) * math.Pow10(power)
			switch {
			case x < low || x > high:
			case decades < 2 && (digit == 1 || digit == 2 || digit == 5):
				ticks = append(ticks, tickAt(x))
			case digit == 1 && power%stride == 0:
				ticks = append(ticks, plot.Tick{Value: x, Label: "1e" + strconv.Itoa(power)})
			case decades < 6 || digit == 1 && decades < 40:
				ticks = append(ticks, plot.Tick{Value: x})
			}
		}
	}
	return ticks
}

func tickAt(x float64) plot.Tick {
	if x == 0 {
		return plot.Tick{Label: "0"}
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64)
	label := strconv.FormatFloat(rounded, 'g', -1, 64)
	return plot.Tick{Value: x, Label: strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(label)}
}
