package invariants

// statements proves that subsidies stay within their bounds, and that the statements count each confirmed order and each return once.
var statements = []invariant{{
	"order %[2]q has a platform discount of %[3]d, which is not from 0 to its discount of %[4]d",
	`SELECT order_no AS name, platform_discount_amount AS has, discount_amount AS must FROM orders WHERE platform_discount_amount NOT BETWEEN 0 AND discount_amount`,
}, {
	"refund %[1]d gives back a subsidy of %[3]d, which is below 0 or is not for a return",
	`SELECT id, subsidy AS has FROM refunds WHERE subsidy < 0 OR subsidy > 0 AND reason <> 'after_sale'`,
}, {
	"the returns of order %[2]q give back %[3]d of its subsidy of %[4]d",
	`SELECT o.order_no AS name, SUM(r.subsidy) AS has, o.platform_discount_amount AS must FROM refunds r JOIN orders o ON o.order_no = r.order_no
	WHERE r.reason = 'after_sale' GROUP BY o.order_no, o.platform_discount_amount, o.amount, o.quantity
	HAVING SUM(r.subsidy) > o.platform_discount_amount
	OR SUM(r.subsidy) < o.platform_discount_amount AND SUM(r.amount) = o.amount AND SUM(r.quantity) = o.quantity`,
}, {
	"the order with the id %[1]d is in the statements %[3]d times with the same amounts, and must be %[4]d times",
	unmatchedEntries("order_id", "SELECT id, merchant_id, currency, amount, platform_discount_amount, 0, 1 FROM orders WHERE status = 'CONFIRMED'"),
}, {
	"refund %[1]d is in the statements %[3]d times with the same amounts, and must be %[4]d times",
	unmatchedEntries("refund_id", "SELECT id, merchant_id, currency, amount, subsidy, 0, 1 FROM refunds WHERE reason = 'after_sale'"),
}, {
	"a statement of the merchant %[2]q has an entry at another time than its order's confirmation or its return",
	`SELECT DISTINCT e.merchant_id AS name FROM statement_entries e LEFT JOIN orders o ON o.id = e.order_id LEFT JOIN refunds r ON r.id = e.refund_id
	WHERE e.booked_at < COALESCE(o.finished_at, r.created_at)
	OR e.booked_at > COALESCE(o.finished_at, r.created_at) AND e.booked_at > (SELECT value FROM counters WHERE name = 'statements_closed')`,
}, {
	"the statements leave out the merchant %[2]q, because the table merchants lacks it, or no campaign has its currency",
	`SELECT e.merchant_id AS name FROM (SELECT DISTINCT merchant_id, currency FROM statement_entries) e
	WHERE NOT EXISTS (SELECT 1 FROM merchants m WHERE m.id = e.merchant_id) OR NOT EXISTS (SELECT 1 FROM promotions p WHERE p.currency = e.currency)`,
}}

// unmatchedEntries is the query for the objects whose entries differ from those that another query says they must have.
func unmatchedEntries(id, wanted string) string {
	return `SELECT id, SUM(has) AS has, SUM(must) AS must FROM (
		SELECT ` + id + ` AS id, merchant_id, currency, amount, subsidy, 1 AS has, 0 AS must FROM statement_entries WHERE ` + id + ` <> 0
		UNION ALL ` + wanted + `
	) sides GROUP BY id, merchant_id, currency, amount, subsidy HAVING SUM(has) <> SUM(must)`
}
