package database_test

import (
	"bytes"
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

func TestInsertedRowsMayTogetherBeLargerThanAPacket(t *testing.T) {
	t.Parallel()
	db := testenv.MySQL(t).Open(t)
	var packet, stored int
	require.NoError(t, db.Raw("SELECT @@max_allowed_packet").Scan(&packet).Error)
	require.NoError(t, db.Exec("CREATE TABLE notes (data LONGBLOB)").Error)
	rows, data := make([]struct{}, 500), bytes.Repeat([]byte("a"), packet/490)
	require.NoError(t, db.Write(t.Context(), func(tx *gorm.DB) error {
		return database.InsertValues(tx, "notes (data)", rows, func(row *database.Row, _ struct{}) { row.Bytes(data) })
	}))
	require.NoError(t, db.Raw("SELECT SUM(LENGTH(data)) FROM notes").Scan(&stored).Error)
	require.Equal(t, len(rows)*len(data), stored)
}
