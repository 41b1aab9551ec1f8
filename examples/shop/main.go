// Shop is the backend of a small shop that sells through pintuan. It uses only
// the HTTP API and signed calls, as one in any language would:
//
//	GET  /                  from a buyer             shows the storefront    storefront.go
//	GET  /invitation        from a friend's link     shows one team          invitation.go
//	GET  /bills             from a buyer             shows their own orders  bills.go
//	POST /checkout          from a buyer             places a cart's orders  checkout.go
//	POST /paid              from a payment provider  records a cart's money  checkout.go
//	POST /returned/{order}  from the warehouse       asks for a refund       checkout.go
//	POST /events            from pintuan's webhook   packs and refunds       events.go
//	POST /courier           from pintuan's schedule  sends the parcels       courier.go
//
// Its customers, its warehouse and its payment provider are maps in memory, and it
// signs in none of its callers but pintuan. docs/integration.md says how to run it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:9000", "the address to serve on, which pintuan must be able to reach")
	service := flag.String("pintuan", "http://127.0.0.1:8080", "where pintuan is")
	merchant := flag.String("merchant", "tea-house", "whose products the storefront shows")
	flag.Parse()
	log.SetFlags(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, *listen, *service, *merchant); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, listen, service, merchant string) error {
	for _, name := range []string{"SHOP_KEY", "SHOP_WEBHOOK_SECRET", "SHOP_COURIER_SECRET"} {
		if os.Getenv(name) == "" {
			return fmt.Errorf("%s is not set", name)
		}
	}
	s := newShop(client{service, os.Getenv("SHOP_KEY")}, merchant)
	routes, err := s.routes(os.Getenv("SHOP_WEBHOOK_SECRET"), os.Getenv("SHOP_COURIER_SECRET"))
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()

	s.keepRegistered(ctx, "http://"+listener.Addr().String()+"/courier")
	err = server.Shutdown(context.Background())
	<-served
	return err
}

type shop struct {
	pintuan  client
	merchant string

	mu        sync.Mutex
	customers map[string]bool  // the buyers who have had an order confirmed
	sent      map[string]bool  // the parcels that have been packed, by order: has the courier taken it?
	refunded  map[string]int64 // amounts, by the refund's key
}

func newShop(pintuan client, merchant string) *shop {
	return &shop{pintuan: pintuan, merchant: merchant, customers: map[string]bool{}, sent: map[string]bool{}, refunded: map[string]int64{}}
}

func (s *shop) routes(webhookSecret, courierSecret string) (http.Handler, error) {
	events, eventsErr := webhooks.NewWebhook(webhookSecret)
	courier, courierErr := webhooks.NewWebhook(courierSecret)
	if err := errors.Join(eventsErr, courierErr); err != nil {
		return nil, fmt.Errorf("a secret is not as pintuan gave it: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(storefront))
	mux.HandleFunc("GET /products", s.products)
	mux.HandleFunc("GET /invitation", s.invitation)
	mux.HandleFunc("GET /bills", s.bills)
	mux.HandleFunc("POST /checkout", s.checkout)
	mux.HandleFunc("POST /paid", s.paid)
	mux.HandleFunc("POST /returned/{order}", s.returned)
	mux.Handle("POST /events", verified(events, s.onEvent))
	mux.Handle("POST /courier", verified(courier, s.sendParcels))
	return http.MaxBytesHandler(mux, 1<<20), nil
}

// verified calls act only for a request that pintuan has signed in the last five minutes. It answers 2xx once the work is
// done. After any other answer, pintuan calls again.
func verified(signer *webhooks.Webhook, act func(ctx context.Context, body []byte) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body) // the signature is of the bytes, not of the JSON
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if err := signer.Verify(body, r.Header); err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
		} else if err := act(r.Context(), body); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}
}
