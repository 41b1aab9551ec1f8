// Package plot lays out bar charts as inline SVG. Positions are percentages, so a chart fits any width while its text keeps its size.
package plot

import (
	"slices"
	"strconv"
)

// Bar is a rectangle in a plot.
type Bar struct {
	X, Y, Width, Height string
	Column
}

// Tick is a labelled line across a plot.
type Tick struct{ At, Text, Note string }

// Chart is a bar chart.
type Chart struct {
	Title      string
	Bars       []Bar
	Across, Up []Tick
}

// Column is one value to plot.
type Column struct {
	Value int64
	// Label goes on the axis, at the column's left edge. Title is the bar's tooltip.
	Label, Title string
	// Link is where the bar leads, if anywhere. Unfinished marks a value that is still growing.
	Link       string
	Unfinished bool
}

// New draws columns side by side. The levels start at 0, and are drawn evenly
// spaced whatever their values. A column above the last level is cut off there.
func New(title string, columns []Column, levels []int64, name func(level int64) string) Chart {
	const band = 1000 // the height from one level to the next
	p, top, n := Chart{Title: title}, band*int64(len(levels)-1), int64(len(columns))
	for i, level := range levels {
		p.Up = append(p.Up, Tick{At: Share(top-band*int64(i), top), Text: name(level)})
	}
	for i, c := range columns {
		if c.Label != "" && i%((len(columns)+23)/24*6) == 0 { // At most four labels, at multiples of six columns, which are round times.
			p.Across = append(p.Across, Tick{At: Share(int64(i), n), Text: c.Label})
		}
		if c.Value <= 0 {
			continue
		}
		height := top
		if above, _ := slices.BinarySearch(levels, c.Value); above < len(levels) {
			floor := levels[above-1]
			height = max(band*int64(above-1)+band*(c.Value-floor)/(levels[above]-floor), top/100) // The smallest bar must still be visible.
		}
		p.Bars = append(p.Bars, Bar{Share(10*int64(i)+1, 10*n), Share(top-height, top), Share(8, 10*n), Share(height, top), c})
	}
	return p
}

// Linear returns three evenly spaced levels. The last is the smallest round number that is n or more.
func Linear(n int64) []int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, tenths := range []int64{10, 12, 15, 20, 25, 30, 40, 50, 60, 80} {
			if step := tenths * scale / 10; 2*step >= n {
				return []int64{0, step, 2 * step}
			}
		}
	}
}

// Share formats part/whole as a percentage, for a position or a size in SVG.
func Share[T ~int64](part, whole T) string {
	return strconv.FormatFloat(100*float64(part)/float64(max(whole, 1)), 'f', 2, 64) + "%"
}
