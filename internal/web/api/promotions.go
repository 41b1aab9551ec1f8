package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

func (s *server) promotionRoutes() {
	handle(s, route{pattern: "POST /promotions", summary: "Create a campaign", roles: managers, work: limits.Edit, status: http.StatusCreated}, s.createPromotion)
	handle(s, route{pattern: "GET /promotions", summary: "List campaigns", roles: everyone}, s.listPromotions)
	handle(s, route{pattern: "POST /promotions/shift", summary: "Move the times of many campaigns", roles: managers, work: limits.Edit}, s.shiftPromotions)
	handle(s, route{pattern: "GET /promotions/{id}", summary: "Read a campaign", roles: everyone}, s.getPromotion)
	handle(s, route{pattern: "PATCH /promotions/{id}", summary: "Edit a campaign", roles: managers, work: limits.Edit}, s.editPromotion)
	handleDelete(s, route{pattern: "DELETE /promotions/{id}", summary: "Delete a campaign", roles: managers, work: limits.Edit}, s.deletePromotion)
	handle(s, route{pattern: "POST /promotions/{id}/repeat", summary: "Copy a campaign to each firing of a cron", roles: managers, work: limits.Edit, timeout: time.Minute}, s.repeatPromotion)
	handle(s, route{pattern: "POST /promotions/review", summary: "Approve or reject campaigns, all or none", roles: ops, work: limits.Edit, timeout: time.Minute}, s.reviewPromotions)
	s.actionRoute(promotion.Start, "Open a campaign now")
	s.actionRoute(promotion.Pause, "Refuse new orders")
	s.actionRoute(promotion.Resume, "Take orders again")
	s.actionRoute(promotion.Terminate, "Make a campaign final now")
}

// savedPromotion is the reply to a create or an edit.
type savedPromotion struct {
	promotion.Promotion
	Warnings []problem.Cause `json:"warnings" doc:"Values that are allowed, but are probably mistakes."`
}

func withWarnings(p promotion.Promotion, err error) (savedPromotion, error) {
	return savedPromotion{p, p.Warnings()}, err
}

func (s *server) createPromotion(ctx context.Context, in *struct {
	Idempotent
	Body written[promotion.Fields]
}) (savedPromotion, error) {
	fields := in.Body.fields
	fields.UTCOffset = in.Body.offset
	return withWarnings(once(ctx, s, in.Idempotent, createOperation, fields, func(tx *gorm.DB) (promotion.Promotion, error) {
		return s.Promotions.Save(tx, actor(ctx, ""), promotion.Edit{Fields: fields})
	}))
}

// PromotionFilter is the query that selects campaigns.
type PromotionFilter struct {
	State          []promotion.StateName `query:"state,explode" enum:"scheduled,selling,paused,final"`
	Status         []string              `query:"status,explode" enum:"WAIT,UNDERWAY,END"`
	OptionStatus   []string              `query:"option_status,explode" enum:"NOTHING,CAN_CLOSE,CAN_OPEN"`
	MerchantID     []string              `query:"merchant_id,explode" maxLength:"128"`
	SKU            []string              `query:"sku,explode" maxLength:"128"`
	Q              []string              `query:"q,explode" maxLength:"200" doc:"Text in the name, in any letter case."`
	Kind           []promotion.Kind      `query:"kind,explode" enum:"group_buy,flash_sale,custom"`
	Review         []promotion.Review    `query:"review,explode" enum:"APPROVED,PENDING,REJECTED"`
	PlatformSaleID []int64               `query:"platform_sale_id,explode" minimum:"1"`
	SeriesID       []int64               `query:"series_id,explode" minimum:"1"`
	From           timeParam             `query:"from" doc:"The window ends after this time."`
	To             timeParam             `query:"to" doc:"The window starts before this time."`
	StartsFrom     timeParam             `query:"starts_from" doc:"The start is at or after this time."`
	StartsTo       timeParam             `query:"starts_to" doc:"The start is before this time."`
}

func (q PromotionFilter) filters() []promotion.Filter {
	type filter = promotion.Filter
	all := []filter{{From: q.From.Time, To: q.To.Time, StartsFrom: q.StartsFrom.Time, StartsTo: q.StartsTo.Time}}
	all = perValue(all, q.State, func(f *filter) *promotion.StateName { return &f.StateName })
	all = perValue(all, q.Status, func(f *filter) *string { return &f.Status })
	all = perValue(all, q.OptionStatus, func(f *filter) *string { return &f.OptionStatus })
	all = perValue(all, q.MerchantID, func(f *filter) *string { return &f.MerchantID })
	all = perValue(all, q.SKU, func(f *filter) *string { return &f.SKU })
	all = perValue(all, q.Q, func(f *filter) *string { return &f.NameHas })
	all = perValue(all, q.Kind, func(f *filter) *promotion.Kind { return &f.Kind })
	all = perValue(all, q.Review, func(f *filter) *promotion.Review { return &f.Review })
	all = perValue(all, q.PlatformSaleID, func(f *filter) *int64 { return &f.PlatformSaleID })
	return perValue(all, q.SeriesID, func(f *filter) *int64 { return &f.SeriesID })
}

func (s *server) listPromotions(ctx context.Context, in *struct {
	Paging
	PromotionFilter
}) (list[promotion.Promotion], error) {
	return listedAny(in.Paging, in.filters(), func(p promotion.Promotion) int64 { return p.ID }, func(f promotion.Filter, page database.Page) ([]promotion.Promotion, error) {
		return s.Promotions.List(s.DB.WithContext(ctx), actor(ctx, ""), f, page)
	})
}

func (s *server) getPromotion(ctx context.Context, in *ByID) (promotion.Promotion, error) {
	return s.Promotions.Get(s.DB.WithContext(ctx), actor(ctx, ""), in.ID)
}

type promotionEdit struct {
	Version int64 `json:"version" minimum:"1" maximum:"9007199254740991" doc:"The version that the edit is based on."`
	promotion.Fields
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"It goes into the event."`

	// These are here so that a client can send back what it read.
	ID             int64           `json:"id,omitempty" readOnly:"true"`
	State          string          `json:"state,omitempty" readOnly:"true"`
	Status         string          `json:"status,omitempty" readOnly:"true"`
	OptionStatus   string          `json:"option_status,omitempty" readOnly:"true"`
	AllowedActions []string        `json:"allowed_actions,omitempty" readOnly:"true"`
	CreatedAt      string          `json:"created_at,omitempty" readOnly:"true"`
	OpenedAt       string          `json:"opened_at,omitempty" readOnly:"true"`
	ClosedAt       string          `json:"closed_at,omitempty" readOnly:"true"`
	CloseCause     string          `json:"close_cause,omitempty" readOnly:"true"`
	Review         string          `json:"review,omitempty" readOnly:"true"`
	ReviewReason   string          `json:"review_reason,omitempty" readOnly:"true"`
	SeriesID       int64           `json:"series_id,omitempty" readOnly:"true"`
	HeldUnits      int64           `json:"held_units,omitempty" readOnly:"true"`
	Warnings       []problem.Cause `json:"warnings,omitempty" readOnly:"true"`

	OutrankedBy []promotion.Stretch `json:"outranked_by,omitempty" readOnly:"true"`
	Outranks    []promotion.Stretch `json:"outranks,omitempty" readOnly:"true"`
}

// checkReadOnly refuses read-only fields that differ from the campaign's. If the versions differ it
// checks only the id, because the edit is then refused as a version conflict.
func (e promotionEdit) checkReadOnly(p promotion.Promotion) error {
	const act, review = "use start, pause, resume or terminate", "ops use POST /promotions/review"
	causes := unchanged("id", e.ID, p.ID, "the path names the campaign")
	if e.Version != p.Version {
		return causes.Err()
	}
	if p.State == promotion.Scheduled { // Later on, orders change the count and leave the version as it is.
		causes.Add(unchanged("held_units", e.HeldUnits, p.HeldUnits, leaveOut)...)
	}
	return slices.Concat(causes,
		unchanged("state", e.State, string(p.StateName), act),
		unchanged("status", e.Status, p.Status, act), unchanged("option_status", e.OptionStatus, p.OptionStatus, act),
		unchangedTime("created_at", e.CreatedAt, p.CreatedAt, leaveOut), unchangedTime("opened_at", e.OpenedAt, p.OpenedAt, act),
		unchangedTime("closed_at", e.ClosedAt, p.ClosedAt, act), unchanged("close_cause", e.CloseCause, string(p.CloseCause), act),
		unchanged("review", e.Review, string(p.Review), review), unchanged("review_reason", e.ReviewReason, p.ReviewReason, review),
		unchanged("series_id", e.SeriesID, p.SeriesID, "only a repeat adds to a series"),
	).Err()
}

func (s *server) editPromotion(ctx context.Context, in *struct {
	ByID
	Body written[promotionEdit]
}) (savedPromotion, error) {
	e := in.Body.fields
	e.UTCOffset = in.Body.offset
	stored, err := s.getPromotion(ctx, &in.ByID)
	if err := cmp.Or(err, e.checkReadOnly(stored)); err != nil {
		return savedPromotion{}, err
	}
	return withWarnings(database.Change(ctx, s.DB, func(tx *gorm.DB) (promotion.Promotion, error) {
		return s.Promotions.Save(tx, actor(ctx, e.Reason), promotion.Edit{ID: in.ID, Version: e.Version, Fields: e.Fields})
	}))
}

func (s *server) deletePromotion(ctx context.Context, in *ByID) error {
	return s.DB.Write(ctx, func(tx *gorm.DB) error { return s.Promotions.Delete(tx, actor(ctx, ""), in.ID) })
}

func (s *server) actionRoute(what promotion.Action, summary string) {
	r := route{pattern: "POST /promotions/{id}/" + string(what), summary: summary, roles: managers, work: limits.Edit}
	handle(s, r, func(ctx context.Context, in *action) (promotion.Promotion, error) {
		return database.Change(ctx, s.DB, func(tx *gorm.DB) (promotion.Promotion, error) {
			return s.Promotions.Act(tx, actor(ctx, in.reason()), in.ID, what)
		})
	})
}

type shiftRequest struct {
	promotion.Shift
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"It goes into the events."`
}

type shifted struct {
	ID          int64        `json:"id"`
	Version     int64        `json:"version"`
	StartsAt    instant.Time `json:"starts_at"`
	EndsAt      instant.Time `json:"ends_at"`
	OldStartsAt instant.Time `json:"old_starts_at"`
	OldEndsAt   instant.Time `json:"old_ends_at"`
}

func (s *server) shiftPromotions(ctx context.Context, in *struct {
	Idempotent
	Body shiftRequest
}) (list[shifted], error) {
	return once(ctx, s, in.Idempotent, shiftOperation, in.Body, func(tx *gorm.DB) (moved list[shifted], err error) {
		outcomes, err := s.Promotions.Shift(tx, actor(ctx, in.Body.Reason), in.Body.Shift)
		for _, o := range outcomes {
			moved.Items = append(moved.Items, shifted{o.ID, o.Version, o.StartsAt, o.EndsAt, o.Old.StartsAt, o.Old.EndsAt})
		}
		return moved, err
	})
}

// repetition is the request to repeat a campaign or a platform sale.
type repetition struct {
	ByID
	Idempotent
	Body written[promotion.Repeat]
}

func (in *repetition) repeat() promotion.Repeat {
	r := in.Body.fields
	r.UTCOffset = in.Body.offset
	return r
}

type repeated[T any] struct {
	Items   []T            `json:"items"`
	Skipped []instant.Time `json:"skipped" doc:"The starts that got no copy, because the series had them already."`
}

func (s *server) repeatPromotion(ctx context.Context, in *repetition) (repeated[promotion.Promotion], error) {
	return once(ctx, s, in.Idempotent, repeatOperation, in, func(tx *gorm.DB) (copies repeated[promotion.Promotion], err error) {
		copies.Items, copies.Skipped, err = s.Promotions.RepeatWithSkipped(tx, actor(ctx, ""), in.ID, in.repeat())
		return copies, err
	})
}

type reviewRequest struct {
	promotion.Decision
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"Required for a rejection. The merchant sees it as review_reason."`
}

func (s *server) reviewPromotions(ctx context.Context, in *struct{ Body reviewRequest }) (list[promotion.Promotion], error) {
	return database.Change(ctx, s.DB, func(tx *gorm.DB) (decided list[promotion.Promotion], err error) {
		decided.Items, err = s.Promotions.Decide(tx, actor(ctx, in.Body.Reason), in.Body.Decision)
		return decided, err
	})
}
