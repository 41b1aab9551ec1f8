package orders

import (
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// erasePage asks for a buyer. It then says how many orders an erasure would change, or why it would be refused.
func (h pages) erasePage(r *page.Request) error {
	var data struct {
		Checked bool
		Orders  int
	}
	if r.Has("buyer_id") && r.Causes == nil {
		count, err := h.Erasures.Check(r.Ctx, r.Get("buyer_id"))
		if r.Causes = problem.Causes(err); err != nil && r.Causes == nil {
			return err
		}
		data.Checked, data.Orders = err == nil, count
	}
	return r.Show("erase", data)
}

// erase keeps the buyer's id out of the form's action and of the next address, because a form's receipt has both.
func (h pages) erase(r *page.Request) error {
	count, err := h.Erasures.Erase(r.Ctx, r.User.Name, r.Get("buyer_id"))
	if err != nil {
		return r.Refuse(err, h.erasePage)
	}
	return r.Done(page.Outcome{Next: "/erase-buyer", Message: r.Languages.T("The buyer has been erased. Orders changed: %d.", count)})
}
