package database

import (
	"reflect"

	"gorm.io/gorm"
)

// ScanIn is [FindIn] by id for the wide rows of a burst, which gorm's own scan makes three times as dear.
// It reads each column straight into its field, so it suits only a T with no NULL, serializer or hook.
func ScanIn[T any](q *gorm.DB, ids []int64) (all []*T, err error) {
	model := &gorm.Statement{DB: q}
	if err := model.Parse(new(T)); err != nil {
		return nil, err
	}
	names := model.Schema.DBNames
	scan := func(q *gorm.DB) error {
		rows, err := q.Rows()
		if err != nil {
			return err
		}
		defer rows.Close()
		var row T
		fields := make([]any, len(names))
		for i, name := range names {
			fields[i] = model.Schema.FieldsByDBName[name].ReflectValueOf(q.Statement.Context, reflect.ValueOf(&row)).Addr().Interface()
		}
		for rows.Next() {
			if err := rows.Scan(fields...); err != nil {
				return err
			}
			all = append(all, new(row))
		}
		return rows.Err()
	}
	err = EachIn(q.Model(new(T)).Select(names), "id", ids, func(q *gorm.DB) *gorm.DB {
		_ = q.AddError(scan(q)) // which it returns
		return q
	})
	return all, err
}
