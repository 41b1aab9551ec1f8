package orders

import (
	"net/url"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// reversible reads a refund that has succeeded. For a form that has been filled in, that must be by the attempt that it showed.
func (h pages) reversible(r *page.Request) (orders.Refund, error) {
	refund, err := h.Reports.Refund(r.Ctx, r.Actor(), r.ID())
	if err != nil {
		return refund, err
	}
	if _, err := h.campaigns.Find(r, refund.PromotionID); err != nil {
		return refund, err
	}
	r.Fill(url.Values{"attempt": {page.Optional(refund.PaidBy())}})
	switch {
	case page.Integer(r.Get("attempt")) <= refund.ReversedAttempt:
		err = problem.Refuse("invalid_transition", "that reversal has been reported already")
	case refund.Status != orders.RefundSucceeded || refund.Amount == 0:
		err = problem.Refuse("invalid_transition", "only a refund that has paid money back can be reversed")
	}
	return refund, err
}

func (h pages) reversalPage(r *page.Request) error {
	refund, err := h.reversible(r)
	if err != nil {
		return err
	}
	return r.Show("reversal", refund)
}

func (h pages) reverse(r *page.Request) error {
	refund, err := h.reversible(r)
	if err != nil {
		return err
	}
	_, err = h.Orders.ReportRefund(r.Ctx, r.Actor(), refund.ID, orders.RefundResult{Reversed: true, Attempt: page.Integer(r.Get("attempt")), Detail: r.Word("detail")})
	return r.Finish(err, orderPath(orders.Order{OrderNo: refund.OrderNo}), "reversed", h.reversalPage)
}
