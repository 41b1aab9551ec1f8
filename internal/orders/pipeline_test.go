package orders_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// lock locks some rows, as a stuck transaction of another node would, until release is called.
func (s shop) lock(table, where string, args ...any) (release func()) {
	tx := s.other().DB.Begin()
	s.t.Cleanup(func() { tx.Rollback() })
	require.NoError(s.t, database.Exclusive.Rows(tx, table).Where(where, args...).Select("1 AS locked").Scan(new([]int)).Error)
	return func() { require.NoError(s.t, tx.Rollback().Error) }
}

// untilWaiting returns once some of the shop's transactions are waiting for rows.
func (s shop) untilWaiting(transactions int) {
	testenv.Until(s.t, "requests wait for the locked row", func() bool {
		var waiting int
		require.NoError(s.t, s.DB.Raw(`SELECT COUNT(*) FROM information_schema.processlist
			WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info REGEXP '(FOR UPDATE|FOR SHARE|SHARE MODE) *$'`).Scan(&waiting).Error)
		return waiting >= transactions
	})
}

func TestALockedRowHoldsUpOnlyTheRequestsThatNeedIt(t *testing.T) {
	oneShop(t, testenv.MySQL, nil, func(t *testing.T, s shop) {
		sale := s.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(timeout), apptest.T(end)))
		enrolment := apptest.Enrolment(sale.PlatformSale)
		enrolment.TeamSize = new(int64(100))
		p := s.Create(enrolment)
		s.At(timeout)
		team := s.Buy(p, 0).TeamID
		for _, c := range []struct {
			table, where      string
			id                int64
			checkout, payment bool                // whether each needs the row
			free              promotion.Promotion // where others can buy meanwhile
		}{
			{"promotions", "id = ?", p.ID, true, true, s.p},
			{"platform_sales", "id = ?", sale.ID, true, true, s.p},
			{"teams", "id = ?", team, true, true, p},
			{"team_stock", "id = ?", p.ID, true, false, s.p},
			{"goods", "promotion_id = ?", p.ID, true, false, s.p},
			{"orders", "id = ?", 0, false, true, p},
		} {
			t.Log(c.table)
			unpaid := s.Place(apptest.Checkout(p, team))
			release, answered := s.lock(c.table, c.where, cmp.Or(c.id, unpaid.ID)), make(chan string, 2)
			go func() { // It bypasses the API, whose time limit could pass while it waits.
				_, _, err := s.Orders.Place(t.Context(), promotion.Actor{}, apptest.Checkout(p, team))
				assert.NoError(t, err)
				answered <- "checkout"
			}()
			go func() { assert.Equal(t, orders.Accepted, s.Pay(unpaid).Outcome); answered <- "payment" }()
			waiting := 2
			for request, waits := range map[string]bool{"checkout": c.checkout, "payment": c.payment} {
				if !waits {
					assert.Equal(t, request, testenv.Receive(t, answered))
					waiting--
				}
			}
			s.untilWaiting(waiting)
			s.Buy(c.free, 0)
			assert.Empty(t, answered)
			release()
			for range waiting {
				testenv.Receive(t, answered)
			}
		}
	})
}

func TestACrowdThatWaitsForManyRowsLeavesConnectionsForOthersAndMayHangUp(t *testing.T) {
	oneShop(t, testenv.MySQL, nil, func(t *testing.T, s shop) {
		var locked []promotion.Promotion
		for range database.Writers(s.DB) + 4 {
			locked = append(locked, s.flashSale(0))
		}
		release := s.lock("promotions", "id >= ?", locked[0].ID)
		impatient, hangUp := context.WithCancel(t.Context())
		var patient, gone sync.WaitGroup
		for _, p := range locked {
			patient.Go(func() {
				_, _, err := s.Orders.Place(t.Context(), promotion.Actor{}, apptest.Checkout(p, 0))
				assert.NoError(t, err)
			})
			gone.Go(func() {
				_, _, err := s.Orders.Place(impatient, promotion.Actor{}, apptest.Checkout(p, 0))
				assert.ErrorIs(t, err, context.Canceled)
			})
		}
		s.untilWaiting(database.Writers(s.DB) / 2)
		s.Cancel(s.Buy(s.p, 0)).Is(http.StatusOK)
		hangUp()
		gone.Wait()
		release()
		patient.Wait()
	})
}

func TestAPaymentThatCannotWaitForItsLockPausesBetweenItsTries(t *testing.T) {
	oneShop(t, testenv.MySQL, nil, func(t *testing.T, s shop) {
		o, stuck := s.Place(s.checkout(0)), s.other().DB.Begin()
		defer stuck.Rollback()
		entry := database.Shared.On(database.ByIndex(stuck, "orders", "orders_no")).Where("order_no = ?", o.OrderNo)
		require.NoError(t, entry.Pluck("order_no", new([]string)).Error) // This locks the entry in the index, and not the row.
		var tries atomic.Int64
		require.NoError(t, s.DB.Callback().Row().Register("count", func(db *gorm.DB) {
			if strings.Contains(db.Statement.SQL.String(), "(orders_no) WHERE order_no IN (?) FOR UPDATE") {
				tries.Add(1)
			}
		}))
		began, outcome := time.Now(), make(chan orders.Outcome, 1)
		go func() { outcome <- s.Pay(o).Outcome }()
		testenv.Until(t, "the payment has tried many times", func() bool { return tries.Load() >= 20 })
		assert.Greater(t, time.Since(began), 500*ms, "a slow machine only makes this longer")
		require.NoError(t, stuck.Rollback().Error)
		assert.Equal(t, orders.Accepted, testenv.Receive(t, outcome))
	})
}

func TestADatabaseErrorFailsOnlyTheRequestThatCausedIt(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		placed := s.fill(20)
		refuse := "WHEN NEW.id = 'P-%d' BEGIN SELECT RAISE(FAIL, 'bad row'); END"
		if s.DB.Name() == "mysql" {
			refuse = "IF NEW.id = 'P-%d' THEN SIGNAL SQLSTATE '45000'; END IF"
		}
		require.NoError(t, s.DB.Exec(fmt.Sprintf("CREATE TRIGGER refuse BEFORE INSERT ON payments FOR EACH ROW "+refuse, placed[0].ID)).Error)
		// The first payment's transaction is held until all the others are queued behind it, so that they share the next.
		first, begun := s.Place(s.checkout(0)), make(chan struct{})
		hold := sync.OnceFunc(func() {
			close(begun)
			testenv.Until(t, "every payment has arrived", func() bool { return s.Node.Node.Waiting() > len(placed) })
		})
		require.NoError(t, s.DB.Callback().Row().Before("*").Register("hold", func(*gorm.DB) { hold() }))
		var crowd sync.WaitGroup
		crowd.Go(func() { s.Pay(first) })
		<-begun
		failures := make([]error, len(placed))
		for i, o := range placed {
			crowd.Go(func() {
				_, failures[i] = s.Orders.Pay(t.Context(), promotion.Actor{}, o.OrderNo, orders.Payment{PaymentID: fmt.Sprint("P-", o.ID), Amount: o.Amount})
			})
		}
		crowd.Wait()
		assert.Error(t, failures[0])
		assert.Equal(t, make([]error, len(placed)-1), failures[1:])
	})
}

func TestALockedOrderDelaysNoOtherTimeoutOfItsTask(t *testing.T) {
	oneShop(t, testenv.MySQL, nil, func(t *testing.T, s shop) {
		placed := items(s.Do("POST /carts", cart(s.checkout(0), s.checkout(0))))
		release := s.lock("teams", "id = ?", placed[0].TeamID)
		s.Jump(timeout + grace)
		defer s.Start()()
		testenv.Until(t, "the free order has timed out", func() bool { return s.Order(placed[1]).Status == orders.OrderCancelled })
		s.untilWaiting(1)
		assert.Equal(t, orders.OrderUnpaid, s.Order(placed[0]).Status)
		release()
		testenv.Until(t, "the other has timed out too", func() bool { return s.Order(placed[0]).Status == orders.OrderCancelled })
	})
}

func TestTheStatementsOfABatchDoNotGrowWithIt(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		statements := func(campaigns int) (placing, paying int64) {
			var lines []orders.Checkout
			for i := range int64(campaigns) {
				f := apptest.Campaign(apptest.T(0), apptest.T(end))
				f.LimitPerBuyer, f.TeamTTLSeconds = new(int64(50)), new(3600+i)
				p := s.Create(f)
				lines = append(lines, apptest.Checkout(p, 0), apptest.Checkout(p, s.Buy(p, 0).TeamID), apptest.Checkout(s.flashSale(0), 0))
				lines[len(lines)-1].Quantity = 1 + i
			}
			sent := s.Statements()
			placed := items(s.Do("POST /carts", cart(lines...)))
			placing = sent.Swap(0)
			s.PayCart(placed[0].OrderNo, placed...).Is(http.StatusOK)
			return placing, sent.Load()
		}
		placing, paying := statements(2)
		placingMany, payingMany := statements(6)
		assert.Equal(t, []int64{placing, paying}, []int64{placingMany, payingMany})
	})
}
