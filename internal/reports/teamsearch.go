package reports

import (
	"cmp"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// teamSearch finds one page of teams without reading them all. The indexes have the teams of each status and campaign
// by id, by free seats and by deadline. So the search merges the first teams of each status and campaign.
type teamSearch struct {
	TeamFilter
	tx   *gorm.DB
	by   promotion.Actor
	now  instant.Time
	page database.Page

	first shortlist[orders.Team]
	terms map[int64]campaignTerms
}

// campaignTerms is what a team's campaign adds to its expiry, and to whether it is joinable.
type campaignTerms struct {
	ID     int64
	EndsAt instant.Time
	// LeastSeats is how many free seats a team needs to be joinable, or 0 if no team is.
	LeastSeats int64
}

func searchTeams(tx *gorm.DB, f TeamFilter, by promotion.Actor, now instant.Time, page database.Page) ([]orders.Team, error) {
	s := teamSearch{TeamFilter: f, tx: tx, by: by, now: now, page: page, terms: map[int64]campaignTerms{}}
	s.first = shortlist[orders.Team]{limit: page.Limit, compare: directed(page.Newest, compareTeams)}
	if exist, err := s.owners().exist(tx); !exist {
		return nil, err
	}
	if done, err := s.readNearby(); err != nil || done {
		return s.first.rows, err
	}
	for _, status := range teamStatuses {
		if cmp.Or(f.Status, status) == status && (status == orders.TeamForming || !s.onlyJoinable()) {
			if err := s.readStatus(status); err != nil {
				return nil, err
			}
		}
	}
	return s.first.rows, nil
}

func (s *teamSearch) owners() owners {
	return owners{PromotionID: s.PromotionID, PlatformSaleID: s.PlatformSaleID, MerchantID: s.by.MerchantID}
}

// readAll reads the page's candidates from a query that has few rows.
func (s *teamSearch) readAll(q *gorm.DB) error {
	var teams []orders.Team
	err := s.TeamFilter.page(s.matching(q, s.by, s.now), s.page).Find(&teams).Error
	s.first.add(teams)
	return err
}

// readNearby reads the next few hundred teams of all campaigns, by id. done reports whether they had the whole page.
// Finished teams have no seats left, so they often have the page of that sort too.
func (s *teamSearch) readNearby() (done bool, err error) {
	if s.PromotionID != 0 || s.onlyJoinable() || s.Sort == bySeats && s.AfterKey != 0 {
		return false, nil
	}
	merchant := s.by.MerchantID
	next := byBestIndex(s.tx, "teams", indexChoice{merchant != "", "merchant"}, indexChoice{true, primary}).Where(&orders.Team{MerchantID: merchant})
	next = next.Session(&gorm.Session{})
	var edge []int64
	if err := s.page.Of(next).Offset(s.page.Budget()).Limit(1).Pluck("id", &edge).Error; err != nil {
		return false, err
	}
	if err := s.readAll(s.idsBetween(next, s.page.After, cmp.Or(edge...))); err != nil {
		return false, err
	}
	last, full := s.first.last()
	return full && last.SortKey == 0 || len(edge) == 0 && (s.Sort == "" || s.page.After == 0), nil
}

// idsBetween keeps the teams that come after one id and before another, in the list's direction. An id of 0 sets no bound.
func (s *teamSearch) idsBetween(q *gorm.DB, after, before int64) *gorm.DB {
	if s.page.Newest {
		after, before = before, after
	}
	if before != 0 {
		q = q.Where("id < ?", before)
	}
	return q.Where("id > ?", after)
}

// candidates returns the ids of the campaigns that may have teams of a status for the page.
func (s *teamSearch) candidates(status orders.TeamStatus) (ids []int64, err error) {
	live := status == orders.TeamPending || status == orders.TeamForming
	if last, full := s.first.last(); full && s.Sort == byExpiry && s.PromotionID == 0 && !live {
		if some, err := campaignsWith(s.tx, "teams", string(status), s.page.Budget()); err != nil {
			return nil, err
		} else if len(some) == s.page.Budget() {
			// No team expires before its campaign starts. The hour allows for nodes whose clocks differ.
			started := byBestIndex(s.tx, "promotions", indexChoice{s.by.MerchantID != "", "agenda"}, indexChoice{true, "start"})
			itsFirst := s.index("status", status).Select("1").Where("promotion_id = promotions.id").Limit(1)
			err = s.owners().narrow(started).Where("starts_at <= ? AND (?)", instant.Time(last.SortKey)+instant.Hour, itsFirst).Find(&ids).Error
			return ids, err
		}
	}
	return s.owners().having(s.tx, "teams", string(status), live, s.page.Budget())
}

// campaigns returns the candidates in the list's direction. If the search needs their terms, it reads them into s.terms.
func (s *teamSearch) campaigns(status orders.TeamStatus) ([]int64, error) {
	ids, err := s.candidates(status)
	slices.SortFunc(ids, directed(s.page.Newest, cmp.Compare[int64]))
	if err != nil || s.Sort != byExpiry && (s.Joinable == nil || status != orders.TeamForming) {
		return ids, err
	}
	unread := slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return s.terms[id].ID != 0 })
	q := s.tx.Table("promotions").Joins(itsSale).Select("promotions.id, "+campaignEnd+" AS ends_at, "+leastSeats+" AS least_seats", s.cutOff(s.now))
	found, err := database.ScanIn[campaignTerms](q, "promotions.id", unread)
	for _, terms := range found {
		s.terms[terms.ID] = *terms
	}
	return ids, err
}

func (s *teamSearch) readStatus(status orders.TeamStatus) error {
	campaigns, err := s.campaigns(status)
	if err == nil && s.Size != 0 {
		ofSize := database.ByIndex(s.tx, "teams", "teams_vacant").Where("size = ?", s.Size)
		if s.onlyJoinable() {
			ofSize = ofSize.Where("vacancies > 0")
		}
		campaigns, err = s.readFew(ofSize, campaigns)
	}
	if err != nil {
		return err
	}
	if s.Joinable == nil || status != orders.TeamForming {
		return s.merge(status, campaigns, 0)
	}
	groups := map[int64][]int64{}
	for _, id := range campaigns {
		groups[s.terms[id].LeastSeats] = append(groups[s.terms[id].LeastSeats], id)
	}
	read := s.readUnjoinable
	if s.onlyJoinable() {
		read = s.readJoinable
	}
	for least, some := range groups {
		if err := read(some, least); err != nil {
			return err
		}
	}
	return nil
}

// readJoinable adds the joinable teams of the campaigns whose LeastSeats is least.
func (s *teamSearch) readJoinable(campaigns []int64, least int64) (err error) {
	if least > 1 { // Most teams may be waiting for virtual fill, and hold no unit.
		campaigns, err = s.readFew(s.index("seats", orders.TeamForming).Where("free_seats >= ?", least), campaigns)
	}
	if err != nil || least == 0 {
		return err
	}
	return s.merge(orders.TeamForming, campaigns, least)
}

// readUnjoinable adds the other forming teams of such campaigns. Those of an open campaign are overdue or have too few seats, and are usually few.
func (s *teamSearch) readUnjoinable(campaigns []int64, least int64) (err error) {
	if least > 0 {
		if err := s.readAllIn(s.index("deadline", orders.TeamForming).Where("deadline <= ?", s.now), campaigns); err != nil {
			return err
		}
		if campaigns, err = s.readFew(s.index("seats", orders.TeamForming).Where("free_seats < ?", least), campaigns); err != nil {
			return err
		}
	}
	return s.merge(orders.TeamForming, campaigns, least)
}

// readFew serves a filter whose index is not in the list's order. In each campaign where q selects few teams, it
// reads them all. It returns the campaigns where q selects many, in the order given.
func (s *teamSearch) readFew(q *gorm.DB, campaigns []int64) ([]int64, error) {
	q = q.Session(&gorm.Session{})
	many, counts := s.page.Budget()/2, map[int64]int{}
	err := skim(slices.Sorted(slices.Values(campaigns)), many, func(id int64) int64 { return id }, func(some []int64, n int) (ids []int64, err error) {
		err = q.Where("promotion_id IN ?", some).Order("promotion_id").Limit(n).Pluck("promotion_id", &ids).Error
		for _, id := range some { // A campaign that the last read cut short is counted again.
			delete(counts, id)
		}
		for _, id := range ids {
			counts[id]++
		}
		return ids, err
	})
	if err != nil {
		return nil, err
	}
	few := slices.DeleteFunc(slices.Collect(maps.Keys(counts)), func(id int64) bool { return counts[id] >= many })
	return slices.DeleteFunc(slices.Clone(campaigns), func(id int64) bool { return counts[id] < many }), s.readAllIn(q, few)
}

// readAllIn is readAll for the rows of q in some campaigns.
func (s *teamSearch) readAllIn(q *gorm.DB, campaigns []int64) error {
	q = q.Session(&gorm.Session{})
	for some := range slices.Chunk(campaigns, database.Chunk) {
		if err := s.readAll(q.Where("promotion_id IN ?", some)); err != nil {
			return err
		}
	}
	return nil
}

// index starts a query of the teams in a status, on one of the indexes that begin with it.
func (s *teamSearch) index(name string, status orders.TeamStatus) *gorm.DB {
	column := "status"
	if name == "deadline" {
		column = "timed_status"
	}
	return s.Finished.ofKnown(database.ByIndex(s.tx, "teams", "teams_"+name), "finished_at").Where(column+" = ?", status)
}

// merge adds the first teams that each of the campaigns has in a status. least is the campaigns' LeastSeats, or 0 if seats do not matter.
func (s *teamSearch) merge(status orders.TeamStatus, campaigns []int64, least int64) error {
	var fewest, earliest int64
	if s.onlyJoinable() {
		fewest, earliest = least, int64(s.cutOff(s.now))+1
	}
	index := func(name string) *gorm.DB {
		q := s.index(name, status).Where(&orders.Team{Size: s.Size})
		if s.onlyJoinable() {
			return q.Where("size - seats_taken >= ? AND "+teamLasts, least, s.cutOff(s.now))
		} else if least != 0 {
			return q.Where("free_seats < ?", least)
		}
		return q
	}
	switch s.Sort {
	case "":
		return s.mergeTied(index("status"), 0, campaigns)
	case bySeats:
		return s.mergeBy(index("seats"), "free_seats", fewest, campaigns)
	}
	if err := s.mergeBy(index("deadline"), "deadline", earliest, campaigns); err != nil {
		return err
	}
	// The teams that expire with their campaign are tied, whatever their own deadlines are.
	byEnd := map[instant.Time][]int64{}
	for _, id := range campaigns {
		byEnd[s.terms[id].EndsAt] = append(byEnd[s.terms[id].EndsAt], id)
	}
	for _, end := range slices.Sorted(maps.Keys(byEnd)) {
		if last, full := s.first.last(); full && last.SortKey < int64(end) {
			break
		}
		if err := s.mergeTied(index("status").Where("deadline = 0 OR deadline >= ?", end), int64(end), byEnd[end]); err != nil {
			return err
		}
	}
	return nil
}

// mergeTied merges teams that all have the same sort key, and so go by id.
func (s *teamSearch) mergeTied(q *gorm.DB, key int64, campaigns []int64) error {
	var after int64
	if key < s.AfterKey {
		return nil
	} else if key == s.AfterKey {
		after = s.page.After
	}
	order := "promotion_id, id"
	if s.page.Newest {
		order = "promotion_id DESC, id DESC"
	}
	return s.skim(q.Select("*, ? AS sort_key", key).Order(order), campaigns, func(q *gorm.DB, last orders.Team) *gorm.DB {
		if last.SortKey != key {
			last.ID = 0
		}
		return s.idsBetween(q, after, last.ID)
	})
}

// mergeBy merges teams whose sort key is a column, from its value least on.
func (s *teamSearch) mergeBy(q *gorm.DB, column string, least int64, campaigns []int64) error {
	after := database.PairIs(s.tx, column, ">", s.AfterKey, s.page.After)
	if least > s.AfterKey {
		after = database.PairIs(s.tx, column, ">", least, 0)
	}
	q = q.Select("*, " + column + " AS sort_key").Where(after).Order("promotion_id, " + column + ", id")
	return s.skim(q, campaigns, func(q *gorm.DB, last orders.Team) *gorm.DB {
		if last.ID == 0 {
			return q
		}
		return q.Where(database.PairIs(s.tx, column, "<", last.SortKey, last.ID))
	})
}

// skim adds the first teams of each campaign. before narrows the query to the teams before the last one
// of the page so far. That team is zero until the page is full.
func (s *teamSearch) skim(q *gorm.DB, campaigns []int64, before func(q *gorm.DB, last orders.Team) *gorm.DB) error {
	q = q.Session(&gorm.Session{})
	return skim(campaigns, s.page.Limit, func(t *orders.Team) int64 { return t.PromotionID }, func(some []int64, n int) ([]*orders.Team, error) {
		last, _ := s.first.last()
		read, err := database.Scan[orders.Team](before(q.Where("promotion_id IN ?", some), last).Limit(n))
		var teams []orders.Team
		for _, t := range read {
			if s.Sort != byExpiry || t.SortKey <= int64(s.terms[t.PromotionID].EndsAt) { // A later deadline is not the team's expiry.
				teams = append(teams, *t)
			}
		}
		s.first.add(teams)
		return read, err
	})
}
