package offerlog

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// Reader follows the log. The zero value is ready to use, by one goroutine at a time.
type Reader struct {
	// from is the position of the last mark that the reader has seen.
	from int64
	// seen has the ids of that mark and of the unnumbered rows after it. It is nil before the first read.
	seen map[int64]bool
}

// Next returns the changes that db sees, and that the previous call did not.
//
// If a row that the previous call saw is gone, then the log has been pruned past it, or the database has lost commits in
// a failover. The reader cannot tell what has changed then, so it reports [Everything]. So does its first call.
func (r *Reader) Next(db *gorm.DB) (changes []Change, err error) {
	rows, err := readFrom(db, r.from)
	if err != nil {
		return nil, err
	}
	again := 0
	for _, row := range rows {
		if r.seen[row.ID] {
			again++
		} else if row.Scope != mark {
			changes = append(changes, row.Change)
		}
	}
	switch {
	case len(r.seen) == 0 || again < len(r.seen):
		changes = []Change{{Scope: Everything}}
		if r.from > 0 { // The last mark may be before that position now.
			if rows, err = readFrom(db, 0); err != nil {
				return nil, err
			}
		}
	case again == len(rows):
		return nil, nil
	}
	r.remember(rows)
	return changes, nil
}

func (r *Reader) remember(rows []*row) {
	r.from, r.seen = 0, map[int64]bool{}
	for _, row := range rows {
		if row.Scope == mark {
			r.from = max(r.from, row.Position)
		}
	}
	for _, row := range rows {
		if row.Position >= r.from {
			r.seen[row.ID] = true
		}
	}
}

func readFrom(db *gorm.DB, position int64) ([]*row, error) {
	return database.Scan[row](db.Raw("SELECT * FROM "+database.Indexed(db, table, "offer_changes_position")+" WHERE position >= ?", position))
}
