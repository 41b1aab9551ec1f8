package orders

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

const maxIdentities = 4

// Identities are opaque strings by which the shop recognises one buyer behind several accounts. They are a set.
type Identities []string

func (all Identities) check() (causes problem.List) {
	if len(all) > maxIdentities {
		return problem.List{problem.Field("identities", "must have from %d to %d items", 0, maxIdentities)}
	}
	for i, identity := range all {
		causes.Required(fmt.Sprintf("identities[%d]", i), identity, maxID)
	}
	return causes
}

// distinct returns the identities without their repeats, in the order given.
func (all Identities) distinct() (distinct Identities) {
	for _, identity := range all {
		if !slices.Contains(distinct, identity) {
			distinct = append(distinct, identity)
		}
	}
	return distinct
}

// same reports whether two lists have the same identities, in any order.
func (all Identities) same(other Identities) bool {
	return slices.Equal(slices.Sorted(slices.Values(all.distinct())), slices.Sorted(slices.Values(other.distinct())))
}

// stored returns the value of [Order.StoredIdentities].
func (all Identities) stored() string {
	if len(all) == 0 {
		return ""
	}
	text, _ := json.Marshal(all.distinct()) // Strings cannot fail.
	return string(text)
}

func (o *Order) identities() (all Identities) {
	if o.StoredIdentities != "" {
		_ = json.Unmarshal([]byte(o.StoredIdentities), &all) // pintuan check reports a damaged value.
	}
	return all
}

// Names returns the order's buyer id and its identities.
func (o *Order) Names() []Name { return namesOf(o.BuyerID, o.identities()) }

// SeesIdentities reports whether an actor may read identities, and filter by them. A merchant may not.
func SeesIdentities(by promotion.Actor) bool { return by.MerchantID == "" }

// ShownTo returns a copy of the order for a reply. Nothing else fills in [Order.Identities], which keeps them out of every event.
func (o *Order) ShownTo(by promotion.Actor) Order {
	shown := *o
	if SeesIdentities(by) {
		shown.Identities = o.identities()
	}
	return shown
}

// identityRow is a row of the table order_identities, which is the index of orders by identity.
type identityRow struct {
	Identity    string
	PromotionID int64
	// Turn does for an identity what [stagedOrder.BuyerTurn] does for a buyer's id. In a campaign with
	// no limit for each buyer it is the order's id, so that two transactions never take the same one.
	Turn    int64
	OrderID int64
}

func (identityRow) TableName() string { return "order_identities" }

// WithIdentity narrows a query of orders to those that have an identity. If promotionID is not 0, it looks only in that campaign.
func WithIdentity(orders *gorm.DB, identity string, promotionID int64) *gorm.DB {
	ids := orders.Session(&gorm.Session{NewDB: true}).Table("order_identities").Select("order_id").Where(&identityRow{Identity: identity, PromotionID: promotionID})
	return orders.Where("id IN (?)", ids)
}

// readByIdentity reads the orders that some identities have in some campaigns.
func readByIdentity(tx *gorm.DB, identities []database.Pair) ([]*heldOrder, error) {
	if len(identities) == 0 {
		return nil, nil
	}
	q := database.ByKey(tx, "order_identities").Joins(database.InOrder(tx) + " orders ON orders.id = order_id").Select(heldColumns + ", identity, turn")
	return database.ScanPairs[heldOrder](q, "order_identities.promotion_id = ? AND identity = ?", identities)
}

// addIdentities indexes the staged orders, which must have their ids.
func (pl *placement) addIdentities() error {
	var rows []identityRow
	for _, o := range pl.staged {
		for _, identity := range o.identities() {
			rows = append(rows, identityRow{identity, o.PromotionID, cmp.Or(o.identityTurns[identity], o.ID), o.ID})
		}
	}
	slices.SortStableFunc(rows, func(a, b identityRow) int { return cmp.Compare(a.Identity, b.Identity) }) // so that two nodes lock the keys in the same order
	return racedIfTaken(database.Insert(pl.tx, rows))
}
