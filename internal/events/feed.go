package events

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// PublishEvery is how often a node should call [Publish].
const PublishEvery = 250 * time.Millisecond

// FeedIndex is the index on seq, which is an event's place in the feed.
const FeedIndex = "events_feed"

// Publish gives committed events their places in the feed, and calls published with the type of each.
//
// Ids cannot serve as the feed's cursor. They commit out of order, so a reader could pass an id that is not visible yet.
// Places are given after the commit, by one node at a time, so a reader that sees one place has seen all the earlier ones.
func Publish(ctx context.Context, db *database.DB, published func(Type)) error {
	for {
		if waiting, err := database.Exceeds(unplaced(db.WithContext(ctx)), 0); !waiting {
			return err
		}
		placed, err := database.Change(ctx, db, place)
		if err != nil {
			return err
		}
		for _, e := range placed {
			published(e.Type)
		}
		if len(placed) < database.Chunk {
			return nil
		}
	}
}

// unplaced starts a query of the events that have no place in the feed yet.
func unplaced(db *gorm.DB) *gorm.DB {
	return database.ByIndex(db, "events", FeedIndex).Where("seq = 0")
}

// lockEnd is [End] with a lock, which keeps others from changing the feed's end and its marks.
func lockEnd(tx *gorm.DB) (int64, error) { return End(database.Exclusive.Rows(tx, "counters")) }

func place(tx *gorm.DB) (placed []*entry, err error) {
	last, err := lockEnd(tx)
	if err != nil {
		return nil, err
	}
	placed, err = database.Scan[entry](unplaced(tx).Select(entryColumns).Order("id").Limit(database.Chunk))
	if err != nil || len(placed) == 0 {
		return nil, err
	}
	// Places may have gaps, so adding one offset to the ids is enough, and keeps their order.
	offset := last + 1 - placed[0].ID
	ids := make([]int64, len(placed))
	for i, e := range placed {
		ids[i], e.Seq = e.ID, e.ID+offset
	}
	if err := number(tx, ids, offset); err != nil {
		return nil, err
	}
	if err := addMarks(tx, marksOf(placed)); err != nil {
		return nil, err
	}
	return placed, tx.Table("counters").Where("name = 'events'").Update("value", ids[len(ids)-1]+offset).Error
}

// number stores the places of events. Their ids must be in ascending order. If those form a few runs
// with no gap, it names the runs, which takes the database a fifth less time than a list of the ids.
func number(tx *gorm.DB, ids []int64, offset int64) error {
	const shortestRun, run = 20, "id BETWEEN ? AND ?"
	args := []any{offset}
	for i, id := range ids {
		if i > 0 && id == ids[i-1]+1 {
			args[len(args)-1] = id
		} else {
			args = append(args, id, id)
		}
	}
	runs := len(args) / 2
	if runs*shortestRun > len(ids) {
		return database.UpdateIn(tx, "events", ids, "seq = id + ?", offset)
	}
	return tx.Exec("UPDATE "+database.Keyed(tx, "events")+" SET seq = id + ? WHERE "+run+strings.Repeat(" OR "+run, runs-1), args...).Error
}

// Filter selects events. A zero field selects all.
type Filter struct {
	// A search by team or order is quick only if the Subject names the campaign too.
	Subject
	Types []Type
}

// End returns the cursor at which the feed ends now.
func End(db *gorm.DB) (cursor int64, err error) {
	err = db.Table("counters").Where("name = 'events'").Pluck("value", &cursor).Error
	return cursor, err
}

// Between returns up to limit events after one cursor and up to another, which comes from [End].
func Between(db *gorm.DB, f Filter, after, end int64, limit int) ([]Event, error) {
	f.Subject = f.stored()
	switch {
	case f.PlatformSaleID != 0:
		return f.read(bySubject(db).Where("promotion_id = 0"), after, end, limit)
	case f.PromotionID != 0 && f.TeamID != 0:
		return f.read(bySubject(db), after, end, limit)
	case end-after <= blockSize: // A poll near the end has little to read.
	case f.PromotionID != 0:
		return f.readCampaign(db, after, end, limit)
	case f.MerchantID != "":
		return f.readMarked(db, []topic{ofMerchant(f.MerchantID)}, after, end, limit)
	case len(f.Types) > 0:
		var topics []topic
		for _, what := range slices.Compact(slices.Sorted(slices.Values(f.Types))) {
			topics = append(topics, ofType(what))
		}
		return f.readMarked(db, topics, after, end, limit)
	}
	return f.read(database.ByIndex(db, "events", FeedIndex), after, end, limit)
}

func bySubject(db *gorm.DB) *gorm.DB { return database.ByIndex(db, "events", "events_subject") }

// read returns the first events of a query that match the filter and are in (after, end].
func (f Filter) read(q *gorm.DB, after, end int64, limit int) ([]Event, error) {
	return f.first(q.Where("seq > ? AND seq <= ?", after, end), limit)
}

func (f Filter) first(q *gorm.DB, limit int) (found []Event, err error) {
	if len(f.Types) > 0 {
		q = q.Where("type IN ?", f.Types)
	}
	err = q.Where(&Event{Subject: f.Subject}).Order("seq").Limit(limit).Find(&found).Error
	return found, err
}

// readCampaign merges a campaign's own events with those of its sales.
func (f Filter) readCampaign(db *gorm.DB, after, end int64, limit int) ([]Event, error) {
	var merchants []string
	if err := bySubject(db).Where("promotion_id = ?", f.PromotionID).Limit(1).Pluck("merchant_id", &merchants).Error; err != nil {
		return nil, err
	}
	own, err := f.read(bySubject(db).Where("team_id = 0"), after, end, limit)
	if err != nil {
		return nil, err
	}
	sales, err := f.readMarked(db, []topic{ofSales(cmp.Or(f.MerchantID, cmp.Or(merchants...)), f.PromotionID)}, after, end, limit)
	found := slices.SortedFunc(slices.Values(append(own, sales...)), func(a, b Event) int { return cmp.Compare(a.Seq, b.Seq) })
	return found[:min(len(found), limit)], err
}

// readMarked reads only the places that the topics' marks name. It goes on if some of those events do not match, or have just been pruned.
func (f Filter) readMarked(db *gorm.DB, topics []topic, after, end int64, limit int) (found []Event, err error) {
	for len(found) < limit {
		places, err := database.Union(topics, limit, cmp.Compare[int64], func(t topic) ([]int64, error) { return t.places(db, f.Types, after, end, limit) })
		if err != nil || len(places) == 0 {
			return found, err
		}
		more, err := f.first(database.ByIndex(db, "events", FeedIndex).Where("seq IN ?", places), limit-len(found))
		if found = append(found, more...); err != nil || len(places) < limit {
			return found, err
		}
		after = places[limit-1]
	}
	return found, nil
}

// Next returns the cursor that follows the events that [Between] has found.
func Next(found []Event, after, end int64, limit int) int64 {
	if len(found) == limit {
		return found[limit-1].Seq
	}
	return max(after, end)
}

// History returns a page of the events of a platform sale, a team, an order, or a campaign without its teams and orders.
// Unlike the feed, it shows an event as soon as the event is committed.
func History(db *gorm.DB, s Subject, page database.Page) (found []Event, err error) {
	s = s.stored()
	q := bySubject(db).Where("promotion_id = ? AND team_id = ?", s.PromotionID, s.TeamID)
	err = page.Of(q.Where(&Event{Subject: s})).Find(&found).Error
	return found, err
}

// Around starts a query of the events of some orders, by the index of histories. It also selects
// the other events of their teams, and a few of other orders. There must be from one to a few hundred orders.
func Around(db *gorm.DB, orders []Subject) *gorm.DB {
	const one = "promotion_id = ? AND team_id = ?"
	var args []any
	for _, s := range orders {
		args = append(args, s.PromotionID, s.stored().TeamID)
	}
	return bySubject(db).Where(one+strings.Repeat(" OR "+one, len(orders)-1), args...)
}

// Versions is the [History] of a campaign without its goods.sold_out, which does not change the campaign.
func Versions(db *gorm.DB, promotionID int64, page database.Page) ([]Event, error) {
	return History(db.Where("type <> ?", GoodsSoldOut), Subject{PromotionID: promotionID}, page)
}

// OfType returns the events of one type for some campaigns, without those of their teams and orders.
func OfType(db *gorm.DB, what Type, promotionIDs []int64) ([]Event, error) {
	return database.FindIn[Event](bySubject(db).Where("team_id = 0 AND type = ?", what), "promotion_id", promotionIDs)
}
