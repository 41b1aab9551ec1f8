package api

import (
	"context"
	"slices"
	"strconv"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
)

func (s *server) eventRoutes() {
	handle(s, route{pattern: "GET /events", summary: "Follow the feed, or read an object's history", roles: everyone}, s.listEvents)
}

func (s *server) listEvents(ctx context.Context, in *struct {
	Paging
	PromotionID int64       `query:"promotion_id" minimum:"1"`
	TeamID      int64       `query:"team_id" minimum:"1"`
	OrderNo     string      `query:"order_no" maxLength:"128"`
	Type        events.Type `query:"type" maxLength:"32"`
}) (page list[events.Event], err error) {
	after, err := in.after()
	if err != nil {
		return page, err
	}
	db := s.DB.WithContext(ctx)
	f := events.Filter{Subject: events.Subject{MerchantID: caller(ctx).MerchantID, PromotionID: in.PromotionID, TeamID: in.TeamID, OrderNo: in.OrderNo}}
	if in.Type != "" {
		f.Types = []events.Type{in.Type}
		if !slices.Contains(events.Types, in.Type) {
			return page, problem.Field("type", "must be one of %v", events.Types)
		}
	}
	if exists, err := s.Orders.Locate(ctx, &f.Subject); err != nil || !exists {
		return list[events.Event]{[]events.Event{}, strconv.FormatInt(after, 10)}, err
	}
	found, next, err := events.Read(db, f, after, in.Limit)
	return list[events.Event]{append([]events.Event{}, found...), strconv.FormatInt(next, 10)}, err
}
