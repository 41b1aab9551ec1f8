package main

import (
	"context"
	"fmt"

	"github.com/pintuan/pintuan/internal/app"
)

// welcome tells the operator how to get in. It prints to standard output, since no log may hold a secret.
// If the admin key is set it prints no secret at all, because a service manager may be keeping the output.
func welcome(ctx context.Context, node *app.App) error {
	const makeUser = "To make a console user: pintuan user create --name NAME --role admin"
	if node.Settings.AdminKey != "" {
		fmt.Println(makeUser)
		return nil
	}
	secret, err := node.Keys.CreateFirst(ctx)
	if err != nil {
		return err
	}
	if secret != "" {
		fmt.Printf("Admin key, shown only this once: %s\n", secret)
	} else {
		fmt.Println("To make another admin key: pintuan key create --name NAME --role admin")
	}
	password, err := node.Users.CreateFirst(ctx)
	if err != nil {
		return err
	}
	if password != "" {
		fmt.Printf("Console password of the user admin, shown only this once: %s\n", password)
	} else {
		fmt.Println(makeUser)
	}
	return nil
}
