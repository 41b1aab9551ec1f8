package promotion

import (
	"encoding/json"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
)

// A copy has the same terms as its original, so rejecting the original also affects its copies.

// findCopies returns the copies of some campaigns, and the copies of those copies. It locks their
// merchants, so that no repeat can add a copy before the transaction ends.
func findCopies(tx *gorm.DB, ids []int64) (copies []int64, err error) {
	merchants, err := database.FindIn[string](tx.Table("promotions").Select("merchant_id"), "id", ids)
	if err == nil {
		err = lockMerchants(tx, merchants)
	}
	if err != nil {
		return nil, err
	}
	series, err := database.FindIn[int64](tx.Table("promotions").Select("series_id").Where("series_id <> 0"), "id", ids)
	if err != nil {
		return nil, err
	}
	reached := map[int64]bool{}
	for _, id := range ids {
		reached[id] = true
	}
	inSeries := database.ByIndex(tx, "promotions", "promotions_series").Select("id, repeats_id").Order("id") // a copy comes after its original
	members, err := database.FindIn[struct{ ID, RepeatsID int64 }](inSeries, "series_id", series)
	for _, m := range members {
		if reached[m.RepeatsID] && !reached[m.ID] {
			reached[m.ID], copies = true, append(copies, m.ID)
		}
	}
	return copies, err
}

// markCopies requires review for the existing copies of rejected campaigns. An approved copy that has not opened becomes pending.
func markCopies(log *events.Log, by Actor, now Time, copies []*Promotion) (revisions []*revision) {
	sent := events.Detail{Changes: map[string]events.Change{"review": {Old: json.RawMessage(`"` + Approved + `"`), New: json.RawMessage(`"` + Pending + `"`)}}}
	for _, p := range copies {
		revisions = append(revisions, &revision{at: now, old: new(*p), next: p})
		p.OnceRejected = true
		if p.State == Scheduled && p.Approved() && !p.Over(now) {
			p.Review, p.ReviewReason, p.Version = Pending, "", p.Version+1
			p.record(log, events.PromotionUpdated, now, by.Origin(), sent)
		}
	}
	return revisions
}
