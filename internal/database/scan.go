package database

import (
	"cmp"
	"fmt"
	"reflect"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// ScanIn is like [FindIn], but reads the rows with [Scan].
func ScanIn[T any, V cmp.Ordered](q *gorm.DB, column string, values []V) (all []*T, err error) {
	err = EachIn(q.Model(new(T)), column, values, func(q *gorm.DB) *gorm.DB {
		some, err := Scan[T](q)
		all = append(all, some...)
		_ = q.AddError(err) // AddError only returns its argument.
		return q
	})
	return all, err
}

// ScanPairs is like [ScanIn], for the rows that have one of the pairs. [EachPair] explains match.
func ScanPairs[T any](q *gorm.DB, match string, pairs []Pair) (all []*T, err error) {
	q = q.Session(&gorm.Session{})
	err = EachPair(match, pairs, func(_ []Pair, condition clause.Expr) error {
		some, err := Scan[T](q.Where("?", condition))
		all = append(all, some...)
		return err
	})
	return all, err
}

// Scan reads a query's rows on a hot path, where gorm's own scan costs three times as much. T may have integers, booleans
// and text, a pointer for a column that can be NULL, and a slice that is an [sql.Scanner]. It may have no serializer or hook.
func Scan[T any](q *gorm.DB) (all []*T, err error) {
	var row T
	model := &gorm.Statement{DB: q}
	if err := model.Parse(&row); err != nil {
		return nil, err
	}
	rows, err := q.Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, _ := rows.Columns() // rows.Err reports the same error
	fields := make([]any, len(names))
	for i, name := range names {
		fields[i] = &field{}
		if f := model.Schema.FieldsByDBName[name]; f != nil {
			value := f.ReflectValueOf(q.Statement.Context, reflect.ValueOf(&row))
			if fields[i] = (&field{value}); value.Kind() == reflect.Pointer || value.Kind() == reflect.Slice {
				fields[i] = value.Addr().Interface()
			}
		}
	}
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return nil, err
		}
		all = append(all, new(row))
	}
	return all, rows.Err()
}

// field receives one column. A zero field discards it.
type field struct{ reflect.Value }

// Scan implements [sql.Scanner].
func (f *field) Scan(column any) error {
	if !f.IsValid() {
		return nil
	}
	switch v := column.(type) {
	case int64:
		if f.Kind() == reflect.Bool {
			f.SetBool(v != 0)
		} else {
			f.SetInt(v)
		}
	case string:
		f.SetString(v)
	case []byte:
		if f.String() != string(v) { // Most text is the same as in the previous row, and then needs no copy.
			f.SetString(string(v))
		}
	default:
		return fmt.Errorf("cannot read a %T into a %s", column, f.Type())
	}
	return nil
}
