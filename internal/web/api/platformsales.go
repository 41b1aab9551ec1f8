package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

func (s *server) platformSaleRoutes() {
	handle(s, route{pattern: "POST /platform-sales", summary: "Create a platform sale", roles: ops, work: limits.Edit, status: http.StatusCreated}, s.createPlatformSale)
	handle(s, route{pattern: "GET /platform-sales", summary: "List platform sales", roles: everyone}, s.listPlatformSales)
	handle(s, route{pattern: "GET /platform-sales/{id}", summary: "Read a platform sale", roles: everyone, work: limits.List},
		func(ctx context.Context, in *ByID) (countedSale, error) {
			sale, err := s.Promotions.GetSale(s.DB.WithContext(ctx), in.ID)
			return s.withCounts(ctx, sale, err)
		})
	handle(s, route{pattern: "GET /platform-sales/{id}/stats", summary: "Say how a platform sale has sold, with an item for each currency", roles: everyone},
		func(ctx context.Context, in *ByID) (stats list[reports.Stats], err error) {
			stats.Items, err = s.Reports.SaleStats(ctx, actor(ctx, ""), in.ID)
			return stats, err
		})
	handle(s, route{pattern: "PATCH /platform-sales/{id}", summary: "Edit a platform sale, which moves its campaigns", roles: ops, work: limits.Edit, timeout: time.Minute}, s.editPlatformSale)
	handleDelete(s, route{pattern: "DELETE /platform-sales/{id}", summary: "Delete a platform sale that has no campaigns", roles: ops, work: limits.Edit},
		func(ctx context.Context, in *ByID) error {
			return s.DB.Write(ctx, func(tx *gorm.DB) error { return s.Promotions.DeleteSale(tx, actor(ctx, ""), in.ID) })
		})
	handle(s, route{pattern: "POST /platform-sales/{id}/repeat", summary: "Copy a platform sale to each firing of a cron", roles: ops, work: limits.Edit}, s.repeatPlatformSale)
	s.platformSaleActionRoute(promotion.Pause, "Stop all its campaigns selling")
	s.platformSaleActionRoute(promotion.Resume, "Undo the platform sale's pause")
	s.platformSaleActionRoute(promotion.Terminate, "Make all its campaigns final now")
}

type countedSale struct {
	promotion.PlatformSale
	Campaigns promotion.SaleCounts `json:"campaigns" doc:"Counts only the campaigns that the key may read."`
}

// withCounts adds the counts of its campaigns to a platform sale, unless err is set. The counts are read
// after the platform sale's transaction, because that transaction holds up orders.
func (s *server) withCounts(ctx context.Context, sale promotion.PlatformSale, err error) (countedSale, error) {
	if err != nil {
		return countedSale{}, err
	}
	counts, err := s.Promotions.CountEnrolled(s.DB.WithContext(ctx), actor(ctx, ""), sale)
	return countedSale{sale, counts}, err
}

func (s *server) createPlatformSale(ctx context.Context, in *struct {
	Idempotent
	Body written[promotion.SaleFields]
}) (countedSale, error) {
	fields := in.Body.fields
	fields.UTCOffset = in.Body.offset
	return once(ctx, s, in.Idempotent, createPlatformSaleOperation, fields, func(tx *gorm.DB) (created countedSale, err error) {
		created.PlatformSale, err = s.Promotions.CreateSale(tx, actor(ctx, ""), fields)
		return created, err
	})
}

func (s *server) listPlatformSales(ctx context.Context, in *struct {
	Paging
	Kind      []promotion.Kind `query:"kind,explode" enum:"group_buy,flash_sale,custom"`
	SeriesID  []int64          `query:"series_id,explode" minimum:"1"`
	Enrolling bool             `query:"enrolling" doc:"Only those that a merchant can enrol in now."`
}) (list[countedSale], error) {
	type filter = promotion.SaleFilter
	filters := perValue([]filter{{Enrolling: in.Enrolling}}, in.Kind, func(f *filter) *promotion.Kind { return &f.Kind })
	filters = perValue(filters, in.SeriesID, func(f *filter) *int64 { return &f.SeriesID })
	found, err := listedAny(in.Paging, filters, func(sale promotion.PlatformSale) int64 { return sale.ID }, func(f filter, page database.Page) ([]promotion.PlatformSale, error) {
		return s.Promotions.ListSales(s.DB.WithContext(ctx), f, page)
	})
	page := list[countedSale]{make([]countedSale, len(found.Items)), found.NextCursor}
	for i, sale := range found.Items {
		page.Items[i], err = s.withCounts(ctx, sale, err)
	}
	return page, err
}

type platformSaleEdit struct {
	promotion.SaleEdit
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"It goes into the events."`

	// These are here so that a client can send back what it read.
	ID           int64           `json:"id,omitempty" readOnly:"true"`
	State        string          `json:"state,omitempty" readOnly:"true"`
	Enrolling    *bool           `json:"enrolling,omitempty" readOnly:"true"`
	SeriesID     int64           `json:"series_id,omitempty" readOnly:"true"`
	CreatedAt    string          `json:"created_at,omitempty" readOnly:"true"`
	PausedAt     string          `json:"paused_at,omitempty" readOnly:"true"`
	TerminatedAt string          `json:"terminated_at,omitempty" readOnly:"true"`
	Campaigns    json.RawMessage `json:"campaigns,omitempty" readOnly:"true"`
	Moved        int64           `json:"moved,omitempty" readOnly:"true"`
}

// checkReadOnly refuses read-only fields that differ from the platform sale's, unless the
// time that has passed or a newer version explains the difference.
func (e platformSaleEdit) checkReadOnly(sale promotion.PlatformSale) error {
	const act = "use pause, resume or terminate, or edit the times"
	causes, state := unchanged("id", e.ID, sale.ID, "the path names the sale"), promotion.SaleState(e.State)
	if e.Version != sale.Version {
		return causes.Err()
	}
	if sale.State == promotion.SaleEnded || sale.State == promotion.SaleSelling && state == promotion.SaleScheduled {
		state = sale.State
	}
	return slices.Concat(causes,
		unchanged("state", state, sale.State, act), unchanged("enrolling", e.Enrolling != nil && !*e.Enrolling, !sale.Enrolling, "edit enrol_until"),
		unchanged("series_id", e.SeriesID, sale.SeriesID, "only a repeat adds to a series"), unchangedTime("created_at", e.CreatedAt, sale.CreatedAt, leaveOut),
		unchangedTime("paused_at", e.PausedAt, sale.PausedAt, act), unchangedTime("terminated_at", e.TerminatedAt, sale.TerminatedAt, act),
	).Err()
}

type editedSale struct {
	promotion.PlatformSale
	Campaigns promotion.SaleCounts `json:"campaigns"`
	Moved     int64                `json:"moved" doc:"The number of campaigns whose times the edit changes."`
}

func (s *server) editPlatformSale(ctx context.Context, in *struct {
	ByID
	Body written[platformSaleEdit]
}) (edited editedSale, err error) {
	e := in.Body.fields
	e.UTCOffset = in.Body.offset
	stored, err := s.Promotions.GetSale(s.DB.WithContext(ctx), in.ID)
	if err := cmp.Or(err, e.checkReadOnly(stored)); err != nil {
		return edited, err
	}
	transact := s.DB.Write
	if e.DryRun { // a dry run must not block writers
		transact = s.DB.Snapshot
	}
	err = transact(ctx, func(tx *gorm.DB) (err error) {
		edited.PlatformSale, edited.Moved, err = s.Promotions.EditSale(tx, actor(ctx, e.Reason), in.ID, e.SaleEdit)
		return err
	})
	counted, err := s.withCounts(ctx, edited.PlatformSale, err)
	edited.Campaigns = counted.Campaigns
	return edited, err
}

func (s *server) repeatPlatformSale(ctx context.Context, in *repetition) (repeated[promotion.PlatformSale], error) {
	return once(ctx, s, in.Idempotent, repeatPlatformSaleOperation, in, func(tx *gorm.DB) (copies repeated[promotion.PlatformSale], err error) {
		copies.Items, copies.Skipped, err = s.Promotions.RepeatPlatformSaleWithSkipped(tx, actor(ctx, ""), in.ID, in.repeat())
		return copies, err
	})
}

func (s *server) platformSaleActionRoute(what promotion.Action, summary string) {
	r := route{pattern: "POST /platform-sales/{id}/" + string(what), summary: summary, roles: ops, work: limits.Edit}
	handle(s, r, func(ctx context.Context, in *action) (countedSale, error) {
		sale, err := database.Change(ctx, s.DB, func(tx *gorm.DB) (promotion.PlatformSale, error) {
			return s.Promotions.ActOnSale(tx, actor(ctx, in.reason()), in.ID, what)
		})
		return s.withCounts(ctx, sale, err)
	})
}
