package console_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// TestPicturesOfTheLivePage plays an invented 11.11 through the API, and photographs it. docs/live.png is its en-1920-wall.png.
func TestPicturesOfTheLivePage(t *testing.T) {
	if *pictures == "" {
		t.Skip("it runs only with -pictures")
	}
	s := slowSite(t)
	s.playNight()
	b := s.browseAs(s.user("night-shift", auth.Ops))
	for _, language := range []string{"en", "zh"} {
		b.setCookie("pintuan_language", language)
		for _, size := range [][2]int64{{1920, 1080}, {390, 844}} {
			b.do(chromedp.EmulateViewport(size[0], size[1]))
			for name, path := range map[string]string{"home": "/", "wall": "/wall", "sale": "/platform-sales/1"} {
				b.open(path)
				b.photograph(fmt.Sprintf("%s-%d-%s", language, size[0], name), false)
			}
		}
	}
}

// planNight creates the night's campaigns, the most popular first.
func (s site) planNight() (selling []promotion.Promotion) {
	terms := apptest.Sale(promotion.FlashSale, apptest.T(midnight), apptest.T(midnight+day))
	terms.TimeZone = new("Asia/Shanghai")
	sale := s.CreateSale(terms)
	for _, c := range []struct {
		name, merchant, currency string
		price, quota, teamSize   int64
		from, to                 time.Duration // of a campaign that is not in the sale
	}{
		{"Longjing tea, 250 g", "tea-house", "CNY", 16800, 0, 3, 0, 26 * time.Hour},
		{"赣南脐橙 5 斤装", "orchard", "CNY", 3990, 0, 2, 0, 3 * day},
		{"Down jacket", "knitworks", "CNY", 49900, 0, 0, 0, 0},
		{"Hand grinder", "roastery", "CNY", 19900, 1000, 0, 0, 0},
		{"五常大米 10 kg", "orchard", "CNY", 9900, 0, 0, 0, 0},
		{"Robot vacuum", "homeware", "CNY", 129900, 300, 0, 0, 0},
		{"Merino scarf", "knitworks", "CNY", 12900, 550, 0, 0, 0},
		{"Single-origin coffee", "roastery", "USD", 2400, 0, 0, 0, 22 * time.Hour},
		{"Cast-iron wok", "homeware", "CNY", 25900, 0, 0, 0, 0},
		{"Pu'er cake, 2019", "tea-house", "CNY", 32900, 200, 0, 0, 0},
		{"Egg rolls, gift tin", "bakery", "HKD", 13800, 0, 0, 0, 0},
		{"Evening flash: gaiwan set", "tea-house", "CNY", 12900, 0, 0, 21*time.Hour + 30*time.Minute, 30 * time.Hour},
	} {
		f := apptest.FlashSale(apptest.T(midnight+c.from), apptest.T(midnight+c.to))
		if c.to == 0 {
			f = apptest.Enrolment(sale.PlatformSale)
		} else if c.teamSize != 0 {
			f.Kind, f.TeamSize = nil, &c.teamSize
		}
		f.Name, f.MerchantID, f.Currency, f.Goods = &c.name, &c.merchant, &c.currency, []promotion.GoodsFields{{SKU: fmt.Sprint("SKU-", len(selling)), Price: c.price, Quota: c.quota}}
		selling = append(selling, s.Create(f))
	}
	s.As(auth.Merchant, "m-1").Create(apptest.Enrolment(sale.PlatformSale)) // It waits for review.
	return selling
}

// playNight has a rush at midnight, and another at 20:30. It ends at 21:12.
func (s site) playNight() {
	s.Jump(midnight - day)
	selling, random := s.planNight(), rand.New(rand.NewPCG(11, 11))
	const end = 21*60 + 12
	for minute, step := 0, 20; minute <= end; minute += step {
		if minute >= 20*60 {
			step = 1
		}
		s.At(midnight + time.Duration(minute)*time.Minute + 38*time.Second)
		rush := func(at, length float64) float64 {
			return math.Exp(-math.Abs(float64(minute)-at)/length) / (1 + math.Exp(at-2-float64(minute)))
		}
		buyers := float64(step) * (0.8 + 0.4*random.Float64()) * (0.5 + 50*rush(0, 45) + 5*rush(540, 900) + 30*rush(1140, 400) + 120*rush(1230, 14) + 45*rush(1260, 9))
		for i, p := range selling {
			s.rush(p, int(buyers/float64(i+2)/2.2+random.Float64()), random)
		}
		require.NoError(s.t, s.Live.StoreRefusals(s.t.Context()))
	}
	s.Cancel(s.Buy(selling[0], 0)).Is(http.StatusOK)
	s.Do("POST /refunds/1/result", `{"succeeded": false}`).Is(http.StatusOK)
}

// rush has some buyers order and pay, a cart at a time. If a cart is refused, one buyer tries alone.
func (s site) rush(p promotion.Promotion, buyers int, random *rand.Rand) {
	for ; buyers > 0; buyers -= 100 {
		var cart orders.Cart
		for range min(buyers, 100) {
			line := apptest.Checkout(p, 0)
			if p.Kind.HasTeams() && random.IntN(40) > 0 {
				line.Join = orders.AnyTeam
			}
			cart.Orders = append(cart.Orders, line)
		}
		if p.Kind.HasTeams() && random.IntN(2) == 0 {
			s.Do("POST /orders", apptest.Checkout(p, 1)) // An old link to a team that has finished.
		}
		placed := s.Do("POST /carts", cart)
		if !placed.OK() {
			cart.Orders = cart.Orders[:1]
			placed = s.Do("POST /carts", cart)
		}
		if placed.OK() {
			s.PayCart(cart.Orders[0].OrderNo, apptest.Read[apptest.Page[orders.Order]](placed).Items...).Is(http.StatusOK)
		}
	}
}
