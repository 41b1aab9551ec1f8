// Demo starts pintuan and the example shop on a new SQLite database, plays a
// group-buy, a platform sale and a group-buy with tiers, and tells them as they happen.
// It then leaves the console and the storefront running until it is interrupted.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	bin := flag.String("bin", "bin", "the folder that holds the programs pintuan and shop")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, *bin, os.Stdout); err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, bin string, out io.Writer) error {
	s, err := newStage(ctx, bin)
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.setUp(); err != nil {
		return err
	}
	n := &narrator{stage: s, out: out, start: time.Now()}
	fmt.Fprintf(out, "Watch the storefront meanwhile: %s\n", s.shopURL)
	if err := (&story{narrator: n}).play(); err != nil {
		return err
	}
	if err := (&platformStory{narrator: n}).play(); err != nil {
		return err
	}
	if err := (&tiersStory{narrator: n}).play(); err != nil {
		return err
	}

	password, err := s.pintuan("user", "create", "--name", "demo", "--role", "admin")
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nThe console has all of this: %s\nSign in as demo, with the password %s\n", s.serviceURL, password)
	fmt.Fprintf(out, "The storefront has the oolong's tiers, a team to join, and a flash sale: %s\nEach tab of your browser is another buyer.\n", s.shopURL)
	fmt.Fprint(out, "What you do there is told here. Ctrl-C stops everything and deletes the data.\n\n")
	return n.follow(func() bool { return false })
}
