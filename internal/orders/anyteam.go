package orders

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// Join says how a checkout that names no team finds one. The zero value opens a team.
type Join string

// AnyTeam asks for a seat in the team that is nearest to full. The checkout opens a team only if it finds no seat.
const AnyTeam Join = "any"

// LeastTimeLeft is how long a team must have left to be offered to a buyer, who needs time to pay.
const LeastTimeLeft = instant.Minute

// tierKey identifies the teams of one size in one campaign.
type tierKey struct{ promotionID, size int64 }

// tier has the locked teams among which a batch seats the checkouts that ask for any team of one size.
type tier struct {
	teams []*lockedTeam
	// unsure is set if a team that may have a seat is missing from teams, because another transaction was changing it.
	unsure bool
}

// errSeatLocked means that a checkout must be tried again, because a team that is locked may have a seat for it.
var errSeatLocked = errors.New("a team is locked")

// chooseTeam finds a seat for a checkout that asks for any team. It leaves l.team nil if the checkout should try to open one.
func (l *line) chooseTeam() error {
	if mayJoin := l.checkNewBuyer() == nil; !mayJoin {
		return nil
	}
	if l.team = l.fullestTeam(lastingUntil(l.campaign, l.now)); l.team != nil {
		return nil
	}
	canOpen := l.checkOpening() == nil
	if !canOpen {
		l.team = l.fullestTeam(l.now + 1)
	}
	if l.tier.unsure && (l.patient || !canOpen && l.team == nil) {
		return errSeatLocked
	}
	return nil
}

// lastingUntil returns the earliest expiry of a team that is better to join than a new one.
func lastingUntil(p *promotion.Promotion, now instant.Time) instant.Time {
	return min(now+LeastTimeLeft, teamDeadline(p, now), p.EndsAt)
}

// fullestTeam returns the best of the teams that last until a time and that the buyer may join, or nil if there is none.
func (l *line) fullestTeam(until instant.Time) (best *lockedTeam) {
	for _, t := range l.tier.teams {
		if t.vacant() && t.ExpiresAt >= until && (best == nil || t.compare(best) < 0) && l.buyer.seatedIn(t) == nil && t.covers(l.campaign, l.stock, l.Quantity) {
			best = t
		}
	}
	return best
}

// vacant reports whether the team has a seat for a checkout that asks for any team. The column vacancies says the same.
func (t *Team) vacant() bool {
	return t.SeatsTaken < t.Size && (t.Status == TeamForming || t.Status == TeamPending && t.OpenedByAny)
}

// compare orders the teams of one size as the index teams_vacant does: the fullest first, and then the soonest to expire.
func (t *lockedTeam) compare(other *lockedTeam) int {
	const never = math.MaxInt64
	return cmp.Or(cmp.Compare(other.SeatsTaken, t.SeatsTaken), cmp.Compare(cmp.Or(t.Deadline, never), cmp.Or(other.Deadline, never)), cmp.Compare(t.ID, other.ID))
}

// lockTiers finds and locks enough teams for the checkouts that ask for any team. No other checkout
// can take their seats meanwhile, because the placement has locked their campaigns' stock.
func (pl *placement) lockTiers(lines []Checkout) error {
	// A line fills at most one team, and a buyer passes over at most one for each live order. The others stand in for teams that are locked.
	const spareTeams = 8
	enough := map[int64]int{}
	for _, c := range lines {
		if p := pl.campaigns[c.PromotionID]; pl.stocks[c.PromotionID] != nil {
			enough[p.ID]++
			if c.Join == AnyTeam {
				pl.tiers[c.tierIn(p)] = new(tier)
				enough[p.ID] += pl.buyerOf(c).liveOrders()
			}
		}
	}
	var searches []any
	for key := range pl.tiers {
		searches = append(searches, pl.searches(key, enough[key.promotionID]+spareTeams)...)
	}
	var found []*Team
	for some := range slices.Chunk(searches, 50) {
		const one = "SELECT * FROM (?) search"
		teams, err := database.Scan[Team](pl.tx.Raw(one+strings.Repeat(" UNION ALL "+one, len(some)-1), some...))
		if err != nil {
			return err
		}
		found = append(found, teams...)
	}
	return pl.lockVacant(found)
}

// searches returns the queries for a tier's first teams in each group that a checkout may have to choose from: those that last and
// those that do not. With virtual fill, a checkout may also need a team that holds a unit, and the fullest teams hold none.
func (pl *placement) searches(key tierKey, limit int) (queries []any) {
	p := pl.campaigns[key.promotionID]
	fewest, lasting := []int64{1}, lastingUntil(p, pl.now)
	if unheld := key.size - p.Needed(key.size); unheld > 0 && !pl.stocks[p.ID].Unlimited {
		fewest = append(fewest, unheld+1)
	}
	for _, least := range fewest {
		for _, expiry := range [][2]instant.Time{{lasting, math.MaxInt64}, {pl.now + 1, lasting - 1}} {
			queries = append(queries, vacantTeams(pl.tx, key, least).Where("vacant_until BETWEEN ? AND ?", expiry[0], expiry[1]).Limit(limit))
		}
	}
	return queries
}

// vacantTeams starts a query of a tier's teams that have some vacancies. It lists each possible
// number, so that the database can jump over the teams that expire at other times.
func vacantTeams(tx *gorm.DB, key tierKey, least int64) *gorm.DB {
	const longestList = 500 // MariaDB stops using the index for a list of 1,000.
	q := database.ByIndex(tx, "teams", "teams_vacant").Select("id, promotion_id, size").
		Where("promotion_id = ? AND size = ?", key.promotionID, key.size).Order("vacancies, vacant_until, id")
	if key.size > longestList {
		return q.Where("vacancies >= ?", least)
	}
	var numbers []int64
	for n := least; n < key.size; n++ {
		numbers = append(numbers, n)
	}
	return q.Where("vacancies IN ?", numbers)
}

// lockVacant locks the teams that the searches have found, and gives each to its tier.
func (pl *placement) lockVacant(found []*Team) error {
	byID := index(found, func(t *Team) int64 { return t.ID })
	if _, err := pl.addTeams(pl.tx, slices.DeleteFunc(keys(byID), func(id int64) bool { return pl.teams[id] != nil }), false); err != nil {
		return err
	}
	for id, seen := range byID {
		tier, t := pl.tiers[tierKey{seen.PromotionID, seen.Size}], pl.teams[id]
		if t == nil || !t.vacant() {
			tier.unsure = true
			continue
		}
		t.derive(t.campaign, pl.now, nil)
		tier.teams = append(tier.teams, t)
	}
	return nil
}
