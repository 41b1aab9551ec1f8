package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	gormsqlite "github.com/libtnb/sqlite"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// ownerOnly is the mode of every SQLite file, since they hold buyers and secrets.
const ownerOnly fs.FileMode = 0o600

func openSQLite(ctx context.Context, path string) (*DB, error) {
	// SQLite would create the file readable by all. It gives its side files the mode of the main one.
	// A file that exists is not opened here, since closing it would drop this process's locks on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, ownerOnly); err == nil {
		_ = file.Close() // nothing was written
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)", "cache_size(-16000)", "journal_size_limit(16777216)"},
	}
	connector, err := sqlite.NewConnector("file:" + url.PathEscape(path) + "?" + options.Encode())
	if err != nil {
		return nil, err
	}
	p := pool{DB: connections(connector, 8), writers: connections(connector, 1), watcher: connections(connector, 1), fence: new(fence)}
	db, err := open(gormsqlite.New(gormsqlite.Config{Conn: p}), p, 1)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	// Some file systems have no modes, and the shop must still run on those.
	if err := restrict(path); err != nil {
		slog.WarnContext(ctx, "other users can read the database", "error", err)
	}
	return db, nil
}

// restrict removes other users' access to a database's files. An earlier release or a copy may have left them readable.
func restrict(path string) error {
	path, err := filepath.EvalSymlinks(path) // the side files are beside the real one
	if err != nil {
		return err
	}
	for _, file := range []string{path, path + "-wal", path + "-shm"} {
		info, err := os.Stat(file)
		if err == nil && info.Mode().IsRegular() && info.Mode().Perm()&^ownerOnly != 0 {
			err = os.Chmod(file, info.Mode()&ownerOnly)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Backup copies a SQLite database, as of one moment, to a new file. It blocks no writer. The file gets its name only once it
// is complete and on the disk.
func Backup(ctx context.Context, db *DB, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already, and a backup replaces no file", path)
	}
	path, err := filepath.Abs(path) // SQLite would take a name that starts with "file:" for a URL
	if err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-") // Only its owner can read it.
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = db.pool.ExecContext(ctx, "VACUUM INTO ?", partial.Name())
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// sqliteNoTable goes by the text, since SQLite has no code for a missing table.
func sqliteNoTable(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && strings.Contains(e.Error(), "no such table")
}

func sqliteUnavailable(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains([]int{codes.SQLITE_BUSY, codes.SQLITE_INTERRUPT, codes.SQLITE_FULL, codes.SQLITE_IOERR, codes.SQLITE_READONLY}, e.Code()&0xff)
}
