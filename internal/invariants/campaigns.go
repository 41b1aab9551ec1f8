package invariants

// windows selects the slots that are in force. Each has its own times, or those of its platform sale.
// A slot that ended before the latest event counts as free, even if a late close task has yet to delete it.
const windows = `SELECT l.promotion_id, l.merchant_id, l.sku, l.platform_sale_id <> 0 AS enrolled, COALESCE(s.starts_at, l.starts_at) AS starts_at, COALESCE(s.ends_at, l.ends_at) AS ends_at
	FROM slots l LEFT JOIN platform_sales s ON s.id = l.platform_sale_id WHERE COALESCE(s.terminated_at, 0) = 0
	AND COALESCE(s.ends_at, l.ends_at) > COALESCE((SELECT occurred_at FROM events ORDER BY id DESC LIMIT 1), 0)`

// campaigns are the rules of kinds, of review and of platform sales.
var campaigns = []invariant{{
	"order %[2]q does not go with the kind of campaign %[1]d",
	`SELECT p.id, o.order_no AS name FROM orders o JOIN promotions p ON p.id = o.promotion_id
	WHERE p.kind = 'custom' OR (p.kind = 'group_buy') <> (o.team_id <> 0)`,
}, {
	"campaign %[1]d is selling, but is not approved or its platform sale is paused",
	`SELECT id FROM promotions WHERE status = 'UNDERWAY' AND (review <> 'APPROVED' OR sale_paused)`,
}, {
	"campaign %[1]d is paused by ops, but sells or would resume with its platform sale",
	`SELECT id FROM promotions WHERE paused_by_ops AND (option_status <> 'CAN_OPEN' OR paused_by_sale)`,
}, {
	"campaign %[1]d, SKU %[2]q: ops have lowered its quota, but it has no limit",
	`SELECT promotion_id AS id, sku AS name FROM goods WHERE stopped_by_ops AND quota = 0`,
}, {
	"campaign %[1]d does not have the kind, the times or the state of its platform sale, %[3]d",
	`SELECT p.id, p.platform_sale_id AS has FROM promotions p LEFT JOIN platform_sales s ON s.id = p.platform_sale_id
	WHERE p.platform_sale_id <> 0 AND (s.id IS NULL OR p.kind <> s.kind OR p.closed_at = 0 AND p.last_act >= s.last_act AND (s.terminated_at <> 0
		OR (p.starts_at, p.ends_at, p.announce_at, p.sale_paused) <> (s.starts_at, s.ends_at, s.announce_at, s.paused_at <> 0)))`,
}, {
	"campaign %[1]d, SKU %[2]q: its price is over its platform sale's cap of %[4]d%% of the list price",
	`SELECT p.id, g.sku AS name, s.max_price_percent AS must FROM platform_sales s JOIN promotions p ON p.platform_sale_id = s.id JOIN goods g ON g.promotion_id = p.id
	WHERE s.max_price_percent <> 0 AND p.closed_at = 0 AND NOT g.stopped AND 100 * g.price > s.max_price_percent * g.list_price`,
}, {
	"campaign %[1]d does not hold its SKU %[2]q for its window, or hides it from the storefront",
	`SELECT p.id, g.sku AS name FROM promotions p JOIN goods g ON g.promotion_id = p.id WHERE p.closed_at = 0 AND NOT g.stopped AND NOT EXISTS (
		SELECT 1 FROM slots l WHERE l.promotion_id = p.id AND l.sku = g.sku AND l.platform_sale_id = p.platform_sale_id
		AND l.starts_at <= p.starts_at AND l.ends_at >= p.ends_at AND l.shown_at <= COALESCE(NULLIF(p.announce_at, 0), p.starts_at))`,
}, {
	"campaign %[1]d has the SKU %[2]q at the same time as an earlier one of its rank",
	`SELECT promotion_id AS id, sku AS name FROM (SELECT promotion_id, sku, starts_at,
		LAG(ends_at) OVER (PARTITION BY merchant_id, sku, enrolled ORDER BY starts_at) AS free_at FROM (` + windows + `) w) in_order WHERE starts_at < free_at`,
}}
