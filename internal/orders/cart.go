package orders

import (
	"context"
	"fmt"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// Cart asks for several orders, which are all placed or all refused.
type Cart struct {
	Orders []Checkout `json:"orders" minItems:"1" maxItems:"100" doc:"Of any campaigns and merchants. Each counts against the stock, seats and limits of those after it."`
}

// PlaceCart creates all of a cart's orders, or none, and returns them in the order asked. A repeat of the cart returns those orders as they
// are now, with created false. A refusal has a cause for each line at fault, whose Row counts from 1.
func (s *Service) PlaceCart(ctx context.Context, by promotion.Actor, cart Cart) (placed []Order, created bool, err error) {
	return s.placeCart(ctx, &queuedCart{lines: cart.Orders, by: by})
}

// PriceCart gives the answer that [Service.PlaceCart] would, but reserves nothing. The new orders and their new teams have the id 0.
func (s *Service) PriceCart(ctx context.Context, by promotion.Actor, cart Cart) ([]Order, error) {
	priced, _, err := s.placeCart(ctx, &queuedCart{lines: cart.Orders, by: by, dryRun: true})
	return priced, err
}

func (s *Service) placeCart(ctx context.Context, cart *queuedCart) ([]Order, bool, error) {
	if err := checkLines(cart.lines); err != nil {
		return nil, false, err
	}
	a, err := s.place(ctx, cart)
	if err != nil {
		return nil, false, err
	}
	return each(a.orders, func(o *Order) Order { return o.ShownTo(cart.by) }), a.created, byLine(a.refusals)
}

func checkLines(lines []Checkout) error {
	if causes := problem.Items("orders", len(lines), maxParts); causes != nil {
		return causes
	}
	refusals, named := make([]error, len(lines)), map[string]bool{}
	for i, line := range lines {
		causes := line.check()
		if named[line.OrderNo] {
			causes.Add(problem.Field("order_no", "is in the cart twice"))
		}
		refusals[i], named[line.OrderNo] = causes.Err(), true
	}
	return byLine(refusals)
}

// byLine joins the refusals of a cart's lines into one, which has the code and the status of the first.
func byLine(refusals []error) error {
	var all problem.List
	for i, refusal := range refusals {
		for _, cause := range problem.Causes(refusal) {
			if cause.Field != "" {
				cause = cause.At(fmt.Sprintf("orders[%d].%s", i, cause.Field))
			}
			if cause.Row = i + 1; all != nil {
				cause.Kind = all[0].Kind
			}
			all.Add(cause)
		}
	}
	return all.Err()
}
