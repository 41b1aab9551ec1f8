// Package loop repeats a node's background work.
package loop

import (
	"context"
	"log/slog"
	"time"
)

// Run calls work at an interval until ctx ends, and gives each call a minute.
// It logs the first of a series of failures, and the success that ends the series.
func Run(ctx context.Context, log *slog.Logger, what string, every time.Duration, work func(context.Context) error) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		bounded, cancel := context.WithTimeout(ctx, time.Minute)
		err := work(bounded)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			log.Error(what+" fails", "error", err)
		} else if err == nil && failing {
			log.Info(what + " works again")
		}
		failing = err != nil
	}
}
