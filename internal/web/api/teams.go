package api

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
)

func (s *server) teamRoutes() {
	handle(s, route{pattern: "GET /teams", summary: "List teams", roles: everyone}, s.listTeams)
	handle(s, route{pattern: "GET /teams/{id}", summary: "Read a team", roles: everyone}, readByID(s.Reports.Team))
	handle(s, route{pattern: "POST /teams/{id}/complete", summary: "Make a forming team succeed", roles: ops}, actByID(s.Orders.CompleteTeam))
	handle(s, route{pattern: "POST /teams/{id}/fail", summary: "Make a forming team fail", roles: ops}, actByID(s.Orders.FailTeam))
}

func (s *server) listTeams(ctx context.Context, in *struct {
	PageSize
	Cursor         string              `query:"cursor" maxLength:"40" doc:"The next_cursor of the page before."`
	PromotionID    []int64             `query:"promotion_id,explode" minimum:"1"`
	Status         []orders.TeamStatus `query:"status,explode" enum:"PENDING,FORMING,SUCCEEDED,FAILED,CANCELLED"`
	TeamSize       []int64             `query:"team_size,explode" minimum:"2" maximum:"10000" doc:"Selects the teams of this tier."`
	BuyerID        []string            `query:"buyer_id,explode" maxLength:"128" doc:"Selects the teams that this buyer is in."`
	PlatformSaleID []int64             `query:"platform_sale_id,explode" minimum:"1"`
	FinishedFrom   timeParam           `query:"finished_from" doc:"Finished at or after this time."`
	FinishedTo     timeParam           `query:"finished_to" doc:"Finished before this time."`
	Joinable       string              `query:"joinable" enum:"true,false" doc:"Whether an order could take a seat in it now. True leaves out the teams that have under a minute left."`
	Sort           reports.TeamSort    `query:"sort" enum:"expires_at,seats_left" doc:"Sorts in ascending order."`
	Members        bool                `query:"members" default:"true" doc:"False leaves out the members, which are most of the reply for large teams."`
}) (list[orders.Team], error) {
	// A sorted list's cursor has the last team's key after its id.
	id, key, keyed := strings.Cut(in.Cursor, ".")
	after, badID := parseCursor(id)
	afterKey, badKey := parseCursor(key)
	if badID != nil || badKey != nil || keyed != (after != 0 && in.Sort != "") {
		return list[orders.Team]{}, errCursor
	}
	finished, err := period("finished_", in.FinishedFrom, in.FinishedTo)
	if err != nil {
		return list[orders.Team]{}, err
	}
	type filter = reports.TeamFilter
	filters := []filter{{Finished: finished, Sort: in.Sort, AfterKey: afterKey, WithoutMembers: !in.Members}}
	if in.Joinable != "" {
		filters[0].Joinable = new(in.Joinable == "true")
	}
	filters = perValue(filters, in.PromotionID, func(f *filter) *int64 { return &f.PromotionID })
	filters = perValue(filters, in.Status, func(f *filter) *orders.TeamStatus { return &f.Status })
	filters = perValue(filters, in.TeamSize, func(f *filter) *int64 { return &f.Size })
	filters = perValue(filters, in.PlatformSaleID, func(f *filter) *int64 { return &f.PlatformSaleID })
	filters = perValue(filters, in.BuyerID, func(f *filter) *string { return &f.BuyerID })
	teams, err := s.Reports.AnyTeams(ctx, actor(ctx, ""), filters, database.Page{After: after, Limit: in.Limit + 1})
	return pageOf(teams, in.Limit, func(t orders.Team) string {
		if in.Sort == "" {
			return strconv.FormatInt(t.ID, 10)
		}
		return fmt.Sprintf("%d.%d", t.ID, t.SortKey)
	}), err
}
