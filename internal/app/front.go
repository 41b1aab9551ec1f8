package app

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/web/api"
	"github.com/pintuan/pintuan/internal/web/console"
)

// handler gives programs their paths, and the console the rest. It is no
// ServeMux, which would clean the slashes and dots out of a task's key.
func (a *App) handler() http.Handler {
	programs, people := api.New(a.Services), console.New(a.Services, a.users())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/"); strings.TrimSuffix(first, path.Ext(first)) {
		case "api", "healthz", "readyz", "metrics", "openapi", "openapi-3.0":
			programs.ServeHTTP(w, r)
		default:
			people.ServeHTTP(w, r)
		}
	})
}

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
