package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/web"
)

type userCmd struct {
	Create userCreateCmd `cmd:"" help:"Make a user, and print their password this once."`
	List   userListCmd   `cmd:"" help:"List the users."`
	Reset  userResetCmd  `cmd:"" help:"Give a user a new password, and end their sign-ins."`
	Remove userRemoveCmd `cmd:"" help:"Remove a user, and end their sign-ins."`
}

// passwordFlag offers no way to give the password as an argument, since other users can read a command line.
type passwordFlag struct {
	PasswordStdin bool `help:"Read the password from standard input, instead of making one."`
}

// use calls fn with the password from standard input, or else with a random one, which it then prints.
func (f passwordFlag) use(fn func(password string) error) error {
	if f.PasswordStdin {
		given, err := io.ReadAll(io.LimitReader(os.Stdin, 1024))
		if err != nil {
			return err
		}
		return fn(strings.TrimRight(string(given), "\r\n"))
	}
	password := auth.NewPassword()
	err := fn(password)
	if err == nil {
		fmt.Println(password)
	}
	return err
}

type userCreateCmd struct {
	Name       string    `required:"" help:"What they sign in with, and events will say."`
	Role       auth.Role `required:"" help:"admin, ops, viewer or merchant."`
	MerchantID string    `help:"The merchant, for the merchant role."`
	passwordFlag
}

func (c userCreateCmd) Run(ctx context.Context, cfg config.Config) error {
	return withServices(ctx, cfg, func(s web.Services) error {
		return c.use(func(password string) error {
			_, err := s.Users.Create(ctx, auth.Identity{Name: c.Name, Role: c.Role, MerchantID: c.MerchantID}, password)
			return err
		})
	})
}

type userListCmd struct{}

func (userListCmd) Run(ctx context.Context, cfg config.Config) error {
	return withServices(ctx, cfg, func(s web.Services) error {
		all, err := s.Users.List(ctx, database.Page{Limit: -1})
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tROLE\tMERCHANT\tCREATED")
		for _, u := range all {
			fmt.Fprintf(table, "%q\t%s\t%q\t%s\n", u.Name, u.Role, u.MerchantID, u.CreatedAt)
		}
		return table.Flush()
	})
}

type userResetCmd struct {
	Name string `arg:"" help:"The user's name."`
	passwordFlag
}

func (c userResetCmd) Run(ctx context.Context, cfg config.Config) error {
	return withServices(ctx, cfg, func(s web.Services) error {
		return c.use(func(password string) error { return s.Users.SetPassword(ctx, c.Name, password) })
	})
}

type userRemoveCmd struct {
	Name string `arg:"" help:"The user's name."`
}

func (c userRemoveCmd) Run(ctx context.Context, cfg config.Config) error {
	return withServices(ctx, cfg, func(s web.Services) error { return s.Users.Remove(ctx, c.Name) })
}
