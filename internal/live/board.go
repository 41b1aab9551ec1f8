package live

import (
	"cmp"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// listed is how many campaigns, SKUs and coming moments a board lists.
const listed = 10

// Board is the live figures of a day or of a platform sale. Its JSON is what the API shows.
type Board struct {
	AsOf           instant.Time   `json:"as_of" doc:"When the figures were read."`
	From           instant.Time   `json:"from" doc:"The start of the day, or of the minute in which the platform sale starts."`
	To             instant.Time   `json:"to" doc:"The end of the day or of the platform sale. A sale's figures also count the payments and teams that come after it."`
	Currencies     []Takings      `json:"currencies" doc:"The currencies in which something was paid. The one with the most orders comes first."`
	TeamsForming   int64          `json:"teams_forming" doc:"Now, whenever they began."`
	TeamsSucceeded int64          `json:"teams_succeeded"`
	SoldOutCount   int64          `json:"sold_out_count" doc:"The SKUs that have sold out in the period, and have no unit left now."`
	SoldOut        []SoldOutGoods `json:"sold_out" doc:"The latest ten of those."`
	Refusals       []RefusalCount `json:"refusals" doc:"Refused checkouts on all nodes, the most common cause first."`
	Next           []Moment       `json:"next" doc:"The next ten openings and closings."`
	Attention      Attention      `json:"attention"`
}

// Sum is some payments, added up.
type Sum struct {
	Amount int64 `json:"amount" doc:"In the currency's minor units. It is the ledger's received, so refunds do not lower it."`
	Orders int64 `json:"orders" doc:"The items of GET /payments. An order that was paid twice counts twice."`
}

func (s Sum) plus(other Sum) Sum { return Sum{s.Amount + other.Amount, s.Orders + other.Orders} }

// Takings is what was paid in one currency.
type Takings struct {
	Currency string `json:"currency"`
	Sum
	Minutes      []Bar         `json:"minutes" doc:"Sixty minutes: the latest of the period, or its first."`
	Steps        []Bar         `json:"steps" doc:"The whole period in up to 48 steps, which for a day are hours."`
	TopCampaigns []TopCampaign `json:"top_campaigns" doc:"The ten with the largest amounts."`
}

// Bar is what was paid in a part of the period.
type Bar struct {
	From instant.Time `json:"from"`
	To   instant.Time `json:"to" doc:"The last step of a platform sale has none."`
	Sum
}

// TopCampaign is what was paid in one campaign.
type TopCampaign struct {
	PromotionID int64  `json:"promotion_id"`
	MerchantID  string `json:"merchant_id"`
	Name        string `json:"name"`
	Sum
}

// RefusalCount is how many checkouts were refused for one cause.
type RefusalCount struct {
	Cause     string `json:"cause" doc:"The refusal's code, such as sold_out."`
	Checkouts int64  `json:"checkouts"`
}

// board returns the tally's figures for one merchant, or for all if merchantID is empty.
func (t *tally) board(merchantID string) Board {
	b := Board{AsOf: t.readAt, From: t.From, To: t.To, Currencies: []Takings{}, Refusals: []RefusalCount{}}
	sees := func(owner string) bool { return merchantID == "" || merchantID == owner }
	for _, c := range t.forming {
		if sees(t.owners[c.PromotionID].MerchantID) {
			b.TeamsForming += c.Count
		}
	}
	paid, refused := map[*owner]Sum{}, map[string]int64{}
	for _, part := range []sums{t.settled, t.recent} {
		for id, sum := range part.paid {
			if o := t.owners[id]; sees(o.MerchantID) {
				paid[o] = paid[o].plus(sum)
			}
		}
		for id, teams := range part.succeeded {
			if sees(t.owners[id].MerchantID) {
				b.TeamsSucceeded += teams
			}
		}
		for key, checkouts := range part.refused {
			if sees(key.merchantID) {
				refused[key.cause] += checkouts
			}
		}
	}

	byCurrency := map[string][]TopCampaign{}
	for o, sum := range paid {
		byCurrency[o.Currency] = append(byCurrency[o.Currency], TopCampaign{PromotionID: o.ID, MerchantID: o.MerchantID, Sum: sum})
	}
	for _, currency := range slices.Sorted(maps.Keys(byCurrency)) {
		b.Currencies = append(b.Currencies, t.takings(merchantID, currency, byCurrency[currency]))
	}
	slices.SortStableFunc(b.Currencies, func(a, b Takings) int { return cmp.Compare(b.Orders, a.Orders) })
	for _, cause := range slices.Sorted(maps.Keys(refused)) {
		b.Refusals = append(b.Refusals, RefusalCount{cause, refused[cause]})
	}
	slices.SortStableFunc(b.Refusals, func(a, b RefusalCount) int { return cmp.Compare(b.Checkouts, a.Checkouts) })
	return b
}

func (t *tally) takings(merchantID, currency string, campaigns []TopCampaign) Takings {
	k := Takings{Currency: currency}
	for _, c := range campaigns {
		k.Sum = k.plus(c.Sum)
	}
	slices.SortFunc(campaigns, func(a, b TopCampaign) int {
		return cmp.Or(cmp.Compare(b.Amount, a.Amount), cmp.Compare(a.PromotionID, b.PromotionID))
	})
	k.TopCampaigns = slices.Clone(campaigns[:min(len(campaigns), listed)])

	bars := func(first, end, length instant.Time, isMinute bool) (all []Bar) {
		for from := first; from < end; from += length {
			key := barKey{merchantID, currency, from, isMinute}
			all = append(all, Bar{from, from + length, t.settled.bars[key].plus(t.recent.bars[key])})
		}
		return all
	}
	first := t.firstMinute(t.readAt)
	k.Minutes, k.Steps = bars(first, first+instant.Hour, instant.Minute, true), bars(t.From, t.To, t.step(), false)
	if t.saleID != 0 {
		k.Steps[len(k.Steps)-1].To = 0
	}
	return k
}

// nameTopCampaigns reads the names each time, since an edit can change them.
func nameTopCampaigns(db *gorm.DB, currencies []Takings) error {
	unnamed := map[int64]*TopCampaign{}
	for _, k := range currencies {
		for i, c := range k.TopCampaigns {
			unnamed[c.PromotionID] = &k.TopCampaigns[i]
		}
	}
	found, err := database.FindIn[TopCampaign](db.Table("promotions").Select("id AS promotion_id, name"), "id", slices.Collect(maps.Keys(unnamed)))
	for _, c := range found {
		unnamed[c.PromotionID].Name = c.Name
	}
	return err
}
