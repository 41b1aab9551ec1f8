package main

import (
	"fmt"
	"time"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// tiersStory is a group-buy in which a larger team pays less. It goes on selling after the demo's story has ended.
type tiersStory struct {
	*narrator
	campaign promotion.Promotion
}

func (s *tiersStory) play() error {
	return s.perform([]scene{
		{"A group-buy has three tiers, and a lower price for a team's leader", s.open},
		{"A leader opens a team of four, and buyers who ask for any team fill it", s.fillTeam},
		{"A team of two waits for you", s.invite},
	})
}

func (s *tiersStory) open() error {
	s.say("merchant", "offers oolong at 25.90 to teams of 2, at 21.90 to teams of 4, and at 17.90 to teams of 10; a leader pays 5.00 less")
	err := s.api("merchant", "POST /promotions", fmt.Sprintf(`{"name": "Oolong with friends", "ends_at": %q, "time_zone": "Asia/Shanghai", "team_size": 2,
		"goods": [{"sku": "OOLONG-100", "price": 2590, "leader_price": 2090, "list_price": 3900, "quota": 30,
			"tiers": [{"team_size": 4, "price": 2190, "leader_price": 1690}, {"team_size": 10, "price": 1790, "leader_price": 1290}]}]}`, in(2*time.Hour)), &s.campaign)
	if err != nil {
		return err
	}
	return s.await(`promotion.opened "Oolong with friends"`)
}

func (s *tiersStory) fillTeam() error {
	if err := s.buy(7, "opens a team of 4", item{TeamSize: 4}); err != nil {
		return err
	}
	for buyer := 8; buyer <= 10; buyer++ {
		if err := s.buy(buyer, "asks for any team of 4", item{TeamSize: 4, Join: orders.AnyTeam}); err != nil {
			return err
		}
	}
	var packed []string
	for buyer := 7; buyer <= 10; buyer++ {
		packed = append(packed, fmt.Sprintf(`packs 1 x "OOLONG-100" for "order-%d"`, buyer))
	}
	return s.await(packed...)
}

func (s *tiersStory) invite() error { return s.buy(11, "opens a team of 2", item{}) }

// buy has a buyer order the oolong and pay, and tells the seat and the price that the buyer got.
func (s *tiersStory) buy(buyer int, does string, wanted item) error {
	wanted.PromotionID, wanted.SKU = s.campaign.ID, "OOLONG-100"
	order, err := s.purchase(buyer, wanted)
	if err != nil {
		return err
	}
	s.say(fmt.Sprint("buyer-", buyer), "%s, and pays %.2f for a seat in team #%d", does, float64(order.Amount-order.ShippingAmount)/100, order.TeamID)
	return s.await("order.paid " + order.OrderNo)
}
