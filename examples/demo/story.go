package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/promotion"
)

// story plays the people: a merchant and ops, who call pintuan, and buyers, who
// know only the shop.
type story struct {
	*narrator
	campaign promotion.Promotion
	team     int64 // the one that was opened last
}

func (s *story) play() error {
	err := s.perform([]scene{
		{"A campaign opens by itself", s.open},
		{"Ops move its end", s.moveEnd},
		{"A team of three fills, and ships", s.fillTeam},
		{"One of its buyers sends the tea back", s.giveBack},
		{"In a second team, an order times out", s.timeOut},
		{"Its payment comes late, and goes back", s.payLate},
		{"The campaign closes, and the second team fails", s.end},
	})
	if err != nil {
		return err
	}
	var stats reports.Stats
	if err := s.api("merchant", fmt.Sprintf("GET /promotions/%d/stats", s.campaign.ID), "", &stats); err != nil {
		return err
	}
	fmt.Fprintf(s.out, "\nSold %d units and earned %.2f %s, after %d refunds of %.2f in all.\n",
		stats.Units, float64(stats.NetRevenue)/100, stats.Currency, stats.Refunds, float64(stats.RefundSucceededAmount)/100)
	return nil
}

func in(d time.Duration) instant.Time { return instant.Of(time.Now().Add(d)) }

func (s *story) open() error {
	if err := s.await("registers"); err != nil {
		return err
	}
	s.say("merchant", "offers tea at 9.90 to teams of 3, for an hour, starting in 3 s; buyers have 5 s to pay")
	campaign := fmt.Sprintf(`{"name": "Double 11 tea", "starts_at": %q, "ends_at": %q, "time_zone": "Asia/Shanghai",
		"team_size": 3, "pay_timeout_seconds": 5,
		"goods": [{"sku": "TEA-250", "name": "Longjing, 250 g", "price": 990, "list_price": 1500, "quota": 100}]}`, in(3*time.Second), in(time.Hour))
	if err := s.api("merchant", "POST /promotions", campaign, &s.campaign); err != nil {
		return err
	}
	return s.await("promotion.opened")
}

func (s *story) moveEnd() error {
	path := fmt.Sprintf(" /promotions/%d", s.campaign.ID)
	if err := s.api("ops", "GET"+path, "", &s.campaign); err != nil {
		return err
	}
	s.say("ops", "cut the sale short: it ends in 20 s")
	if err := s.api("ops", "PATCH"+path, fmt.Sprintf(`{"version": %d, "ends_at": %q}`, s.campaign.Version, in(20*time.Second)), nil); err != nil {
		return err
	}
	return s.await("promotion.updated")
}

func (s *story) fillTeam() error {
	for buyer := 1; buyer <= 3; buyer++ {
		if err := s.buy(buyer); err != nil {
			return err
		}
	}
	return s.await(`packs 1 x "TEA-250" for "order-1"`, `packs 1 x "TEA-250" for "order-2"`, `packs 1 x "TEA-250" for "order-3"`)
}

func (s *story) giveBack() error {
	s.say("buyer-2", "returns it, and gets the 9.90 back, but not the 8.00 for shipping")
	if err := s.shop("/returned/order-2", `{"refund_no": "return-1", "amount": 990, "quantity": 1, "restock": true}`, nil); err != nil {
		return err
	}
	return s.await("refund.succeeded order-2 (after_sale)")
}

func (s *story) timeOut() error {
	s.team = 0
	if err := s.buy(4); err != nil {
		return err
	}
	s.say("buyer-5", "joins team #%d, and does not pay", s.team)
	if err := s.orderTea(5); err != nil {
		return err
	}
	return s.await("order.cancelled order-5 (timeout)")
}

func (s *story) payLate() error {
	s.say("buyer-5", "pays after all")
	if err := s.pay(5, teaWithShipping); err != nil {
		return err
	}
	return s.await("refund.succeeded order-5 (late_payment)")
}

func (s *story) end() error {
	return s.await("promotion.closed", "refund.succeeded order-4 (team_failed)", "gives the courier")
}

func (s *story) buy(buyer int) error {
	if name := fmt.Sprint("buyer-", buyer); s.team == 0 {
		s.say(name, "opens a team, and pays")
	} else {
		s.say(name, "joins team #%d, and pays", s.team)
	}
	if err := cmp.Or(s.orderTea(buyer), s.pay(buyer, teaWithShipping)); err != nil {
		return err
	}
	return s.await(fmt.Sprint("order.paid order-", buyer))
}

// teaWithShipping is the amount of each order in the story.
const teaWithShipping = 1790

func (s *story) orderTea(buyer int) error {
	order, err := s.checkOut(buyer, item{PromotionID: s.campaign.ID, SKU: "TEA-250", TeamID: s.team})
	s.team = order.TeamID
	return err
}
