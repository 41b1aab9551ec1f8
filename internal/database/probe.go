package database

import (
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Budget is how many index entries a list reads on a guess, before it tries another way to its rows.
func (p Page) Budget() int { return 250 + 5*p.Limit }

// Exceeds reports whether a query has more than n rows. It reads no further than that.
func Exceeds(q *gorm.DB, n int) (bool, error) {
	var next []int
	err := q.Select("1").Offset(n).Limit(1).Find(&next).Error
	return len(next) > 0, err
}

// Distinct returns up to limit of the positive values that an index has in its second column, where its first
// column has a given value. It jumps from each value to the next, so it costs the same however many rows share a value.
func Distinct(db *gorm.DB, table, index, first, value, second string, limit int) (values []int64, err error) {
	from := " FROM " + Indexed(db, table, index) + " WHERE " + first + " = ? AND " + second
	if db.Name() != "mysql" {
		err = db.Raw("WITH RECURSIVE found(last) AS (SELECT 0 UNION ALL SELECT (SELECT MIN("+second+")"+from+" > last) FROM found WHERE last IS NOT NULL)"+
			" SELECT last FROM found WHERE last > 0 LIMIT ?", value, limit).Scan(&values).Error
		return values, err
	}
	// MySQL makes those jumps for a GROUP BY, but only if its statistics say that they pay. So the first few are made here.
	const jumps, look = 4, 50
	var last int64
	for range jumps {
		var more []int64
		err := db.Raw("SELECT "+second+from+" > ? ORDER BY "+second+" LIMIT ?", value, last, look).Scan(&more).Error
		short := len(more) < look
		if values = append(values, slices.Compact(more)...); err != nil || short || len(values) >= limit {
			return values[:min(len(values), limit)], err
		}
		last = values[len(values)-1]
	}
	var more []int64
	err = db.Raw("SELECT "+second+from+" > ? GROUP BY "+first+", "+second+" LIMIT ?", value, last, limit-len(values)).Scan(&more).Error
	return append(values, more...), err
}

// PairIs is the condition that a column and the id, in that order, are "<" or ">" two values.
// Each database turns only its own spelling of this into a range of an index.
func PairIs(db *gorm.DB, column, than string, value, id int64) clause.Expr {
	if db.Name() == "mysql" {
		return gorm.Expr("("+column+" "+than+" ? OR "+column+" = ? AND id "+than+" ?)", value, value, id)
	}
	return gorm.Expr("("+column+", id) "+than+" (?, ? COLLATE BINARY)", value, id)
}
