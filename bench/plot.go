package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	labelWidth = 240
	axisWidth  = 280
	panelWidth = axisWidth + 70 // with room for the longest figure
	rowHeight  = 26
	top        = 64
)

// plot draws the steady and burst scenarios on MySQL, side by side, as SVG.
func plot(r *results) string {
	rows := slices.DeleteFunc(scenarioNamed("steady").entrants, func(e entrant) bool {
		return e.Database != "mysql" || len(r.of("steady", e))+len(r.of("burst", e)) == 0
	})
	bottom := top + rowHeight*len(rows)
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#24292f">
<title>Lateness of pintuan and its peers</title>
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="%d" y="%d" fill="#57606a" font-size="12">Commit time minus due time; less is better. The median of the runs, and a line from the least to the most.</text>
`, labelWidth+2*panelWidth, bottom+56, labelWidth, bottom+44)
	for i, e := range rows {
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", labelWidth-14, middle(i)+4, e)
	}
	panel{labelWidth, "steady", "p99, ms, on a logarithmic scale", p99, true}.draw(&svg, r, rows)
	panel{labelWidth + panelWidth, "burst", "Until the last has opened, ms", last, false}.draw(&svg, r, rows)
	return svg.String() + "</svg>\n"
}

func middle(row int) int { return top + rowHeight*row + rowHeight/2 }

// panel is one metric of one scenario. A logarithmic one has dots, since a bar needs a zero.
type panel struct {
	left        float64
	scenario    string
	subtitle    string
	metric      metric
	logarithmic bool
}

func (p panel) draw(svg *strings.Builder, r *results, rows []entrant) {
	most := 10.0
	for _, e := range rows {
		if s := r.of(p.scenario, e).spread(p.metric); !s.missing() {
			most = max(most, s.most)
		}
	}
	ticks, x := p.axis(most)
	bottom := top + rowHeight*len(rows)
	fmt.Fprintf(svg, `<text x="%.0f" y="28" font-weight="bold" font-size="15">%s</text><text x="%.0[1]f" y="48" fill="#57606a">%[3]s</text>`+"\n",
		p.left, scenarioNamed(p.scenario).title, p.subtitle)
	for _, tick := range ticks {
		fmt.Fprintf(svg, `<path d="M%.1f %dV%d" stroke="#e1e4e8"/><text x="%.1[1]f" y="%[4]d" text-anchor="middle" fill="#57606a" font-size="11">%s</text>`+"\n",
			x(tick), top, bottom, bottom+16, figure(tick))
	}
	for i, e := range rows {
		s, y, colour := r.of(p.scenario, e).spread(p.metric), middle(i), "#8c959f"
		if s.missing() {
			continue
		}
		if e.Contender == product {
			colour = "#d9381e"
		}
		if p.logarithmic {
			fmt.Fprintf(svg, `<circle cx="%.1f" cy="%d" r="6" fill="%s"/>`, x(s.median), y, colour)
		} else {
			fmt.Fprintf(svg, `<path d="M%.1f %dH%.1f" stroke="%s" stroke-width="14"/>`, p.left, y, x(s.median), colour)
		}
		fmt.Fprintf(svg, `<path d="M%.1f %dH%.1f" stroke="#24292f"/><text x="%.1f" y="%d">%s</text>`+"\n",
			x(s.least), y, x(s.most), x(s.most)+10, y+4, figure(s.median))
	}
}

// axis returns round values that reach most, and where on the page a value goes.
func (p panel) axis(most float64) (ticks []float64, x func(float64) float64) {
	if p.logarithmic {
		decades := math.Ceil(math.Log10(most))
		for i := range int(decades) + 1 {
			ticks = append(ticks, math.Pow10(i))
		}
		return ticks, func(v float64) float64 { return p.left + axisWidth*math.Log10(max(v, 1))/decades }
	}
	step := math.Pow10(int(math.Log10(most)))
	if most/step > 5 {
		step *= 2
	} else if most/step < 2 {
		step /= 2
	}
	steps := math.Ceil(most / step)
	for i := range int(steps) + 1 {
		ticks = append(ticks, float64(i)*step)
	}
	return ticks, func(v float64) float64 { return p.left + axisWidth*v/(steps*step) }
}
