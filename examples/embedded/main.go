// Embedded is a Go shop with pintuan inside it. It launches a campaign, and has
// an executor of its own mail the regulars when that starts.
//
// It takes the settings of `pintuan serve` from the environment.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan"
	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

const mailExecutor = "shop:mail"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	cfg, err := config.Load(nil, os.Environ())
	if err != nil {
		return err
	}
	service, err := pintuan.Open(ctx, cfg)
	if err != nil {
		return err
	}
	defer service.Close()

	service.Engine().Register(mailExecutor, trigger.External{Run: func(_ context.Context, task trigger.Task) error {
		fmt.Printf("Mailing the regulars about campaign %s\n", task.Key)
		return nil
	}})

	err = service.DB().Write(ctx, func(tx *gorm.DB) error { return launch(tx, service) })
	if refusal, ok := errors.AsType[promotion.Error](err); ok && refusal.Code == "sku_conflict" {
		fmt.Printf("The tea is on sale already, in campaign %d\n", refusal.ConflictsWith)
	} else if err != nil {
		return err
	}

	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return err
	}
	fmt.Printf("Listening on http://%s\n", listener.Addr())
	server := service.Server()
	defer server.Close()
	go func() { log.Print(server.Serve(listener)) }()
	return service.Run(ctx)
}

// launch adds the campaign and its mail in one transaction, so that neither can be there alone.
func launch(tx *gorm.DB, service *pintuan.Service) error {
	start := time.Now().Add(time.Second)
	tea, err := service.Promotions().Save(tx, promotion.Actor{Name: "the shop"}, promotion.Edit{Fields: promotion.Fields{
		MerchantID: new("m-1"), Name: new("Tea"), TeamSize: new(int64(3)),
		StartsAt: new(promotion.TimeOf(start)), EndsAt: new(promotion.TimeOf(start.Add(time.Hour))),
		Goods: []promotion.GoodsFields{{SKU: "TEA-250", Price: 990}},
	}})
	if err != nil {
		return err
	}
	_, err = service.Engine().Add(tx, trigger.Task{Executor: mailExecutor, Key: fmt.Sprint(tea.ID), Due: tea.StartsAt.Std()})
	return err
}
