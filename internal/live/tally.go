package live

import (
	"maps"
	"slices"

	"golang.org/x/sync/semaphore"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
)

// A payment or a team gets its time before its transaction commits. So each refresh reads the last settleAfter again, and only
// older rows are remembered. A commit can come later still, for up to a minute, and a failover can lose commits. So every
// auditEvery, a refresh counts the remembered rows of the last auditReach again, and starts afresh if the count has changed.
const (
	settleAfter = 10 * instant.Second
	auditEvery  = 30 * instant.Second
	auditReach  = instant.Minute + settleAfter
)

// tally adds up a window's payments, succeeded teams and refusals, for all merchants.
type tally struct {
	window
	watchedAt instant.Time // under the service's lock

	turn   *semaphore.Weighted // for all that follows
	readAt instant.Time
	boards map[string]func() (Board, error) // by merchant, as of readAt
	owners map[int64]*owner                 // by campaign

	// settled has the payments and teams from before through, and the refusals from before refusalsThrough. recent has the rest.
	settled, recent          sums
	through, refusalsThrough instant.Time
	forming                  []*counted

	// unaudited has the latest stretches of settled, which end at through.
	unaudited []stretch
	auditedAt instant.Time
}

// owner has the fields of a campaign that never change once it has an order.
type owner struct {
	ID, PlatformSaleID   int64
	MerchantID, Currency string
}

type sums struct {
	paid      map[int64]Sum   // by campaign
	succeeded map[int64]int64 // by campaign
	bars      map[barKey]Sum
	refused   map[refusalKey]int64
}

// barKey names a bar of a chart. The bars of all merchants together have no merchant.
type barKey struct {
	merchantID, currency string
	from                 instant.Time
	isMinute             bool
}

type refusalKey struct{ merchantID, cause string }

func newSums() sums {
	return sums{map[int64]Sum{}, map[int64]int64{}, map[barKey]Sum{}, map[refusalKey]int64{}}
}

// stretch is a period that has been read, and its number of payments and teams.
type stretch struct {
	reports.Period
	rows int64
}

// counted is what one campaign has of some payments or teams.
type counted struct{ PromotionID, Count, Amount int64 }

func newTally(w window) *tally {
	t := &tally{window: w, turn: semaphore.NewWeighted(1), boards: map[string]func() (Board, error){}, owners: map[int64]*owner{}}
	t.forget()
	return t
}

func (t *tally) forget() {
	t.settled, t.through, t.refusalsThrough, t.unaudited = newSums(), t.From, t.firstRefusal(), nil
}

// refresh reads what is new. If it fails, the next refresh goes on from the last stretch that it has read.
func (t *tally) refresh(db *gorm.DB, now instant.Time) (err error) {
	if err := t.audit(db, now); err != nil {
		return err
	}
	for settled := now - settleAfter; t.through < settled; {
		read, err := t.add(db, t.settled, reports.Period{From: t.through, To: min(t.cut(t.through, now), settled)})
		if err != nil {
			return err
		}
		if t.through, t.unaudited = read.To, append(t.unaudited, read); read.To < now-auditReach {
			t.unaudited = nil
		}
	}
	if settled := minuteOf(now) - instant.Minute; t.refusalsThrough < settled {
		if err := t.addRefusals(db, t.settled, reports.Period{From: t.refusalsThrough, To: settled}); err != nil {
			return err
		}
		t.refusalsThrough = settled
		first := t.firstMinute(now)
		maps.DeleteFunc(t.settled.bars, func(k barKey, _ Sum) bool { return k.isMinute && (k.from < first || k.from >= first+instant.Hour) })
	}
	if err := t.readRecent(db, now); err != nil {
		return err
	}
	t.readAt = now
	return nil
}

func (t *tally) readRecent(db *gorm.DB, now instant.Time) (err error) {
	t.recent = newSums()
	for from := t.through; from <= now; from = t.cut(from, now) {
		if _, err := t.add(db, t.recent, reports.Period{From: from, To: t.cut(from, now)}); err != nil {
			return err
		}
	}
	if err := t.addRefusals(db, t.recent, reports.Period{From: t.refusalsThrough, To: now + 1}); err != nil {
		return err
	}
	t.forming, err = t.byCampaign(db, database.ByIndex(db, "teams", "teams_status").Where("status = ?", orders.TeamForming), "0")
	return err
}

// audit forgets everything if the latest stretches no longer have the rows that they had.
func (t *tally) audit(db *gorm.DB, now instant.Time) error {
	if now < t.readAt { // The clock has been set back.
		t.forget()
	}
	if len(t.unaudited) == 0 {
		t.auditedAt = now
	}
	if now < t.auditedAt+auditEvery {
		return nil
	}
	paid, succeeded, err := t.read(db, reports.Period{From: t.unaudited[0].From, To: t.through})
	if err != nil {
		return err
	}
	difference := rowsOf(paid) + rowsOf(succeeded)
	for _, s := range t.unaudited {
		difference -= s.rows
	}
	if difference != 0 {
		t.forget()
	}
	t.auditedAt, t.unaudited = now, slices.DeleteFunc(t.unaudited, func(s stretch) bool { return s.To < now-auditReach })
	return nil
}

func rowsOf(all []*counted) (rows int64) {
	for _, c := range all {
		rows += c.Count
	}
	return rows
}

// add reads a stretch into some sums. It adds nothing if it fails.
func (t *tally) add(db *gorm.DB, to sums, p reports.Period) (stretch, error) {
	paid, succeeded, err := t.read(db, p)
	if err != nil {
		return stretch{}, err
	}
	step, minute := t.stepOf(p.From), minuteOf(p.From)
	for _, c := range paid {
		o, sum := t.owners[c.PromotionID], Sum{c.Amount, c.Count}
		to.paid[o.ID] = to.paid[o.ID].plus(sum)
		for _, merchantID := range []string{"", o.MerchantID} {
			key := barKey{merchantID, o.Currency, step, false}
			to.bars[key] = to.bars[key].plus(sum)
			if key.from, key.isMinute = minute, true; p.To <= minute+instant.Minute {
				to.bars[key] = to.bars[key].plus(sum)
			}
		}
	}
	for _, c := range succeeded {
		to.succeeded[c.PromotionID] += c.Count
	}
	return stretch{p, rowsOf(paid) + rowsOf(succeeded)}, nil
}

// read returns the payments that were received in a period, and the teams that succeeded in it.
func (t *tally) read(db *gorm.DB, p reports.Period) (paid, succeeded []*counted, err error) {
	if t.saleID == 0 { // The day may have ended while the request waited.
		p.To = min(p.To, t.To)
	}
	payments, teams := database.ByIndex(db, "payments", "payments_received"), database.ByIndex(db, "teams", "teams_finished")
	if p.From >= t.To && p.To-p.From > instant.Hour { // Nearly all that has happened since a platform sale ended belongs to other campaigns.
		const enrolled = "promotion_id IN (SELECT id FROM promotions WHERE platform_sale_id = ?)"
		payments, teams = database.ByIndex(db, "payments", "payments_promotion").Where(enrolled, t.saleID), database.ByIndex(db, "teams", "teams_status").Where(enrolled, t.saleID)
	}
	if paid, err = t.byCampaign(db, payments.Where("received_at >= ? AND received_at < ?", p.From, p.To), "SUM(amount)"); err != nil {
		return nil, nil, err
	}
	succeeded, err = t.byCampaign(db, teams.Where("finished_at >= ? AND finished_at < ? AND status = ?", p.From, p.To, orders.TeamSucceeded), "0")
	return paid, succeeded, err
}

// byCampaign counts a query's rows for each of the window's campaigns, and makes sure that their owners are known.
func (t *tally) byCampaign(db, q *gorm.DB, amount string) ([]*counted, error) {
	var found []*counted
	rows, err := q.Select("promotion_id, COUNT(*), " + amount).Group("promotion_id").Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var unknown []int64
	for rows.Next() {
		c := new(counted)
		if err := rows.Scan(&c.PromotionID, &c.Count, &c.Amount); err != nil {
			return nil, err
		}
		if found = append(found, c); t.owners[c.PromotionID] == nil {
			unknown = append(unknown, c.PromotionID)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	owners, err := readOwners(db, unknown)
	maps.Copy(t.owners, owners)
	return slices.DeleteFunc(found, func(c *counted) bool {
		o := t.owners[c.PromotionID]
		return o == nil || t.saleID != 0 && o.PlatformSaleID != t.saleID
	}), err
}

func readOwners(db *gorm.DB, promotionIDs []int64) (map[int64]*owner, error) {
	found, err := database.ScanIn[owner](database.ByKey(db, "promotions").Select("id, platform_sale_id, merchant_id, currency"), "id", promotionIDs)
	owners := make(map[int64]*owner, len(found))
	for _, o := range found {
		owners[o.ID] = o
	}
	return owners, err
}

func (t *tally) addRefusals(db *gorm.DB, to sums, p reports.Period) error {
	var found []Refused
	err := View{window: t.window}.refusals(db, p).Select("merchant_id, cause, SUM(checkouts) AS checkouts").Group("merchant_id, cause").Scan(&found).Error
	if err != nil {
		return err
	}
	for _, r := range found {
		to.refused[refusalKey{r.MerchantID, r.Cause}] += r.Checkouts
	}
	return nil
}
