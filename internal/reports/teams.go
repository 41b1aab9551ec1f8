package reports

import (
	"cmp"
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// TeamFilter selects teams. A zero field selects all.
type TeamFilter struct {
	PromotionID, PlatformSaleID int64
	Status                      orders.TeamStatus
	// Size selects the teams of one tier.
	Size int64
	// Joinable, if true, also leaves out the teams that have less than [orders.LeastTimeLeft].
	Joinable *bool
	// Finished selects the teams that finished in a period.
	Finished Period
	// BuyerID selects the teams that have this buyer as a member.
	BuyerID string
	// Sort is the field that orders the list. Ties go by id. For a later page, AfterKey is the SortKey of the last team of the page before.
	Sort     TeamSort
	AfterKey int64
	// WithoutMembers leaves out the teams' members.
	WithoutMembers bool

	id *int64
}

// TeamSort names a field of a team to sort by, in ascending order.
type TeamSort string

const (
	byExpiry TeamSort = "expires_at"
	bySeats  TeamSort = "seats_left"
)

var teamStatuses = []orders.TeamStatus{orders.TeamPending, orders.TeamForming, orders.TeamSucceeded, orders.TeamFailed, orders.TeamCancelled}

// These repeat in SQL the rules of [orders.DeriveTeams]. They take a platform sale's end and pause
// from its own row, because the rows of its campaigns may not have been updated yet.
const (
	itsSale      = "LEFT JOIN platform_sales s ON s.id = platform_sale_id AND closed_at = 0"
	itsCampaign  = "FROM promotions " + itsSale + " WHERE promotions.id = teams.promotion_id"
	campaignEnd  = "CASE WHEN close_cause = 'terminated' THEN closed_at ELSE COALESCE(NULLIF(s.terminated_at, 0), s.ends_at, promotions.ends_at) END"
	campaignOpen = "(promotions.status = 'UNDERWAY' OR paused_by_sale) AND COALESCE(s.paused_at + s.terminated_at, 0) = 0 AND " + campaignEnd + " > ?"
	// leastSeats is how many free seats a team of the campaign needs to be joinable, or 0 if no team is. While no unit
	// is spare, a team must hold one, so it needs more free seats than virtual fill would leave empty.
	leastSeats = "COALESCE((SELECT CASE WHEN unlimited OR units_left > held_units OR virtual_fill_min = 0 THEN 1 ELSE team_size - virtual_fill_min + 1 END" +
		" FROM team_stock WHERE team_stock.id = promotions.id AND (unlimited OR units_left > 0) AND " + campaignOpen + "), 0)"
	teamLasts = "(deadline = 0 OR deadline > ?)"
	joinable  = "teams.status = 'FORMING' AND " + teamLasts + " AND EXISTS (SELECT 1 " + itsCampaign + " AND " + leastSeats + " BETWEEN 1 AND size - seats_taken)"
)

var sortKeys = map[TeamSort]string{
	byExpiry: "(SELECT CASE WHEN deadline BETWEEN 1 AND " + campaignEnd + " THEN deadline ELSE " + campaignEnd + " END " + itsCampaign + ")",
	bySeats:  "free_seats",
}

func (f TeamFilter) onlyJoinable() bool { return f.Joinable != nil && *f.Joinable }

// cutOff returns the latest expiry that keeps a team from counting as joinable. A team in its last minute is in neither list.
func (f TeamFilter) cutOff(now instant.Time) instant.Time {
	if f.onlyJoinable() {
		return now + orders.LeastTimeLeft - 1
	}
	return now
}

// matching narrows a query to the filter, apart from its buyer.
func (f TeamFilter) matching(q *gorm.DB, by promotion.Actor, now instant.Time) *gorm.DB {
	if f.Joinable != nil {
		q = q.Where("("+joinable+") = ?", f.cutOff(now), f.cutOff(now), *f.Joinable)
	}
	q = f.Finished.ofKnown(q, "finished_at")
	if f.PlatformSaleID != 0 {
		q = q.Where(InPlatformSale, f.PlatformSaleID)
	}
	return q.Where(&orders.Team{MerchantID: by.MerchantID, PromotionID: f.PromotionID, Size: f.Size, Standing: orders.Standing{Status: f.Status}})
}

// finished starts a query of all the teams that finished in the filter's period.
func (f TeamFilter) finished(db *gorm.DB) *gorm.DB {
	return f.Finished.ofKnown(database.ByIndex(db, "teams", "teams_finished"), "finished_at")
}

// page narrows a query to a page, in the filter's order. A sorted page reads all the query's rows.
func (f TeamFilter) page(q *gorm.DB, page database.Page) *gorm.DB {
	key, sorted := sortKeys[f.Sort]
	if !sorted {
		return page.Of(q)
	}
	if page.After != 0 {
		q = q.Where("("+key+", id) > (?, ?)", f.AfterKey, page.After)
	}
	return q.Select("teams.*, " + key + " AS sort_key").Order("sort_key, id").Limit(page.Limit)
}

// read returns a page of the teams as they are stored.
func (f TeamFilter) read(tx *gorm.DB, by promotion.Actor, now instant.Time, page database.Page) (teams []orders.Team, err error) {
	q := database.InKeyOrder(tx, "teams")
	switch {
	case f.id != nil:
		q = q.Where("id = ?", *f.id)
	case f.BuyerID != "":
		q = q.Where("id IN (?)", orders.OnlyMembers(database.ByIndex(tx, "orders", "orders_buyer")).Where("buyer_id = ?", f.BuyerID).Select("team_id"))
	case f.Finished.bounded(): // The period's index is not in the list's order, so it serves only if the period has few teams.
		if many, err := database.Exceeds(f.finished(tx), 10*page.Budget()); err != nil {
			return nil, err
		} else if many {
			return searchTeams(tx, f, by, now, page)
		}
		q = f.finished(tx)
	default:
		return searchTeams(tx, f, by, now, page)
	}
	err = f.page(f.matching(q, by, now), page).Find(&teams).Error
	return teams, err
}

func compareTeams(a, b orders.Team) int {
	return cmp.Or(cmp.Compare(a.SortKey, b.SortKey), cmp.Compare(a.ID, b.ID))
}

// Teams returns a page of the teams that match f and the actor sees. A sorted list cannot have the newest first.
func (s *Service) Teams(ctx context.Context, by promotion.Actor, f TeamFilter, page database.Page) (teams []orders.Team, err error) {
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		now := s.now()
		if teams, err = f.read(tx, by, now, page); err != nil {
			return err
		}
		if err := orders.DeriveTeams(tx, now, teams); err != nil || f.WithoutMembers {
			return err
		}
		return orders.AddMembers(tx, teams)
	})
	return teams, err
}

// AnyTeams returns a page of the teams that match any of the filters.
func (s *Service) AnyTeams(ctx context.Context, by promotion.Actor, filters []TeamFilter, page database.Page) ([]orders.Team, error) {
	return database.Union(filters, page.Limit, compareTeams, func(f TeamFilter) ([]orders.Team, error) { return s.Teams(ctx, by, f, page) })
}

// Team returns a team that the actor sees.
func (s *Service) Team(ctx context.Context, by promotion.Actor, id int64) (orders.Team, error) {
	teams, err := s.Teams(ctx, by, TeamFilter{id: &id}, database.Page{Limit: 1})
	if err != nil || len(teams) == 0 {
		return orders.Team{}, cmp.Or(err, orders.TeamNotFound(id))
	}
	return teams[0], nil
}
