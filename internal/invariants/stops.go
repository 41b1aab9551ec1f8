package invariants

// behindItsStops selects the campaigns, as o, with a live order that a stop has asked to cancel, or with a stopped SKU and teams that cannot all fill.
const behindItsStops = `o.has_stopped_goods AND (EXISTS (SELECT 1 FROM team_stock k WHERE k.id = o.id AND NOT k.unlimited AND k.units_left < k.held_units)
	OR EXISTS (SELECT 1 FROM orders JOIN goods g ON g.promotion_id = orders.promotion_id AND g.sku = orders.sku
		WHERE orders.status IN ('UNPAID', 'PAID') AND orders.promotion_id = o.id AND g.orders_cancelled_at <> 0))`

// stops are the rules of stopped SKUs.
var stops = []invariant{{
	"campaign %[1]d is wrong about whether it has a stopped SKU",
	`SELECT p.id FROM promotions p WHERE p.has_stopped_goods <> EXISTS (SELECT 1 FROM goods WHERE promotion_id = p.id AND stopped)`,
}, {
	"campaign %[1]d, SKU %[2]q: it is stopped, but is still reserved and on offer",
	`SELECT g.promotion_id AS id, g.sku AS name FROM goods g JOIN slots l ON l.promotion_id = g.promotion_id AND l.sku = g.sku WHERE g.stopped`,
}, {
	"campaign %[1]d, SKU %[2]q: its orders are to be cancelled, but it is not stopped",
	`SELECT promotion_id AS id, sku AS name FROM goods WHERE orders_cancelled_at <> 0 AND NOT stopped`,
}, {
	// The minute allows for a node whose clock is ahead.
	"order %[2]q was confirmed after the stop of its SKU had asked to cancel it",
	`SELECT o.order_no AS name FROM goods g JOIN orders o ON o.status = 'CONFIRMED' AND o.promotion_id = g.promotion_id AND o.sku = g.sku
	WHERE g.orders_cancelled_at <> 0 AND o.finished_at > g.orders_cancelled_at + 60000`,
}}
