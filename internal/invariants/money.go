package invariants

// money proves that all money received is held, earned or in exactly one refund, and that the ledger counts it that way.
var money = []invariant{{
	"order %[2]q is for %[3]d, but its goods, shipping and discount come to %[4]d",
	`SELECT * FROM (SELECT o.order_no AS name, o.amount AS has,
		COALESCE(` + ofItsTier("price") + `, 0) * o.quantity - o.leader_discount + o.shipping_amount - o.discount_amount AS must
	FROM ` + pricedOrders + `) sums WHERE has <> must`,
}, {
	"order %[2]q counts as paid, but has no payment of %[4]d at that time",
	`SELECT o.order_no AS name, o.amount AS must FROM orders o WHERE o.status IN ('PAID', 'CONFIRMED') AND 1 <> (
		SELECT COUNT(*) FROM payments p WHERE p.id = o.payment_id AND p.order_id = o.id AND p.amount = o.amount AND p.received_at = o.paid_at)`,
}, {
	"payment %[2]q brought %[3]d for the order with the id %[1]d, but %[4]d is held, earned or in refunds",
	`SELECT * FROM (SELECT p.order_id AS id, p.id AS name, p.amount AS has,
		CASE WHEN o.payment_id = p.id AND o.status IN ('PAID', 'CONFIRMED') THEN o.amount - o.refunded_amount ELSE 0 END +
		(SELECT COALESCE(SUM(r.amount), 0) FROM refunds r WHERE r.payment_id = p.id AND r.order_no = o.order_no) AS must
	FROM payments p LEFT JOIN orders o ON o.id = p.order_id) parts WHERE has <> must`,
}, {
	"payment %[2]q is booked to another campaign, merchant or currency than the order with the id %[1]d",
	`SELECT o.id, p.id AS name FROM payments p JOIN orders o ON o.id = p.order_id
	WHERE (p.promotion_id, p.merchant_id, p.currency) <> (o.promotion_id, o.merchant_id, o.currency)`,
}, {
	"refund %[1]d does not go with its order, or with the payment %[2]q",
	`SELECT r.id, r.payment_id AS name FROM refunds r WHERE r.amount < 0 OR r.restocked NOT IN (0, r.quantity)
	OR r.status NOT IN ('PENDING', 'FAILED', 'SUCCEEDED') OR NOT EXISTS (
		SELECT 1 FROM orders o JOIN payments p ON p.order_id = o.id
		WHERE o.order_no = r.order_no AND p.id = r.payment_id AND r.received_at = p.received_at
		AND (r.promotion_id, r.merchant_id, r.currency) = (o.promotion_id, o.merchant_id, o.currency)
		AND (r.reason = 'after_sale') = (o.status = 'CONFIRMED' AND o.payment_id = p.id))`,
}, {
	"refund %[1]d counts as pending or succeeded on an attempt that has been reversed",
	`SELECT id FROM refunds WHERE status <> 'FAILED' AND reversed_attempt >= COALESCE(NULLIF(succeeded_attempt, 0), attempt)`,
}, {
	"order %[2]q counts %[3]d as refunded, but its after-sale refunds come to %[4]d",
	`SELECT * FROM (SELECT order_no AS name, refunded_amount AS has,
		(SELECT COALESCE(SUM(r.amount), 0) FROM refunds r WHERE r.order_no = o.order_no AND r.reason = 'after_sale') AS must FROM orders o) sums WHERE has <> must`,
}, {
	"order %[2]q counts %[3]d units as returned, but its refunds have %[4]d",
	`SELECT * FROM (SELECT order_no AS name, returned_quantity AS has,
		(SELECT COALESCE(SUM(r.quantity), 0) FROM refunds r WHERE r.order_no = o.order_no) AS must FROM orders o) sums WHERE has <> must`,
}, {
	"order %[2]q has had more refunded or returned than was paid or bought",
	`SELECT order_no AS name FROM orders WHERE refunded_amount > amount OR returned_quantity > quantity`,
}}
