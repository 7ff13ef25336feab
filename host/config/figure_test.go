package config

import (
	"slices"
	"strings"
	"testing"
)

func TestAFiguresSettingsStayWithIt(t *testing.T) {
	c, err := FromSettings("figure.width=4", "figure.title=Main", "figure.each.convergence.y_limits=[1e-6, 1]")
	if err != nil {
		t.Fatal(err)
	}
	if s := c.StyleOf("weights", true); s.Title != "Main" || s.Width != 4 || s.YLimits != nil {
		t.Errorf("the main figure has %+v", s)
	}
	if s := c.StyleOf("convergence", false); s.Title != "" || s.Width != 4 || !slices.Equal(s.YLimits, []float64{1e-6, 1}) {
		t.Errorf("the other has %+v", s)
	}
}

func TestBadFigureSettingsAreRefused(t *testing.T) {
	for setting, want := range map[string]string{
		"figure.width=800":              "from 1 to 40 inches",
		"figure.x_limits=[5, 1]":        "the lesser first",
		"figure.each.wieghts.title=a":   "did you mean weights?",
		"figure.each.path.titel=a":      "did you mean figure.title?",
		"figure.each.path.y_limits=[1]": "two numbers",
	} {
		if _, err := FromSettings(setting); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", setting, err)
		}
	}
}
