package database

import (
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// inlineUpTo is the length of a statement beyond which all text becomes placeholders. The text of a statement must fit in one of
// the server's packets, but the driver can send the values of placeholders in several.
const inlineUpTo = 512 << 10

// InsertValues inserts rows on the hottest path, for a third less than gorm's placeholders cost. into names the table
// and its columns, as in "events (type, data)", and values must give a row's value for each of those columns in turn.
func InsertValues[T any](tx *gorm.DB, into string, rows []T, values func(*Row, T)) error {
	for part := range slices.Chunk(rows, insertChunk) {
		err := tx.Exec("INSERT INTO "+into+" VALUES ?", expression(func(b clause.Builder) {
			r := &Row{to: b.(*gorm.Statement), inline: tx.Name() == "mysql", separator: "("}
			for i, row := range part {
				values(r, row)
				if r.separator = "),("; i == 0 {
					r.to.SQL.Grow(min(r.to.SQL.Len()*len(part), inlineUpTo))
				}
			}
			r.to.SQL.WriteByte(')')
		})).Error
		if err != nil {
			return err
		}
	}
	return nil
}

type expression func(clause.Builder)

func (e expression) Build(b clause.Builder) { e(b) }

// Row takes the values of a row for [InsertValues].
type Row struct {
	to        *gorm.Statement
	inline    bool // whether plain text may go into the statement itself
	separator string
}

func (r *Row) next() *strings.Builder {
	r.to.SQL.WriteString(r.separator)
	r.separator = ","
	return &r.to.SQL
}

// Int adds a number.
func (r *Row) Int(n int64) *Row {
	var digits [20]byte
	r.next().Write(strconv.AppendInt(digits[:0], n, 10))
	return r
}

// Text adds text. It never escapes any: text that could mean something to the server or to the driver becomes a placeholder.
func (r *Row) Text(text string) *Row { return r.add(text, func() any { return text }) }

// Bytes is [Row.Text] for a BLOB.
func (r *Row) Bytes(data []byte) *Row { return r.add(string(data), func() any { return data }) }

func (r *Row) add(text string, value func() any) *Row {
	if sql := r.next(); r.inline && sql.Len()+len(text) <= inlineUpTo && plain(text) {
		sql.WriteByte('\'')
		sql.WriteString(text)
		sql.WriteByte('\'')
	} else {
		r.to.AddVar(r.to, value())
	}
	return r
}

// plain reports whether text stands for itself between single quotes, in every sql_mode.
func plain(text string) bool {
	return !slices.ContainsFunc([]byte{'\'', '\\', '?', 0}, func(special byte) bool { return strings.IndexByte(text, special) >= 0 })
}
