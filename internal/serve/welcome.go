package serve

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
)

// welcome tells the operator how to get in. One who has set the admin key gets
// no secret printed, since that is how a service with a captured output is run.
func welcome(ctx context.Context, db *database.DB, cfg config.Config, out io.Writer) error {
	const makeUser = "To make a console user: pintuan user create --name NAME --role admin"
	if cfg.AdminKey != "" {
		fmt.Fprintln(out, makeUser)
		return nil
	}
	secret, err := auth.Keys{DB: db, Now: time.Now}.CreateFirst(ctx)
	if err != nil {
		return err
	}
	if secret != "" {
		fmt.Fprintf(out, "Admin key, shown only this once: %s\n", secret)
	} else {
		fmt.Fprintln(out, "To make another admin key: pintuan key create --name NAME --role admin")
	}
	password, err := auth.Users{DB: db, Now: time.Now}.CreateFirst(ctx)
	if err != nil {
		return err
	}
	if password != "" {
		fmt.Fprintf(out, "Console password of the user admin, shown only this once: %s\n", password)
	} else {
		fmt.Fprintln(out, makeUser)
	}
	return nil
}
