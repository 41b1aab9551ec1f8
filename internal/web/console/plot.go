package console

import "slices"

// Plots are inline SVG whose places are percentages, so they take any width
// while their text keeps its size.

// bar is a rectangle in a plot.
type bar struct{ X, Y, Width, Height, Title string }

// tick is a labelled line across a plot.
type tick struct{ At, Text, Note string }

// plot is a bar chart.
type plot struct {
	Title      string
	Bars       []bar
	Across, Up []tick
}

// column is one value to plot, and what to say of it.
type column struct {
	value int64
	// label goes on the axis, at the column's left edge.
	label, title string
}

// newPlot draws columns side by side. The levels rise from 0 and are evenly
// spaced, whatever their values; a column above the last is cut off there.
func newPlot(title string, columns []column, levels []int64, name func(level int64) string) plot {
	const band = 1000 // the height from one level to the next
	p, top, n := plot{Title: title}, band*int64(len(levels)-1), int64(len(columns))
	for i, level := range levels {
		p.Up = append(p.Up, tick{At: share(top-band*int64(i), top), Text: name(level)})
	}
	for i, c := range columns {
		if c.label != "" && i%((len(columns)+23)/24*6) == 0 { // at most four, at steps that are round on a clock
			p.Across = append(p.Across, tick{At: share(int64(i), n), Text: c.label})
		}
		if c.value <= 0 {
			continue
		}
		height := top
		if above, _ := slices.BinarySearch(levels, c.value); above < len(levels) {
			floor := levels[above-1]
			height = max(band*int64(above-1)+band*(c.value-floor)/(levels[above]-floor), top/100) // so that the least still shows
		}
		p.Bars = append(p.Bars, bar{share(10*int64(i)+1, 10*n), share(top-height, top), share(8, 10*n), share(height, top), c.title})
	}
	return p
}

// linear returns levels that end at the least round number that is at least n.
func linear(n int64) []int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, step := range []int64{1, 2, 3, 5} {
			if 2*step*scale >= n {
				return []int64{0, step * scale, 2 * step * scale}
			}
		}
	}
}
