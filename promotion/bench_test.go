package promotion_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// mall is a running node with a platform sale that starts in an hour and is announced, on a MySQL server of its own with durable commits.
type mall struct {
	*apptest.Node
	b    *testing.B
	sale int64
}

func fromNow(d time.Duration) instant.Time { return instant.Of(time.Now().Add(d)) }

func product(i int) storefront.Product {
	return storefront.Product{MerchantID: fmt.Sprint("m-", i%5000), SKU: fmt.Sprint("SKU-", i)}
}

func newMall(b *testing.B, campaigns int) mall {
	server := testenv.Own(b, servers.StartMySQL)
	require.NoError(b, server.Exec(b.Context(), "CREATE DATABASE mall"))
	m := mall{Node: apptest.Wire(b, testenv.Store{MySQLDSN: server.DSN("mall")}, trigger.Options{}), b: b}
	m.Start()
	f := apptest.Sale(promotion.FlashSale, fromNow(hour), fromNow(2*hour))
	sale := m.CreateSale(f).PlatformSale
	m.sale = sale.ID
	m.create(campaigns, func(i int) promotion.Fields {
		f := apptest.Enrolment(sale)
		f.MerchantID, f.Goods[0].SKU, f.Goods[0].Quota = new(product(i).MerchantID), product(i).SKU, 1_000_000
		return f
	})
	return m
}

func (m mall) create(n int, fields func(i int) promotion.Fields) {
	const atOnce = 2000
	for from := 0; from < n; from += atOnce {
		var edits []promotion.Edit
		for i := from; i < min(from+atOnce, n); i++ {
			edits = append(edits, promotion.Edit{Fields: fields(i)})
		}
		require.NoError(m.b, m.DB.Write(m.b.Context(), func(tx *gorm.DB) error {
			_, err := m.Promotions.SaveAll(tx, promotion.Actor{Name: "bench"}, edits, false)
			return err
		}))
	}
	m.settle()
}

// settle waits until no campaign is behind its sale, and the feed has every event so far.
func (m mall) settle() {
	untilNone := func(rows *gorm.DB) {
		for left := []int64{1}; len(left) > 0; time.Sleep(20 * time.Millisecond) {
			require.NoError(m.b, rows.Session(&gorm.Session{}).Limit(1).Pluck("id", &left).Error)
		}
	}
	untilNone(m.DB.Table("trigger_tasks").Where("state IN ('SCHEDULED', 'RUNNING') AND executor = ?", promotion.FollowPlatformSaleExecutor))
	var last int64
	require.NoError(m.b, m.DB.Table("events").Pluck("MAX(id)", &last).Error)
	untilNone(m.DB.Table("events").Where("seq = 0 AND id <= ?", last))
}

// meanwhile does something every 20 ms during some work.
func meanwhile(each, work func()) {
	done := make(chan struct{})
	var wg sync.WaitGroup
	defer wg.Wait()
	defer close(done)
	wg.Go(func() {
		for ticks := time.Tick(20 * time.Millisecond); ; each() {
			select {
			case <-done:
				return
			case <-ticks:
			}
		}
	})
	work()
}

// act reports how long an act on the sale takes to be answered, and to reach every campaign's row,
// and how late other campaigns open meanwhile.
func (m mall) act(b *testing.B, act func() apptest.Reply) {
	for b.Loop() {
		others := fmt.Sprint("other-", time.Now().UnixNano())
		open := func() {
			f := apptest.Campaign(fromNow(100*time.Millisecond), fromNow(day))
			f.MerchantID = &others
			m.Create(f)
		}
		b.ReportMetric(testenv.PeakMB(b, func() {
			meanwhile(open, func() {
				began := time.Now()
				act().Is(http.StatusOK)
				b.ReportMetric(time.Since(began).Seconds(), "s/reply")
				m.settle()
				b.ReportMetric(time.Since(began).Seconds(), "s/all-followed")
			})
		}), "peak-MB")
		time.Sleep(time.Second)
		require.Zero(b, m.Sale(m.sale).Campaigns.Behind)
		var late []float64
		require.NoError(b, m.DB.Table("events").Where("type = ? AND merchant_id = ?", events.PromotionOpened, others).
			Order("late").Pluck("occurred_at - scheduled_at AS late", &late).Error)
		b.ReportMetric(late[len(late)*99/100], "ms/others-p99")
	}
}

func BenchmarkPlatformSale(b *testing.B) {
	for _, campaigns := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(campaigns), func(b *testing.B) {
			m := newMall(b, campaigns)
			move := func(f promotion.SaleFields) apptest.Reply {
				sale, err := m.Promotions.GetSale(m.DB.DB, m.sale)
				require.NoError(b, err)
				return m.EditSale(sale, f)
			}
			b.Run("move", func(b *testing.B) {
				m.act(b, func() apptest.Reply {
					return move(promotion.SaleFields{StartsAt: new(fromNow(3 * hour)), EndsAt: new(fromNow(4 * hour))})
				})
			})
			move(promotion.SaleFields{StartsAt: new(fromNow(0))}).Is(http.StatusOK)
			m.settle()
			last := apptest.All[promotion.Promotion](m.Client, "/promotions?sku="+product(campaigns-1).SKU)[0]
			b.Run("extend while selling", func(b *testing.B) {
				var slowest time.Duration
				order := func() {
					began := time.Now()
					m.Place(apptest.Checkout(last, 0))
					slowest = max(slowest, time.Since(began))
				}
				meanwhile(order, func() {
					m.act(b, func() apptest.Reply { return move(promotion.SaleFields{EndsAt: new(fromNow(5 * hour))}) })
				})
				b.ReportMetric(slowest.Seconds()*1000, "ms/slowest-order")
			})
			b.Run("pause", func(b *testing.B) {
				m.act(b, func() apptest.Reply {
					if m.ActOnSale(m.sale, promotion.Resume).OK() { // after an earlier round
						m.settle()
					}
					paused := m.ActOnSale(m.sale, promotion.Pause)
					m.Do("POST /orders", apptest.Checkout(last, 0)).Refused(http.StatusConflict, "paused")
					return paused
				})
			})
			m.Sound()
		})
	}
}

// BenchmarkLookup asks for 50 SKUs at a time, each of another campaign, among 100,000 that are selling.
func BenchmarkLookup(b *testing.B) {
	const campaigns, asked, large = 100_000, 50, 1000
	m := newMall(b, campaigns)
	m.EditSale(m.Sale(m.sale).PlatformSale, promotion.SaleFields{StartsAt: new(fromNow(0))}).Is(http.StatusOK)
	m.create(asked, func(i int) promotion.Fields {
		f := apptest.FlashSale(fromNow(0), fromNow(day))
		f.MerchantID, f.Goods = new(fmt.Sprint("large-", i)), nil
		for sku := range large {
			f.Goods = append(f.Goods, promotion.GoodsFields{SKU: fmt.Sprint("SKU-", sku), Price: 990, Quota: 100})
		}
		return f
	})
	random := rand.New(rand.NewPCG(11, 11))
	measure := func(name string, nth func(i int) storefront.Product) {
		b.Run(name, func(b *testing.B) {
			var took []time.Duration
			for b.Loop() {
				var lookup storefront.Lookup
				for i := range asked {
					lookup.Items = append(lookup.Items, nth(i))
				}
				began := time.Now()
				reply := m.Do("POST /offers/lookup", lookup)
				took = append(took, time.Since(began))
				var offers storefront.Offers
				require.NoError(b, json.Unmarshal(reply.Body.Bytes(), &offers))
				require.Equal(b, storefront.OfferSelling, offers.Items[asked-1].Current.State)
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)/2].Seconds()*1000, "ms/p50")
			b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "ms/p99")
		})
	}
	measure("of one SKU each", func(int) storefront.Product { return product(random.IntN(campaigns)) })
	measure("of 1000 SKUs each", func(i int) storefront.Product {
		return storefront.Product{MerchantID: fmt.Sprint("large-", i), SKU: fmt.Sprint("SKU-", random.IntN(large))}
	})
}
