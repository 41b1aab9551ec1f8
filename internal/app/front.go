package app

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/pintuan/pintuan/internal/api"
)

func (a *App) handler() http.Handler { return api.New(a.Services) }

// welcome tells the operator how to get in.
func (a *App) welcome(ctx context.Context, out io.Writer) error {
	if a.Keys.AdminKey != "" {
		return nil
	}
	secret, err := a.Keys.CreateFirst(ctx)
	switch {
	case err != nil:
	case secret != "":
		fmt.Fprintf(out, "Admin key, shown only this once: %s\n", secret)
	default:
		fmt.Fprintln(out, "To make another admin key: pintuan key create --name NAME --role admin")
	}
	return err
}
