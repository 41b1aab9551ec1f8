package invariants

import (
	"fmt"
	"strings"

	"github.com/pintuan/pintuan/promotion"
)

// pricedOrders joins each order, as o, to its campaign and its SKU.
const pricedOrders = "orders o JOIN promotions p ON p.id = o.promotion_id JOIN goods g ON g.promotion_id = o.promotion_id AND g.sku = o.sku"

// ofItsTier is the SQL for one of the prices of an order's tier, among pricedOrders. It is NULL if the tier or the price is missing.
func ofItsTier(price string) string {
	cases := []string{"o.team_size IN (0, p.team_size) THEN g." + price}
	for i := range promotion.MaxTiers {
		number := func(name string) string {
			return fmt.Sprintf("CAST(JSON_EXTRACT(CAST(NULLIF(g.tiers, '') AS CHAR), '$[%d].%s') AS SIGNED)", i, name)
		}
		cases = append(cases, "o.team_size = "+number("team_size")+" THEN "+number(price))
	}
	return "CASE WHEN " + strings.Join(cases, " WHEN ") + " END"
}

// ofItsTeams is the SQL for a sum over the unfinished teams, as t, of the campaign p.
func ofItsTeams(term string) string {
	return "(SELECT COALESCE(SUM(" + term + "), 0) FROM teams t WHERE t.status IN ('PENDING', 'FORMING') AND t.promotion_id = p.id)"
}

const (
	stocked     = "promotions p JOIN team_stock k ON k.id = p.id"
	seatsNeeded = "(t.size - p.team_size + COALESCE(NULLIF(p.virtual_fill_min, 0), p.team_size) - t.seats_taken)"
	joinedAsNew = "p.new_buyers_only AND NOT o.founder AND o.status <> 'CANCELLED'"
)

// groupBuys are the rules of held units, tiers, leaders and new buyers.
var groupBuys = []invariant{{
	"campaign %[1]d has a wrong or missing count of its units that are left",
	`SELECT p.id FROM promotions p LEFT JOIN team_stock k ON k.id = p.id WHERE p.kind = 'group_buy' AND (k.id IS NULL
	OR k.units_left <> (SELECT COALESCE(SUM(quota - taken), 0) FROM goods WHERE promotion_id = p.id AND NOT stopped)
	OR k.unlimited <> EXISTS (SELECT 1 FROM goods WHERE promotion_id = p.id AND quota = 0 AND NOT stopped))`,
}, {
	"campaign %[1]d counts %[3]d units as held, but its teams need %[4]d",
	"SELECT * FROM (SELECT p.id, k.held_units AS has, " + ofItsTeams(seatsNeeded+" * ("+seatsNeeded+" > 0)") + " AS must FROM " + stocked + ") counts WHERE has <> must",
}, {
	"campaign %[1]d counts %[3]d seats as free, but its teams have %[4]d",
	"SELECT * FROM (SELECT p.id, k.free_seats AS has, " + ofItsTeams("t.size - t.seats_taken") + " AS must FROM " + stocked + ") counts WHERE has <> must",
}, {
	// An order of an earlier release has no team_size. Such a release held no units, and no team opens until its teams are covered.
	// A campaign with a stopped SKU may be short while it has the task that fails its youngest teams.
	"campaign %[1]d has %[3]d units left, but its teams hold %[4]d",
	`SELECT p.id, k.units_left AS has, k.held_units AS must FROM ` + stocked + ` WHERE NOT k.unlimited AND k.units_left < k.held_units AND NOT p.has_stopped_goods AND NOT EXISTS (
		SELECT 1 FROM teams t JOIN orders o ON o.team_id = t.id WHERE t.status IN ('PENDING', 'FORMING') AND t.promotion_id = p.id AND o.team_size = 0)`,
}, {
	"order %[2]q is for a team of %[3]d, but its team has %[4]d seats",
	`SELECT o.order_no AS name, o.team_size AS has, t.size AS must FROM orders o JOIN teams t ON t.id = o.team_id WHERE o.team_size NOT IN (0, t.size)`,
}, {
	"order %[2]q has a leader's discount of %[3]d, to which it has no right",
	`SELECT o.order_no AS name, o.leader_discount AS has FROM ` + pricedOrders + ` WHERE o.leader_discount <> 0
	AND (NOT o.founder OR o.any_team OR o.leader_discount <> COALESCE(` + ofItsTier("price") + ` - ` + ofItsTier("leader_price") + `, 0))`,
}, {
	"campaign %[1]d: buyer %[2]q has the leader's price on %[3]d live orders",
	`SELECT promotion_id AS id, buyer_id AS name, COUNT(*) AS has FROM orders WHERE leader_discount <> 0 AND status <> 'CANCELLED'
	GROUP BY promotion_id, buyer_id HAVING COUNT(*) > 1`,
}, {
	"campaign %[1]d: buyer %[2]q has opened %[3]d teams that are unpaid",
	`SELECT t.promotion_id AS id, o.buyer_id AS name, COUNT(*) AS has FROM teams t JOIN orders o ON o.team_id = t.id
	WHERE t.status = 'PENDING' AND o.founder AND o.status = 'UNPAID' AND o.team_size <> 0 GROUP BY t.promotion_id, o.buyer_id HAVING COUNT(*) > 1`,
}, {
	"team %[1]d has paid members, but %[3]d of them lead it",
	`SELECT * FROM (SELECT id, (SELECT COUNT(*) FROM orders WHERE team_id = t.id AND leader AND status = 'PAID') AS has
	FROM teams t WHERE status = 'FORMING' AND paid_count > 0) counts WHERE has <> 1`,
}, {
	"order %[2]q has joined as a new buyer, but nothing keeps its buyer from doing so again",
	`SELECT o.order_no AS name FROM promotions p JOIN orders o ON o.promotion_id = p.id WHERE ` + joinedAsNew + ` AND NOT EXISTS (
		SELECT 1 FROM new_buyers b WHERE b.order_id = o.id AND b.buyer_id = o.buyer_id AND b.merchant_id = o.merchant_id)`,
}, {
	"buyer %[2]q counts as having joined as a new buyer, but has no such live order",
	`SELECT b.buyer_id AS name FROM new_buyers b WHERE b.identity = '' AND NOT EXISTS (
		SELECT 1 FROM orders o JOIN promotions p ON p.id = o.promotion_id WHERE o.id = b.order_id AND ` + joinedAsNew + `)`,
}}
