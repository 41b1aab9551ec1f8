package invariants

// identified joins each order, as o, to each of its identities, as i. A message names an order, and never an identity.
const identified = "order_identities i JOIN orders o ON o.id = i.order_id"

// identityCount is the SQL for the number of identities that the order o has.
const identityCount = `CASE WHEN o.identities = '' THEN 0 WHEN NOT JSON_VALID(CAST(o.identities AS CHAR)) THEN -1
	WHEN JSON_EXTRACT(CAST(o.identities AS CHAR), '$[3]') IS NOT NULL THEN 4 WHEN JSON_EXTRACT(CAST(o.identities AS CHAR), '$[2]') IS NOT NULL THEN 3
	WHEN JSON_EXTRACT(CAST(o.identities AS CHAR), '$[1]') IS NOT NULL THEN 2 ELSE 1 END`

// buyers are the rules of identities and of erased buyers.
var buyers = []invariant{{
	"the order with the id %[1]d has %[4]d identities, but is indexed under %[3]d",
	`SELECT id, SUM(has) AS has, SUM(must) AS must FROM (
		SELECT order_id AS id, promotion_id, 1 AS has, 0 AS must FROM order_identities
		UNION ALL SELECT id, promotion_id, 0, ` + identityCount + ` FROM orders o WHERE identities <> ''
	) counts GROUP BY id, promotion_id HAVING SUM(has) <> SUM(must)`,
}, {
	"campaign %[1]d: an identity of order %[2]q holds %[3]d units, over the limit of %[4]d",
	`SELECT p.id, MIN(o.order_no) AS name, SUM(o.quantity) AS has, p.limit_per_buyer AS must FROM ` + identified + ` JOIN promotions p ON p.id = o.promotion_id
	WHERE p.limit_per_buyer > 0 AND o.status <> 'CANCELLED' GROUP BY p.id, i.identity, p.limit_per_buyer HAVING SUM(o.quantity) > p.limit_per_buyer`,
}, {
	"team %[1]d: an identity of order %[2]q has %[3]d seats",
	`SELECT o.team_id AS id, MIN(o.order_no) AS name, COUNT(*) AS has FROM ` + identified + ` WHERE o.team_id <> 0 AND o.status <> 'CANCELLED'
	GROUP BY o.team_id, i.identity HAVING COUNT(*) > 1`,
}, {
	"campaign %[1]d: an identity of order %[2]q has the leader's price on %[3]d live orders",
	`SELECT o.promotion_id AS id, MIN(o.order_no) AS name, COUNT(*) AS has FROM ` + identified + ` WHERE o.leader_discount <> 0 AND o.status <> 'CANCELLED'
	GROUP BY o.promotion_id, i.identity HAVING COUNT(*) > 1`,
}, {
	"campaign %[1]d: an identity of order %[2]q has opened %[3]d teams that are unpaid",
	`SELECT o.promotion_id AS id, MIN(o.order_no) AS name, COUNT(*) AS has FROM ` + identified + ` JOIN teams t ON t.id = o.team_id
	WHERE t.status = 'PENDING' AND o.founder AND o.status = 'UNPAID' GROUP BY o.promotion_id, i.identity HAVING COUNT(*) > 1`,
}, {
	"order %[2]q has joined as a new buyer, but nothing keeps one of its identities from doing so again",
	`SELECT DISTINCT o.order_no AS name FROM ` + identified + ` JOIN promotions p ON p.id = o.promotion_id WHERE ` + joinedAsNew + ` AND NOT EXISTS (
		SELECT 1 FROM new_buyers b WHERE b.order_id = o.id AND b.identity = i.identity AND b.merchant_id = o.merchant_id)`,
}, {
	"the order with the id %[1]d counts as a new buyer's under an identity that it does not have",
	`SELECT DISTINCT b.order_id AS id FROM new_buyers b WHERE b.identity <> '' AND NOT EXISTS (
		SELECT 1 FROM order_identities i WHERE i.identity = b.identity AND i.promotion_id = b.promotion_id AND i.order_id = b.order_id)`,
}, {
	"campaign %[1]d has closed, but still has the key to its hashes of erased buyers",
	`SELECT id FROM promotions WHERE erasure_key <> '' AND closed_at <> 0`,
}, {
	"campaign %[1]d has hashes of erased buyers, but no key to them",
	`SELECT DISTINCT promotion_id AS id FROM erased_limits e WHERE NOT EXISTS (SELECT 1 FROM promotions p WHERE p.id = e.promotion_id AND p.erasure_key <> '')`,
}}
