package api

import (
	"context"
	"net/http"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/limits"
)

func (s *server) cartRoutes() {
	register(s, route{
		pattern: "POST /carts", summary: "Place several orders, all or none; a repeat or a dry run answers 200",
		roles: shop, work: limits.Checkout, status: http.StatusCreated, also: http.StatusOK,
	}, s.placeCart)
}

func (s *server) placeCart(ctx context.Context, in *struct {
	DryRun bool `query:"dry_run" doc:"Gives the same answer, but reserves nothing. New orders and their new teams have the id 0."`
	Body   orders.Cart
}) (*reply[list[orders.Order]], error) {
	if in.DryRun {
		priced, err := s.Orders.PriceCart(ctx, actor(ctx, ""), in.Body)
		return stored(list[orders.Order]{Items: priced}, false, err)
	}
	placed, created, err := s.Orders.PlaceCart(ctx, actor(ctx, ""), in.Body)
	s.countRefusals(err, in.Body.Orders...)
	for range in.Body.Orders {
		s.countCheckout(created, err)
	}
	return stored(list[orders.Order]{Items: placed}, created, err)
}

// countCheckout counts a checkout in the metrics. Each line of a cart counts as one, with the cart's outcome.
func (s *server) countCheckout(created bool, err error) {
	switch causes := problem.Causes(err); {
	case causes != nil:
		s.Metrics.CheckedOut(causes.Main().Code)
	case err != nil:
		s.Metrics.CheckedOut("failed")
	case created:
		s.Metrics.CheckedOut("placed")
	default:
		s.Metrics.CheckedOut("repeated")
	}
}
