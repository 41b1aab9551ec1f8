package api

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web"
)

func (s *server) eventRoutes() {
	handle(s, route{pattern: "GET /events", summary: "Follow the feed, or read an object's history", roles: everyone}, s.listEvents)
}

func (s *server) listEvents(ctx context.Context, in *struct {
	PageSize
	Cursor         string        `query:"cursor" maxLength:"40" doc:"The next_cursor of the page before."`
	PromotionID    []int64       `query:"promotion_id,explode" minimum:"1"`
	TeamID         []int64       `query:"team_id,explode" minimum:"1"`
	OrderNo        []string      `query:"order_no,explode" maxLength:"128"`
	PlatformSaleID []int64       `query:"platform_sale_id,explode" minimum:"1" doc:"Selects the events of the platform sale itself, not those of its campaigns."`
	Type           []events.Type `query:"type,explode" maxLength:"32"`
}) (page list[events.Event], err error) {
	// A cursor that points into the pruned part of the feed has a second number. It says how far pruning had
	// come when the reader began, so that the cursor expires only if more events are pruned after that.
	place, began, _ := strings.Cut(in.Cursor, ".")
	after, badPlace := parseCursor(place)
	known, badStart := parseCursor(began)
	if badPlace != nil || badStart != nil {
		return page, errCursor
	}
	if slices.ContainsFunc(in.Type, func(what events.Type) bool { return !slices.Contains(events.Types, what) }) {
		return page, problem.Field("type", "must be one of %v", events.Types)
	}
	type filter = events.Filter
	asked := []filter{{Subject: events.Subject{MerchantID: web.Caller(ctx).MerchantID}, Types: in.Type}}
	asked = perValue(asked, in.PromotionID, func(f *filter) *int64 { return &f.PromotionID })
	asked = perValue(asked, in.TeamID, func(f *filter) *int64 { return &f.TeamID })
	asked = perValue(asked, in.OrderNo, func(f *filter) *string { return &f.OrderNo })
	asked = perValue(asked, in.PlatformSaleID, func(f *filter) *int64 { return &f.PlatformSaleID })

	// Read the feed's end first. An object that does not exist after that read has no event before that end.
	db := s.DB.WithContext(ctx)
	end, err := events.End(db)
	if err != nil {
		return page, err
	}
	found, err := database.Union(asked, in.Limit, func(a, b events.Event) int { return cmp.Compare(a.Seq, b.Seq) }, func(f filter) ([]events.Event, error) {
		if exists, err := s.Reports.Locate(ctx, &f.Subject); err != nil || !exists {
			return nil, err
		}
		return events.Between(db, f, after, end, in.Limit)
	})
	if err != nil {
		return page, err
	}
	pruned, err := events.HowFarPruned(db)
	if in.Cursor != "" && pruned.Seq > max(after, known) {
		return page, problem.New(problem.Gone, "cursor_expired", "events after this cursor have been pruned, up to %s; read what you need of their objects, and start again with no cursor", pruned.At)
	}
	next := events.Next(found, after, end, in.Limit)
	page.NextCursor = strconv.FormatInt(next, 10)
	if next < pruned.Seq {
		page.NextCursor += "." + strconv.FormatInt(pruned.Seq, 10)
	}
	if key := web.Caller(ctx); len(key.Executors) > 0 {
		found = slices.DeleteFunc(found, func(e events.Event) bool { return e.Executor() != "" && key.Allow(e.Executor()) != nil })
	}
	page.Items = append([]events.Event{}, found...)
	return page, err
}
