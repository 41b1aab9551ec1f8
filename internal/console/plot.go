package console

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

// newPlot draws columns side by side, on a scale that ends at a round number.
func (l *language) newPlot(title string, columns []column) plot {
	p, top, n := plot{Title: title}, int64(2), int64(len(columns))
	for _, c := range columns {
		top = max(top, roundUp(c.value))
	}
	for _, level := range []int64{0, top / 2, top} {
		p.Up = append(p.Up, tick{At: share(top-level, top), Text: l.number(level)})
	}
	for i, c := range columns {
		if c.label != "" && i%((len(columns)+3)/4) == 0 { // four fit on a phone
			p.Across = append(p.Across, tick{At: share(int64(i), n), Text: c.label})
		}
		if c.value > 0 {
			height := max(100*c.value, top) // so that the least still shows
			p.Bars = append(p.Bars, bar{share(10*int64(i)+1, 10*n), share(100*top-height, 100*top), share(8, 10*n), share(height, 100*top), c.title})
		}
	}
	return p
}

// roundUp returns the least round and even number that is at least n.
func roundUp(n int64) int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, step := range []int64{2, 4, 6, 10} {
			if step*scale >= n {
				return step * scale
			}
		}
	}
}
