// Bench measures pintuan beside what a shop would use instead, on private
// servers. docs/performance.md describes the method. It runs on Linux.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Scenario  []string `default:"${scenarios}" enum:"${scenarios}" help:"Of ${enum}."`
	Contender []string `default:"${contenders}" enum:"${contenders}" help:"Of ${enum}."`
	Timer     []string `default:"${timers}" enum:"${timers}" help:"pintuan's timers, of ${enum}."`
	Database  []string `default:"mysql,sqlite" enum:"mysql,sqlite" help:"Of ${enum}."`

	Runs        int           `default:"3" help:"How often to measure each. With 0, only report what is kept."`
	More        bool          `help:"Add these runs to those that are kept. Otherwise, what is measured again replaces them."`
	Scale       float64       `default:"1" help:"Multiplies every size and duration. Targets are judged only at 1."`
	Connections int           `default:"32" help:"How many transactions a peer has open at once, up to 32."`
	Pace        time.Duration `default:"250us" help:"A first guess at how long it takes to set a campaign up. If it is too short, the trial starts over."`

	Docs     string `type:"existingdir" placeholder:"DIR" help:"Write the tables into performance.md in this folder, and the plot beside it."`
	Profiles string `placeholder:"DIR" help:"Write CPU profiles of pintuan, of the measured stretch only, in this folder."`
}

func (o options) Validate() error {
	if o.Runs < 0 || o.Pace < 0 || !(o.Scale > 0) || o.Connections < 1 || o.Connections > 32 {
		return errors.New("--runs and --pace must be 0 or more, --scale above 0, and --connections from 1 to 32")
	}
	return nil
}

func (o options) chooses(e entrant) bool {
	return slices.Contains(o.Contender, e.Contender) && slices.Contains(o.Database, e.Database) &&
		(e.Timer == "" || slices.Contains(o.Timer, e.Timer))
}

func main() {
	if os.Getenv(childVariable) != "" {
		serveParent()
		return
	}
	log.SetFlags(log.Ltime)
	var o options
	command := kong.Parse(&o, kong.Name("bench"), kong.Description("Measures pintuan beside its peers, and prints Markdown. The figures are kept in results-SCALE.json."), choices())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command.FatalIfErrorf(run(ctx, o))
}

// run reports whatever it could measure, even if a trial fails or ctx ends.
func run(ctx context.Context, o options) error {
	all, err := loadResults(o.Scale)
	if err != nil {
		return err
	}
	failed := measure(ctx, o, all)
	fmt.Print(report(all, ""))
	if o.Docs != "" {
		err = document(o.Docs, all)
	}
	return errors.Join(failed, err)
}

// measure has a scenario's entrants take turns, so that a slow minute of the
// machine's falls on them all.
func measure(ctx context.Context, o options, all *results) (failed error) {
	l := newLab(ctx, o)
	defer l.close()
	if o.Runs > 0 {
		all.Machine = machine()
	}
	for _, s := range scenarios() {
		if !slices.Contains(o.Scenario, s.name) {
			continue
		}
		for run := range o.Runs {
			for _, e := range s.entrants {
				if !o.chooses(e) {
					continue
				}
				nth := run
				if o.More {
					nth = len(all.of(s.name, e))
				}
				began, what := time.Now(), fmt.Sprintf("%s, %s, run %d", s.name, e, nth+1)
				got, err := l.try(ctx, s, e, nth)
				if ctx.Err() != nil {
					return errors.Join(failed, context.Cause(ctx))
				}
				if nth == 0 {
					all.forget(s.name, e)
				}
				if err != nil {
					log.Printf("%s failed: %v", what, err)
					failed = errors.Join(failed, fmt.Errorf("%s: %w", what, err))
				} else {
					log.Printf("%s, in %.0f s: %s", what, time.Since(began).Seconds(), got.show(s.columns))
				}
				all.add(s.name, e, got, err)
				if err := all.save(); err != nil {
					return errors.Join(failed, err)
				}
			}
		}
	}
	return failed
}
