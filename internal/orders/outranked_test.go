package orders_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// enrol puts one unit of the shop's SKU in a platform sale, from the first hour to the third.
func (s shop) enrol() promotion.Promotion {
	f := apptest.Enrolment(s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(time.Hour), apptest.T(3*time.Hour))).PlatformSale)
	f.Goods[0].SKU, f.Goods[0].Quota = s.p.Goods[0].SKU, 1
	return s.Create(f)
}

func TestAPlatformSaleStopsNewTeamsByTheClockButNotJoiners(t *testing.T) {
	eachShop(t, size(3), func(t *testing.T, s shop) {
		enrolled := s.enrol()
		s.Jump(time.Hour - ms)
		team := s.Buy(s.p, 0).TeamID
		s.Jump(time.Hour)
		s.refuses(s.checkout(0), "outranked")
		s.Buy(s.p, team)
		assert.Equal(t, team, s.Pay(s.Place(s.anyTeam())).Order.TeamID)
		s.refuses(s.anyTeam(), "outranked")

		s.Do("POST /carts", cart(apptest.Checkout(enrolled, 0), s.checkout(0))).Is(http.StatusCreated)
		s.Place(s.checkout(0))
		s.Jump(time.Hour + 10*time.Minute) // The order that took the sale's last unit is overdue.
		s.refuses(s.checkout(0), "outranked")
		s.Jump(3*time.Hour - ms)
		s.refuses(s.checkout(0), "outranked")
		s.Jump(3 * time.Hour)
		s.Place(s.checkout(0))
	})
}

func TestAnEverydayCampaignSellsAgainOnceTheEnrolmentIsStopped(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(shop, promotion.Promotion) apptest.Reply{
		"rejected":   func(s shop, p promotion.Promotion) apptest.Reply { return s.Reject(s.Promotion(p.ID)) },
		"terminated": func(s shop, p promotion.Promotion) apptest.Reply { return s.Act(p.ID, promotion.Terminate) },
		"sale terminated": func(s shop, p promotion.Promotion) apptest.Reply {
			return s.ActOnSale(p.PlatformSaleID, promotion.Terminate)
		},
	} {
		t.Run(name, func(t *testing.T) {
			oneShop(t, testenv.AnyStore, flashQuota(0), func(_ *testing.T, s shop) {
				enrolled := s.enrol()
				s.At(time.Hour)
				s.refuses(s.checkout(0), "outranked")
				stop(s, enrolled).Is(http.StatusOK)
				s.Place(s.checkout(0))
			})
		})
	}
}

func TestACartsEverydayLineSeesThatItsEarlierLineTookTheSalesLastSeat(t *testing.T) {
	eachShop(t, flashQuota(0), func(_ *testing.T, s shop) {
		f := apptest.Enrolment(s.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(time.Hour), apptest.T(3*time.Hour))).PlatformSale)
		f.Goods[0].SKU, f.Goods[0].Quota = s.p.Goods[0].SKU, 3
		enrolled := s.Create(f)
		s.At(time.Hour)
		team := s.Buy(enrolled, 0).TeamID
		s.refuses(s.checkout(0), "outranked")
		s.Do("POST /carts", cart(apptest.Checkout(enrolled, team), s.checkout(0))).Is(http.StatusCreated)
	})
}

func TestAnEnrolmentOutranksEvenWhileItsSlotIsLocked(t *testing.T) {
	oneShop(t, testenv.MySQL, flashQuota(0), func(_ *testing.T, s shop) {
		enrolled := s.enrol()
		s.At(time.Hour)
		defer s.lock("slots", "promotion_id = ?", enrolled.ID)()
		s.refuses(s.checkout(0), "outranked")
	})
}
