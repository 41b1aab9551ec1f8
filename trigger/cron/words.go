package cron

import "fmt"

// A phrase is an error, or a part of one. It keeps its format apart from its arguments, so that a program can translate it.
type phrase struct {
	format string
	args   []any
}

func say(format string, args ...any) error { return &phrase{format, args} }

func (p *phrase) Error() string { return fmt.Sprintf(p.format, p.args...) }

// Words returns the English format and its arguments, some of which may be phrases too.
func (p *phrase) Words() (format string, args []any) { return p.format, p.args }
