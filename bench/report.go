package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// document writes the summary and the report between their marks in a folder's performance.md, and the plot beside it.
// A scenario that has no results keeps the section that it has on the page.
func document(dir string, r *results) error {
	path := filepath.Join(dir, "performance.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if len(r.Trials) == 0 {
		return fmt.Errorf("%s has no figures to write", r.path())
	}
	for part, text := range map[string]func(old string) string{
		"summary": func(string) string { return summary(r) },
		"figures": func(old string) string {
			return "![Lateness of pintuan and its peers](performance.svg)\n\n" + report(r, old)
		},
	} {
		from, to := "<!-- bench writes the "+part+" from here -->", "<!-- to here -->"
		before, rest, _ := strings.Cut(string(page), from)
		old, after, found := strings.Cut(rest, to)
		if !found {
			return fmt.Errorf("%s lacks the marks %s and %s", path, from, to)
		}
		page = fmt.Appendf(nil, "%s%s\n\n%s\n%s%s", before, from, text(old), to, after)
	}
	if err := os.WriteFile(path, page, 0o644); err != nil {
		return err
	}
	if len(r.of("steady", ours("memory"))) == 0 || len(r.of("burst", ours("memory"))) == 0 {
		return nil // The plot needs both.
	}
	return os.WriteFile(filepath.Join(dir, "performance.svg"), []byte(plot(r)), 0o644)
}

// keptNote begins a section that comes from an older report.
const keptNote = "These figures are from an earlier run, on earlier code.\n\n"

// report is the results in Markdown: for each scenario, its figures and its targets, or else its section of an older report.
func report(r *results, older string) string {
	if len(r.Trials) == 0 {
		return "Nothing has been measured.\n"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Measured on %s.\nEach figure is the median of the runs, with the least and the most in brackets.\n", r.Machine)
	if r.Scale != 1 {
		fmt.Fprintf(&out, "\nSizes and durations were %v times those in the headings, so no target is judged.\n", r.Scale)
	}
	for _, s := range scenarios() {
		heading := "\n### " + s.title + "\n\n"
		measured := slices.DeleteFunc(slices.Clone(s.entrants), func(e entrant) bool { return len(r.of(s.name, e)) == 0 })
		if len(measured) > 0 {
			out.WriteString(heading + figuresTable(r, s, measured) + targetsTable(r, s, measured))
		} else if _, rest, found := strings.Cut(older, heading); found {
			section, _, _ := strings.Cut(strings.TrimPrefix(rest, keptNote), "\n### ")
			out.WriteString(heading + keptNote + strings.TrimSpace(section) + "\n")
		}
	}
	return out.String()
}

func figuresTable(r *results, s scenario, measured []entrant) string {
	head := []string{"", "Runs"}
	for _, m := range s.columns {
		head = append(head, string(m))
	}
	table := []string{row(head...), "|---" + strings.Repeat("|--:", len(head)-1) + "|\n"}
	for _, e := range measured {
		trials := r.of(s.name, e)
		cells := []string{e.String(), fmt.Sprint(len(trials))}
		if failed := trials.failures(); failed > 0 {
			cells[1] += fmt.Sprintf(", **%d failed**", failed)
		}
		for _, m := range s.columns {
			cells = append(cells, trials.spread(m).String())
		}
		table = append(table, row(cells...))
	}
	return strings.Join(table, "")
}

// targetsTable has a line for each target, and a column for each set-up of the product.
func targetsTable(r *results, s scenario, measured []entrant) string {
	measured = slices.DeleteFunc(slices.Clone(measured), func(e entrant) bool { return e.Contender != product })
	head, lines, cells := []string{"Target"}, []string{}, map[string][]string{}
	for i, e := range measured {
		head = append(head, strings.TrimPrefix(e.String(), "pintuan, "))
		for _, t := range targets(r, s.name, e) {
			line := t.String()
			if cells[line] == nil {
				lines, cells[line] = append(lines, line), make([]string, len(measured))
			}
			cells[line][i] = verdict(t, r.Scale, r.of(s.name, e).failures())
		}
	}
	if len(lines) == 0 {
		return ""
	}
	table := []string{"\n", row(head...), strings.Repeat("|---", len(head)) + "|\n"}
	for _, line := range lines {
		table = append(table, row(append([]string{line}, cells[line]...)...))
	}
	return strings.Join(table, "")
}

func (t target) String() string {
	side := "at most"
	if t.atLeast {
		side = "at least"
	}
	return fmt.Sprintf("%s: %s %s", t.what, side, figure(t.bound))
}

func verdict(t target, scale float64, failures int) string {
	switch {
	case failures > 0:
		return "**a run failed**"
	case math.IsNaN(t.got):
		return "not measured"
	case scale != 1:
		return figure(t.got)
	case t.met():
		return figure(t.got) + ", met"
	}
	return figure(t.got) + ", **missed**"
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
