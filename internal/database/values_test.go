package database_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestInsertedTextStaysTextInEverySQLMode(t *testing.T) {
	type note struct {
		ID   int64
		Text string
		Data []byte
	}
	var notes []note
	for i, text := range []string{`{"a":"茶 🍵"}`, "it's", `\`, `\'); DROP TABLE notes; --`, "a ? b", "@name /* -- #", "\x00", "two\nlines\x1a", "%_ "} {
		notes = append(notes, note{int64(i) - 1, text, []byte(text)})
	}
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		db, modes, charset := store.Open(t), []string{""}, ""
		if store.MySQLDSN != "" {
			modes, charset = []string{"STRICT_ALL_TABLES", "NO_BACKSLASH_ESCAPES,ANSI_QUOTES"}, " CHARSET = utf8mb4"
		}
		require.NoError(t, db.Exec("CREATE TABLE notes (id BIGINT, text TEXT, data BLOB)"+charset).Error)
		for _, mode := range modes {
			require.NoError(t, db.Write(t.Context(), func(tx *gorm.DB) error {
				if mode != "" {
					require.NoError(t, tx.Exec("SET SESSION sql_mode = ?", mode).Error)
				}
				require.NoError(t, database.InsertValues(tx, "notes (id, text, data)", notes, func(row *database.Row, n note) { row.Int(n.ID).Text(n.Text).Bytes(n.Data) }))
				var stored []note
				require.NoError(t, tx.Order("id").Find(&stored).Error)
				require.Equal(t, notes, stored, mode)
				return tx.Exec("DELETE FROM notes").Error
			}))
		}
	})
}
