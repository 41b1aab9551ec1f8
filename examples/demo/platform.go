package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/promotion"
)

// platformStory is a flash sale that ops run, and a merchant enrols in.
type platformStory struct {
	*narrator
	sale     promotion.PlatformSale
	campaign promotion.Promotion
}

func (s *platformStory) play() error {
	return s.perform([]scene{
		{"Ops set a platform sale, and a merchant enrols with a slip in its price", s.enrol},
		{"Ops reject it, and approve it once it is mended", s.review},
		{"Ops bring the whole sale forward, and the storefront follows", s.move},
		{"A flash-sale order ships as soon as it is paid", s.buy},
		{"One act pauses the whole sale, and one resumes it", s.pause},
	})
}

func (s *platformStory) enrol() error {
	s.say("ops", "plan a flash sale for an hour from now")
	sale := fmt.Sprintf(`{"name": "Midnight rush", "kind": "flash_sale", "starts_at": %q, "ends_at": %q, "announce_at": %q,
		"time_zone": "Asia/Shanghai", "max_price_percent": 80}`, in(time.Hour), in(2*time.Hour), in(0))
	if err := s.api("ops", "POST /platform-sales", sale, &s.sale); err != nil {
		return err
	}
	s.say("merchant", "enrols a gaiwan of 129.00, at 0.59")
	var saved struct {
		promotion.Promotion
		Warnings []promotion.Error
	}
	if err := s.api("merchant", "POST /promotions", fmt.Sprintf(`{"name": "Gaiwan rush", "platform_sale_id": %d, %s}`, s.sale.ID, gaiwan(59)), &saved); err != nil {
		return err
	}
	s.campaign = saved.Promotion
	for _, w := range saved.Warnings {
		s.say("pintuan", "  warns that %s", w.Message)
	}
	return s.await(`promotion.created "Gaiwan rush"`)
}

func gaiwan(price int) string {
	return fmt.Sprintf(`"goods": [{"sku": "GAIWAN", "price": %d, "list_price": 12900, "quota": 20}]`, price)
}

func (s *platformStory) review() error {
	decide := func(decision, reason string) error {
		return s.api("ops", "POST /promotions/review",
			fmt.Sprintf(`{"items": [{"id": %d, "version": %d}], "decision": %q, "reason": %q}`, s.campaign.ID, s.campaign.Version, decision, reason), nil)
	}
	if err := cmp.Or(decide("reject", "did you mean 59.00?"), s.await("promotion.rejected")); err != nil {
		return err
	}
	s.say("merchant", "makes it 59.00")
	if err := s.api("merchant", fmt.Sprint("PATCH /promotions/", s.campaign.ID), fmt.Sprintf(`{"version": %d, %s}`, s.campaign.Version+1, gaiwan(5900)), &s.campaign); err != nil {
		return err
	}
	if err := decide("approve", ""); err != nil {
		return err
	}
	return s.await("promotion.announced")
}

func (s *platformStory) move() error {
	s.say("ops", "start it in 4 s")
	edit := fmt.Sprintf(`{"version": %d, "starts_at": %q, "announce_at": %q}`, s.sale.Version, in(4*time.Second), s.sale.AnnounceAt)
	if err := s.api("ops", fmt.Sprint("PATCH /platform-sales/", s.sale.ID), edit, nil); err != nil {
		return err
	}
	return cmp.Or(s.lookUp(), s.await(`promotion.opened "Gaiwan rush"`), s.lookUp())
}

// lookUp prints the offer that the storefront gets.
func (s *platformStory) lookUp() error {
	var offers storefront.Offers
	if err := s.api("shop", "POST /offers/lookup", `{"items": [{"merchant_id": "tea-house", "sku": "GAIWAN"}]}`, &offers); err != nil {
		return err
	}
	if offer := cmp.Or(offers.Items[0].Current, offers.Items[0].Next); offer != nil {
		s.say("shop", "  shows the gaiwan at %.2f, %s", float64(offer.Price)/100, offer.State)
	}
	return nil
}

func (s *platformStory) buy() error {
	s.say("buyer-6", "buys one, and pays")
	if _, err := s.purchase(6, item{PromotionID: s.campaign.ID, SKU: "GAIWAN"}); err != nil {
		return err
	}
	return s.await(`packs 1 x "GAIWAN"`)
}

func (s *platformStory) pause() error {
	for _, act := range [][2]string{{"pause", "promotion.paused"}, {"resume", "promotion.resumed"}} {
		if err := s.api("ops", fmt.Sprintf("POST /platform-sales/%d/%s", s.sale.ID, act[0]), "", nil); err != nil {
			return err
		}
		if err := cmp.Or(s.await(act[1]), s.lookUp()); err != nil {
			return err
		}
	}
	return nil
}
