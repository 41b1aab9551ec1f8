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

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/serve"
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

// settings loads the settings, with those that are on the command line.
func settings(command *kong.Context) (config.Config, error) {
	flags := map[string]string{}
	for _, step := range command.Path {
		if f := step.Flag; f != nil && f.Group != nil {
			flags[f.Name] = fmt.Sprint(command.FlagValue(f))
		}
	}
	return config.Load(flags, os.Environ())
}

// withDatabase calls fn with a database that has this release's tables. It neither
// creates nor migrates one, so a forgotten flag cannot pass for an empty shop.
func withDatabase(ctx context.Context, cfg config.Config, fn func(*database.DB) error) error {
	db, err := app.OpenExisting(ctx, cfg)
	if err != nil {
		return err
	}
	if err = database.RequireSchema(ctx, db); err == nil {
		err = fn(db)
	}
	return errors.Join(err, db.Close())
}

type serveCmd struct{}

func (serveCmd) Run(ctx context.Context, cfg config.Config) error {
	return serve.Run(ctx, cfg, os.Stdout)
}

type migrateCmd struct{}

func (migrateCmd) Run(ctx context.Context, cfg config.Config) error {
	if err := app.Migrate(ctx, cfg); err != nil {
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
