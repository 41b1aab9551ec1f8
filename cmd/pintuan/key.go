package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/web"
)

type keyCmd struct {
	Create keyCreateCmd `cmd:"" help:"Make a key, and print it this once."`
	List   keyListCmd   `cmd:"" help:"List the keys."`
	Revoke keyRevokeCmd `cmd:"" help:"Revoke a key."`
}

type keyCreateCmd struct {
	Name        string    `required:"" help:"Who holds it, as events will say."`
	Role        auth.Role `required:"" help:"admin, ops, viewer, merchant or shop."`
	MerchantID  string    `help:"The merchant, for the merchant role."`
	Executor    []string  `sep:"none" help:"For the shop role: an executor to limit it to. Repeat it for several."`
	RateLimit   int64     `help:"Requests a second on each node. The default is no limit."`
	ExpiresAt   time.Time `placeholder:"TIME" help:"As in 2030-11-12T00:00:00+08:00. The default is never."`
	SignInLinks bool      `help:"For the shop role: let it make links that sign any merchant in to the console."`
}

func (c keyCreateCmd) Run(ctx context.Context, cfg config.Config) error {
	return withServices(ctx, cfg, func(s web.Services) error {
		key, err := s.Keys.Create(ctx, auth.Grant{
			Identity: auth.Identity{Name: c.Name, Role: c.Role, MerchantID: c.MerchantID}, Executors: c.Executor,
			Limits: auth.Limits{RateLimit: c.RateLimit, ExpiresAt: instant.Of(c.ExpiresAt), SignInLinks: c.SignInLinks},
		})
		if err == nil {
			fmt.Println(key.Secret)
		}
		return err
	})
}

type keyListCmd struct{}

func (keyListCmd) Run(ctx context.Context, cfg config.Config) error {
	return withServices(ctx, cfg, func(s web.Services) error {
		all, err := s.Keys.List(ctx, database.Page{Limit: -1})
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tNAME\tROLE\tMERCHANT\tCREATED\tEXECUTORS\tRATE\tEXPIRES\tSIGN-IN LINKS")
		for _, k := range all {
			expires := "never"
			if k.ExpiresAt != 0 {
				expires = k.ExpiresAt.String()
			}
			fmt.Fprintf(table, "%d\t%q\t%s\t%q\t%s\t%q\t%d\t%s\t%t\n", k.ID, k.Name, k.Role, k.MerchantID, k.CreatedAt, k.Executors, k.RateLimit, expires, k.SignInLinks || k.Role == auth.Admin)
		}
		return table.Flush()
	})
}

type keyRevokeCmd struct {
	ID int64 `arg:"" help:"The key's id, from the list."`
}

func (c keyRevokeCmd) Run(ctx context.Context, cfg config.Config) error {
	return withServices(ctx, cfg, func(s web.Services) error { return s.Keys.Revoke(ctx, c.ID) })
}
