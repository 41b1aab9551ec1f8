// Pintuan runs the lifecycle of a mall's timed promotions.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/redis/go-redis/v9/logging"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/trigger"
)

type cli struct {
	// Settings is here for its flags and their help; config.Load gives the values.
	Settings config.Config `embed:"" group:"settings"`

	Serve   serveCmd   `cmd:"" help:"Run the API, the console and the engine."`
	Migrate migrateCmd `cmd:"" help:"Create or upgrade the tables. Running nodes of an earlier release go out of service."`
	Check   checkCmd   `cmd:"" help:"Verify the invariants on a live database, and name each breach."`
	Backup  backupCmd  `cmd:"" help:"Copy a live SQLite database to a new file."`
	Recover recoverCmd `cmd:"" help:"Make a restored database safe to serve: skip the used ids, and hold the deadlines."`
	Import  importCmd  `cmd:"" help:"Bring in another scheduler's jobs."`
	Key     keyCmd     `cmd:"" help:"Manage API keys."`
	User    userCmd    `cmd:"" help:"Manage the people who sign in to the console."`
	Version versionCmd `cmd:"" help:"Tell the build."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	logging.Disable() // go-redis would log every failed dial, and the engine reports an outage once

	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parser := kong.Must(&cli{},
		kong.Name("pintuan"), kong.Description("Runs the lifecycle of a mall's timed promotions."),
		kong.ExplicitGroups([]kong.Group{{
			Key: "settings", Title: "Settings:",
			Description: "--sqlite-path is also the variable PINTUAN_SQLITE_PATH and the YAML key sqlite_path, and so on.",
		}}),
		kong.BindToProvider(settings),
	)
	command, err := parser.Parse(args)
	parser.FatalIfErrorf(err)
	if command.Command() != "serve" {
		ctx = auditlog.By(ctx, auditlog.Author{Actor: "command line"})
	}
	command.BindTo(ctx, (*context.Context)(nil))
	parser.FatalIfErrorf(command.Run())
}

// settings passes the settings on the command line to [config.Load].
func settings(command *kong.Context) (config.Config, error) {
	flags := map[string]string{}
	for _, step := range command.Path {
		if f := step.Flag; f != nil && f.Group != nil {
			flags[f.Name] = fmt.Sprint(command.FlagValue(f))
		}
	}
	return config.Load(flags, os.Environ())
}

// withServices calls fn with the services, on a database that has this release's tables.
// It never creates a database: with a forgotten flag, the command would then report on an empty shop.
func withServices(ctx context.Context, cfg config.Config, fn func(web.Services) error) error {
	db, err := app.Database(cfg).OpenExisting(ctx)
	if err != nil {
		return err
	}
	if err = database.RequireSchema(ctx, db); err == nil {
		err = fn(app.Services(db, cfg, trigger.Options{}))
	}
	return errors.Join(err, db.Close())
}

type migrateCmd struct{}

func (migrateCmd) Run(ctx context.Context, cfg config.Config) error {
	if err := app.Database(cfg).Migrate(ctx); err != nil {
		return err
	}
	fmt.Println("The database is up to date.")
	return nil
}

// version is set by the linker in a release's archives.
var version string

type versionCmd struct{}

func (versionCmd) Run() error {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return errors.New("this binary holds no build information")
	}
	if version == "" {
		version = build.Main.Version // Go derives it from the tag or the commit
	}
	fmt.Printf("pintuan %s, built with %s\n", version, build.GoVersion)
	return nil
}
