package console

import (
	"net/url"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
)

// reversible reads a refund that has succeeded. For a form that has been filled in, that must be by the attempt that it showed.
func (h campaignPages) reversible(r *request) (orders.Refund, error) {
	refund, err := h.orders.Refund(r.ctx, r.actor(), r.id())
	if err != nil {
		return refund, err
	}
	if _, err := h.about(r, refund.PromotionID); err != nil {
		return refund, err
	}
	r.fill(url.Values{"attempt": {optional(refund.PaidBy())}})
	switch {
	case integer(r.Get("attempt")) <= refund.ReversedAttempt:
		err = problem.Refuse("invalid_transition", "that reversal has been reported already")
	case refund.Status != orders.RefundSucceeded || refund.Amount == 0:
		err = problem.Refuse("invalid_transition", "only a refund that has paid money back can be reversed")
	}
	return refund, err
}

func (h campaignPages) reversalPage(r *request) error {
	refund, err := h.reversible(r)
	if err != nil {
		return err
	}
	return r.show("reversal", refund)
}

func (h campaignPages) reverse(r *request) error {
	refund, err := h.reversible(r)
	if err != nil {
		return err
	}
	_, err = h.orders.ReportRefund(r.ctx, r.actor(), refund.ID, orders.RefundResult{Reversed: true, Attempt: integer(r.Get("attempt")), Detail: r.word("detail")})
	return r.finish(err, orderPath(orders.Order{OrderNo: refund.OrderNo}), "reversed", h.reversalPage)
}
