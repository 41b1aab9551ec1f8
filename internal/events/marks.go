package events

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
)

// The table feed_marks is the feed's index by type, by merchant and by campaign. A database index would have an entry
// for each event, which [Publish] would have to rewrite. One mark serves all the events that a topic has in a block of the feed.
//
// Migration 00016 repeats this file's rules in SQL, and the marks are stored. So the constants and the codes never change.
const (
	blockSize = 1024 // places
	codes     = 64
)

// codeOf returns the number of a type in marks. The types that are not listed share the code 0, which only makes them slower
// to find among a merchant's or a campaign's events. Add a new type at the end, up to the code 62.
func codeOf(what Type) int64 {
	return 1 + int64(slices.Index([]Type{
		OrderPlaced, OrderPaid, OrderConfirmed, OrderCancelled, OrderUpdated, RefundRequested, RefundSucceeded, RefundFailed,
		TeamForming, TeamSucceeded, TeamFailed, TeamCancelled, TeamExpiring,
		PromotionCreated, PromotionOpened, PromotionClosed, PromotionUpdated, PromotionPaused, PromotionResumed, PromotionDeleted,
		PromotionApproved, PromotionRejected, PromotionAnnounced, PromotionStarting, PromotionEnding,
		BuyerErased,
		GoodsSoldOut,
		GoodsStopped,
	}, what))
}

// topic is a set of events that has marks.
type topic struct{ MerchantID, Topic string }

func ofType(what Type) topic { return topic{Topic: string(what)} }

func ofMerchant(id string) topic { return topic{MerchantID: id} }

// ofSales is the events of a campaign's teams, orders and refunds. Its own events are few, and the history's index finds them.
func ofSales(merchantID string, promotionID int64) topic {
	return topic{merchantID, strconv.FormatInt(promotionID, 10)}
}

// mark is a row of feed_marks.
type mark struct {
	MerchantID, Topic string
	Block             int64
	// Types has a bit for the code of each event.
	Types int64
	// Places has a number and a comma for each event. The number is the event's place within the block, times codes, plus its code.
	Places []byte
}

type markKey struct {
	topic
	block int64
}

func (m *mark) add(seq, code int64) {
	m.Types |= 1 << code
	m.Places = append(strconv.AppendInt(m.Places, seq%blockSize*codes+code, 10), ',')
}

// each yields the place and the code of each of the mark's events, in no certain order.
func (m mark) each(yield func(seq, code int64) bool) {
	var number int64
	for _, digit := range m.Places {
		if digit != ',' {
			number = number*10 + int64(digit-'0')
			continue
		}
		if !yield(m.Block*blockSize+number/codes, number%codes) {
			return
		}
		number = 0
	}
}

// entry is the part of an event that its marks depend on.
type entry struct {
	ID, Seq             int64
	Type                Type
	MerchantID          string
	PromotionID, TeamID int64
}

const entryColumns = "id, seq, type, merchant_id, promotion_id, team_id"

// marksOf returns the marks of some events, in the order of the table's key.
func marksOf(entries []*entry) (marks []mark) {
	position := map[markKey]int{}
	for _, e := range entries {
		code := codeOf(e.Type)
		add := func(t topic) {
			key := markKey{t, e.Seq / blockSize}
			i, known := position[key]
			if !known {
				i, position[key] = len(marks), len(marks)
				marks = append(marks, mark{MerchantID: t.MerchantID, Topic: t.Topic, Block: key.block})
			}
			marks[i].add(e.Seq, code)
		}
		add(ofType(e.Type))
		if e.MerchantID != "" {
			add(ofMerchant(e.MerchantID))
		}
		if e.PromotionID != 0 && e.TeamID != 0 {
			add(ofSales(e.MerchantID, e.PromotionID))
		}
	}
	slices.SortFunc(marks, func(a, b mark) int {
		return cmp.Or(cmp.Compare(a.MerchantID, b.MerchantID), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Block, b.Block))
	})
	return marks
}

// addMarks adds marks to those that are stored. The transaction must have locked the end of the feed.
func addMarks(tx *gorm.DB, marks []mark) error {
	const row = "(?,?,?,?,?)"
	merge := " ON CONFLICT DO UPDATE SET types = types | excluded.types, places = CAST(places || excluded.places AS BLOB)"
	if tx.Name() == "mysql" {
		merge = " ON DUPLICATE KEY UPDATE types = types | VALUES(types), places = CONCAT(places, VALUES(places))"
	}
	for part := range slices.Chunk(marks, database.Chunk) {
		args := make([]any, 0, 5*len(part))
		for _, m := range part {
			args = append(args, m.MerchantID, m.Topic, m.Block, m.Types, m.Places)
		}
		statement := "INSERT INTO feed_marks (merchant_id, topic, block, types, places) VALUES " + row + strings.Repeat(","+row, len(part)-1) + merge
		if _, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context, statement, args...); err != nil { // This spares gorm thousands of values.
			return err
		}
	}
	return nil
}

// unmark takes events out of their marks. The transaction must have locked the end of the feed.
func unmark(tx *gorm.DB, entries []*entry) error {
	gone := map[int64]bool{}
	for _, e := range entries {
		gone[e.Seq] = true
	}
	const atOnce = 100 // SQLite limits the depth of an expression.
	for part := range slices.Chunk(marksOf(entries), atOnce) {
		keys := make([]clause.Expression, len(part))
		for i, m := range part {
			keys[i] = gorm.Expr("(merchant_id = ? AND topic = ? AND block = ?)", m.MerchantID, m.Topic, m.Block)
		}
		var stored, left []mark
		if err := tx.Table("feed_marks").Where("?", clause.Or(keys...)).Find(&stored).Error; err != nil {
			return err
		}
		for _, m := range stored {
			rest := mark{MerchantID: m.MerchantID, Topic: m.Topic, Block: m.Block}
			for seq, code := range m.each {
				if !gone[seq] {
					rest.add(seq, code)
				}
			}
			if rest.Types != 0 {
				left = append(left, rest)
			}
		}
		if err := tx.Exec("DELETE FROM feed_marks WHERE ?", clause.Or(keys...)).Error; err != nil {
			return err
		}
		if err := addMarks(tx, left); err != nil {
			return err
		}
	}
	return nil
}

// places returns the first places in (after, end] at which the topic has an event whose code is that of one of the types.
// With no types, any event counts.
func (t topic) places(db *gorm.DB, types []Type, after, end int64, limit int) (found []int64, err error) {
	var wanted int64
	for _, what := range types {
		wanted |= 1 << codeOf(what)
	}
	wanted = cmp.Or(wanted, math.MaxInt64)
	// One mark may fill the page, or it may take as many marks as events. So each read asks for more marks than the last.
	for block, n := after/blockSize, 2; len(found) < limit; n = min(8*n, 128) {
		var marks []mark
		err := database.ByKey(db, "feed_marks").Select("block, places").
			Where("merchant_id = ? AND topic = ? AND block BETWEEN ? AND ? AND types & ? <> 0", t.MerchantID, t.Topic, block, end/blockSize, wanted).
			Order("block").Limit(n).Find(&marks).Error
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(marks) && len(found) < limit; i++ {
			for seq, code := range marks[i].each {
				if after < seq && seq <= end && wanted&(1<<code) != 0 {
					found = append(found, seq)
				}
			}
		}
		if len(marks) < n {
			break
		}
		block = marks[n-1].Block + 1
	}
	slices.Sort(found)
	return found[:min(len(found), limit)], nil
}
