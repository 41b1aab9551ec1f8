package promotion_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func names(table []promotion.Field, more ...string) []string {
	for _, f := range table {
		more = append(more, f.Name)
	}
	return more
}

func jsonNames[T any]() (all []string) {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			all = append(all, name)
		}
	}
	return all
}

func TestEveryStoredOrSentFieldHasARowInTheTable(t *testing.T) {
	kept := []string{"id", "version", "status", "option_status", "created_at", "opened_at", "closed_at", "close_cause", "review", "review_reason", "series_id"} // by the service
	assert.ElementsMatch(t, names(promotion.Table(), "goods"), jsonNames[promotion.Fields]())
	assert.ElementsMatch(t, names(promotion.Table(), slices.Concat(kept, []string{"goods", "state", "allowed_actions", "held_units", "outranked_by", "outranks"})...), jsonNames[promotion.Promotion]())
	assert.ElementsMatch(t, names(promotion.GoodsTable(), "taken", "stopped", "unlimited"), jsonNames[promotion.GoodsFields]())
	assert.ElementsMatch(t, names(promotion.GoodsTable(), "taken", "stopped"), jsonNames[promotion.Goods]())

	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		db := store.Open(t)
		for table, want := range map[string][]string{
			"promotions": names(promotion.Table(), slices.Concat(kept, []string{"folded_name", "repeats_id", "rejected_at", "once_rejected", "last_act", "sale_paused", "paused_by_sale", "paused_by_ops", "once_flagged", "zone_assumed", "has_stopped_goods", "erasure_key"})...),
			"goods":      names(promotion.GoodsTable(), "promotion_id", "position", "taken", "ordered", "stopped_by_ops", "stopped", "orders_cancelled_at"),
		} {
			rows, err := db.Table(table).Rows()
			require.NoError(t, err)
			columns, err := rows.Columns()
			require.NoError(t, errors.Join(err, rows.Close()))
			assert.ElementsMatch(t, want, columns, table)
		}
	})
}

func TestEachRowOfTheTableLeadsToItsOwnField(t *testing.T) {
	for _, f := range promotion.Table() {
		value := promotion.Value{Number: 7000}
		if f.Type <= promotion.CurrencyField {
			value = promotion.Value{Text: "x"}
		}
		if f.Type == promotion.MetadataField {
			value.Text = `{"x":1}`
		}
		if f.Type == promotion.FlagField {
			value.Number = 1
		}
		var edit promotion.Fields
		f.Set(&edit, value)
		sent, err := json.Marshal(edit)
		require.NoError(t, err)
		assert.Regexp(t, fmt.Sprintf(`^{"%s":[^,]+}$`, f.Name), string(sent))

		var terms promotion.Terms
		require.NoError(t, json.Unmarshal(sent, &terms))
		assert.Equal(t, value, f.Get(&terms), f.Name)
	}
}
