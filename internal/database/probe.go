package database

import (
	"database/sql"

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

// Distinct returns the positive values that an index has in its second column, where its first column has a given value.
// It jumps from each value to the next, so it costs the same however many rows share a value.
func Distinct(db *gorm.DB, table, index, first, value, second string) (values []int64, err error) {
	rows := " FROM " + Indexed(db, table, index) + " WHERE " + first + " = @value AND " + second
	query := "SELECT " + second + rows + " > 0 GROUP BY " + first + ", " + second
	if db.Name() != "mysql" { // SQLite makes those jumps for a GROUP BY only if it has statistics.
		query = "WITH RECURSIVE found(last) AS (SELECT 0 UNION ALL SELECT (SELECT MIN(" + second + ")" + rows + " > last) FROM found WHERE last IS NOT NULL)" +
			" SELECT last FROM found WHERE last > 0"
	}
	err = db.Raw(query, sql.Named("value", value)).Scan(&values).Error
	return values, err
}

// PairIs is the condition that a column and the id, in that order, are "<" or ">" two values.
// Each database turns only its own spelling of this into a range of an index.
func PairIs(db *gorm.DB, column, than string, value, id int64) clause.Expr {
	if db.Name() == "mysql" {
		return gorm.Expr("("+column+" "+than+" ? OR "+column+" = ? AND id "+than+" ?)", value, value, id)
	}
	return gorm.Expr("("+column+", id) "+than+" (?, ? COLLATE BINARY)", value, id)
}
