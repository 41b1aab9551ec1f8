// Package invariants is `pintuan check`: the rules that the stored data must always obey, and their check on a live database.
// It has SQL of its own for every rule, so that it shares no mistake with the code that writes the tables.
package invariants

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// Most is the most breaches of one invariant that [Check] reports.
const Most = 1000

// invariant is a query for the objects that break a rule, and the message that reports one of them.
type invariant struct {
	message string // its arguments are an offender's fields, in order
	query   string
}

type offender struct {
	ID        int64
	Name      string
	Has, Must int64
}

// stockAndTeams are the rules of quotas, buyers' limits and seats.
var stockAndTeams = []invariant{{
	"campaign %[1]d, SKU %[2]q: %[3]d units are taken, but its live orders hold %[4]d",
	`SELECT promotion_id AS id, sku AS name, SUM(taken) AS has, SUM(held) AS must FROM (
		SELECT promotion_id, sku, taken, 0 AS held FROM goods WHERE taken <> 0
		UNION ALL SELECT promotion_id, sku, 0, quantity FROM orders WHERE status <> 'CANCELLED'
		UNION ALL SELECT o.promotion_id, o.sku, 0, -r.restocked FROM refunds r JOIN orders o ON o.order_no = r.order_no WHERE r.restocked <> 0
	) units GROUP BY promotion_id, sku HAVING SUM(taken) <> SUM(held)`,
}, {
	"campaign %[1]d, SKU %[2]q: %[3]d units are taken, over its quota of %[4]d",
	`SELECT promotion_id AS id, sku AS name, taken AS has, quota AS must FROM goods WHERE quota > 0 AND taken > quota`,
}, {
	"campaign %[1]d, SKU %[2]q: it is recorded as having sold out, but that merchant's campaign has had no order for it",
	`SELECT s.promotion_id AS id, s.sku AS name FROM sellouts s WHERE NOT EXISTS (SELECT 1 FROM goods g JOIN promotions p ON p.id = g.promotion_id
		WHERE g.promotion_id = s.promotion_id AND g.sku = s.sku AND g.ordered AND p.merchant_id = s.merchant_id)`,
}, {
	"campaign %[1]d: buyer %[2]q holds %[3]d units, over the limit of %[4]d",
	`SELECT p.id, o.buyer_id AS name, SUM(o.quantity) AS has, p.limit_per_buyer AS must
	FROM promotions p JOIN orders o ON o.promotion_id = p.id WHERE p.limit_per_buyer > 0 AND o.status <> 'CANCELLED'
	GROUP BY p.id, o.buyer_id, p.limit_per_buyer HAVING SUM(o.quantity) > p.limit_per_buyer`,
}, {
	"team %[1]d is overfull: it has %[3]d members for %[4]d seats",
	`SELECT t.id, COUNT(*) + t.virtual_count AS has, t.size AS must FROM teams t JOIN orders o ON o.team_id = t.id
	WHERE o.status <> 'CANCELLED' GROUP BY t.id, t.size, t.virtual_count HAVING COUNT(*) + t.virtual_count > t.size`,
}, {
	"team %[1]d counts %[3]d seats as taken, but has %[4]d live orders",
	`SELECT * FROM (SELECT id, seats_taken AS has, (SELECT COUNT(*) FROM orders WHERE team_id = t.id AND status <> 'CANCELLED') AS must
	FROM teams t WHERE status IN ('PENDING', 'FORMING')) counts WHERE has <> must`,
}, {
	"team %[1]d counts %[3]d members as paid, but has %[4]d",
	`SELECT * FROM (SELECT id, paid_count AS has, (SELECT COUNT(*) FROM orders WHERE team_id = t.id AND status NOT IN ('UNPAID', 'CANCELLED')) AS must
	FROM teams t WHERE status IN ('PENDING', 'FORMING', 'SUCCEEDED')) counts WHERE has <> must`,
}, {
	"order %[2]q has a status that does not go with that of its team, %[1]d",
	`SELECT o.team_id AS id, o.order_no AS name FROM orders o LEFT JOIN teams t ON t.id = o.team_id WHERE t.id IS NULL AND (o.team_id <> 0 OR o.status = 'PAID')
	OR o.status = 'UNPAID' AND t.status NOT IN ('PENDING', 'FORMING')
	OR o.status = 'PAID' AND t.status <> 'FORMING' OR o.status = 'CONFIRMED' AND t.status <> 'SUCCEEDED'`,
}}

// Check names every breach of the invariants, as of one moment. It locks and writes nothing.
func Check(ctx context.Context, db *database.DB, now time.Time) (breaches []string, err error) {
	err = db.Snapshot(ctx, func(tx *gorm.DB) error {
		breaches, err = check(tx, now)
		return err
	})
	return breaches, err
}

func check(tx *gorm.DB, now time.Time) (breaches []string, err error) {
	for _, rule := range slices.Concat(stockAndTeams, groupBuys, stops, buyers, campaigns, money, statements, jobs, access) {
		var found []offender
		if err := tx.Raw(rule.query+" LIMIT ?", Most).Scan(&found).Error; err != nil {
			return nil, err
		}
		for _, o := range found {
			breaches = append(breaches, fmt.Sprintf(rule.message, o.ID, o.Name, o.Has, o.Must))
		}
	}
	for _, needed := range Tasks {
		var found []Object
		if err := needed.Lacking(tx, now).Limit(Most).Find(&found).Error; err != nil {
			return nil, err
		}
		for _, s := range found {
			breaches = append(breaches, fmt.Sprintf("%s %d has no %s task that will fire in time", needed.noun, s.ID, needed.Executor))
		}
	}
	chains, err := checkChains(tx)
	return append(breaches, chains...), err
}
