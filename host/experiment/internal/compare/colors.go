package compare

import (
	"hash/crc32"
	"maps"
	"slices"

	"github.com/admmhost/admmhost/host/internal/figure"
	"github.com/admmhost/admmhost/host/solver"
)

// colorsOf gives each label a colour that does not depend on what else is drawn, so that figures
// from several comparisons can stand side by side. Only where one method appears under several
// labels, whose colours come from their text, may two want the same and one have to yield.
func colorsOf(methods []*method) map[string]int {
	nameOf, count := map[string]string{}, map[string]int{}
	for _, m := range methods {
		if label := m.label(false); nameOf[label] == "" {
			nameOf[label] = m.config.Solver.Name
			count[m.config.Solver.Name]++
		}
	}
	// The paper's methods have the colours that differ most, and a user's follow the bundled ones.
	order := slices.Concat(paperMethods, slices.DeleteFunc(solver.Names(), func(name string) bool { return slices.Contains(paperMethods, name) }))
	colors, taken := map[string]int{}, map[int]bool{}
	var variants []string
	for _, label := range slices.Sorted(maps.Keys(nameOf)) {
		if name := nameOf[label]; label == name || count[name] == 1 {
			colors[label] = slices.Index(order, name)
			taken[colors[label]] = true
		} else {
			variants = append(variants, label)
		}
	}
	for _, label := range variants {
		color := int(crc32.ChecksumIEEE([]byte(label)) % figure.Colors)
		for taken[color] {
			if color++; len(taken) < figure.Colors { // beyond the palette, symbols still differ
				color %= figure.Colors
			}
		}
		colors[label], taken[color] = color, true
	}
	return colors
}
