package webhook

import (
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
)

const (
	// retryBacklog is how many deliveries must wait for a retry, with no success since the failures began, for a receiver to be probed.
	retryBacklog = 1000
	probeEvery   = 5 * instant.Second
)

// needsProbing reports whether a receiver has failed so often that its events should wait in the feed. Each would otherwise cost a task and many attempts.
func (r row) needsProbing(tx *gorm.DB) (bool, error) {
	if r.FailingSince == 0 {
		return false, nil
	}
	return database.Exceeds(deliveries(tx, r.ID, Retrying), retryBacklog-1)
}

// probe sends a locked webhook one event, to find out whether its receiver works again.
//
// The receiver may refuse only some types, and events of other types may wait behind a long run of those. So the probe is the first
// event of a type that is not failing, if there is one. That event is sent again when the feed's cursor reaches it.
func (s *Service) probe(tx *gorm.DB, r *row, end int64) error {
	if s.now() < r.NextMessageAt {
		return nil
	}
	r.NextMessageAt, r.ProbeCursor = s.now()+probeEvery, max(r.ProbeCursor, r.FeedCursor)
	found, err := r.takeNext(tx, &r.ProbeCursor, end, slices.Collect(maps.Keys(r.Outages)))
	if err == nil && len(found) == 0 {
		found, err = r.takeNext(tx, &r.FeedCursor, end, nil)
	}
	if err == nil && len(found) == 0 && r.replaying() { // With no new event, a replay would wait for a retry that may be hours away.
		if found, err = r.takeNext(tx.Where("occurred_at >= ?", r.ReplaySince), &r.ReplayCursor, r.ReplayEnd, nil); err == nil {
			err = s.dismissFailed(tx, r.ID, idsOf(found))
		}
	}
	if err != nil {
		return err
	}
	if err := s.sendPage(tx, r, found); err != nil {
		return err
	}
	return tx.Select("feed_cursor", "replay_cursor", "probe_cursor", "next_message_at").Updates(r).Error
}

// takeNext moves a cursor past the webhook's next event that has none of some types, and returns that event if there is one.
func (w Webhook) takeNext(tx *gorm.DB, cursor *int64, end int64, except []events.Type) (found []*headline, err error) {
	after := *cursor
	*cursor = max(after, min(end, after+maxSpan))
	q := w.wanted(headlines(tx, after, *cursor))
	if len(except) > 0 {
		q = q.Where("type NOT IN ?", except)
	}
	if err := q.Limit(1).Find(&found).Error; err != nil || len(found) == 0 {
		return nil, err
	}
	*cursor = found[0].Seq
	return slices.DeleteFunc(found, w.neverGets), nil
}
