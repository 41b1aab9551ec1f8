package app

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/pintuan/pintuan/internal/api"
	"github.com/pintuan/pintuan/internal/auth"
)

func (a *App) handler() http.Handler { return api.New(a.Services) }

func (a *App) users() auth.Users { return auth.Users{DB: a.DB, Now: a.Tasks.Now} }

// welcome tells the operator how to get in. One who has set the admin key gets
// no secret printed, since that is how a service with a captured output is run.
func (a *App) welcome(ctx context.Context, out io.Writer) error {
	const makeUser = "To make a console user: pintuan user create --name NAME --role admin"
	if a.Keys.AdminKey != "" {
		fmt.Fprintln(out, makeUser)
		return nil
	}
	secret, err := a.Keys.CreateFirst(ctx)
	if err != nil {
		return err
	}
	if secret != "" {
		fmt.Fprintf(out, "Admin key, shown only this once: %s\n", secret)
	} else {
		fmt.Fprintln(out, "To make another admin key: pintuan key create --name NAME --role admin")
	}
	password, err := a.users().CreateFirst(ctx)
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
