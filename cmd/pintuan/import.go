package main

import (
	"context"
	"fmt"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/jobs/xxlimport"
	"github.com/pintuan/pintuan/internal/web"
)

type importCmd struct {
	XXLJob importXXLCmd `cmd:"" name:"xxl-job" help:"Make executors and paused schedules of XXL-JOB's groups and jobs. --time-zone is that of its admin."`
}

type importXXLCmd struct {
	From   string `required:"" placeholder:"DSN" help:"XXL-JOB's database, which is only read, as in user:pass@tcp(host:3306)/xxl_job."`
	DryRun bool   `help:"Print the same lines, but change nothing."`
	Resume bool   `help:"Also start the schedules whose jobs are running there. Stop its admin first."`
}

func (c importXXLCmd) Run(ctx context.Context, cfg config.Config) error {
	return withServices(ctx, cfg, func(s web.Services) error {
		source, err := xxlimport.Read(ctx, c.From)
		if err != nil {
			return fmt.Errorf("--from: %w", err)
		}
		move := xxlimport.Import{Executors: s.Executors, Schedules: s.Schedules, TimeZone: cfg.TimeZone, Resume: c.Resume, DryRun: c.DryRun}
		groups, jobs, err := move.Run(ctx, source)
		if err != nil {
			return err
		}
		for _, line := range append(groups, jobs...) {
			fmt.Println(line)
		}
		count, started := map[xxlimport.Effect]int{}, 0
		for _, line := range jobs {
			count[line.Effect]++
			if line.Resumed {
				started++
			}
		}
		fmt.Printf("Jobs: %d moved, %d updated, %d the same, %d left; %d started.\n",
			count[xxlimport.Moved], count[xxlimport.Updated], count[xxlimport.Same], count[xxlimport.Left], started)
		if c.DryRun {
			fmt.Println("This was a dry run: nothing has changed.")
		}
		return nil
	})
}
