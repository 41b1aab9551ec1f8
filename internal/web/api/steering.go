package api

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

// steeringRoutes adds the routes with which people step in while a sale runs.
func (s *server) steeringRoutes() {
	handle(s, route{pattern: "POST /promotions/{id}/stop-goods", summary: "Stop one SKU for good", roles: managers, work: limits.Edit}, s.stopGoods)
	handle(s, route{pattern: "POST /promotions/{id}/add-stock", summary: "Raise one SKU's quota by some units", roles: managers, work: limits.Edit}, s.addStock)
	handle(s, route{pattern: "GET /promotions/{id}/review", summary: "Read a campaign's past prices and last rejection", roles: ops}, s.getBackground)
	handle(s, route{pattern: "POST /orders/cancel", summary: "Cancel many orders, all or none", roles: opsAndShop, work: limits.Edit}, s.cancelOrders)
}

type stopRequest struct {
	promotion.Stop
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"It goes into the event."`
}

func (s *server) stopGoods(ctx context.Context, in *struct {
	ByID
	Idempotent
	Body stopRequest
}) (orders.Stopped, error) {
	stop := func(tx *gorm.DB) (orders.Stopped, error) {
		return s.Orders.StopGoods(tx, actor(ctx, in.Body.Reason), in.ID, in.Body.Stop)
	}
	if !in.Body.DryRun {
		return once(ctx, s, in.Idempotent, stopGoodsOperation, in, stop)
	}
	var stopped orders.Stopped
	err := s.DB.Snapshot(ctx, func(tx *gorm.DB) (err error) {
		stopped, err = stop(tx)
		return err
	})
	return stopped, err
}

type additionRequest struct {
	promotion.Addition
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"It goes into the event."`
}

func (s *server) addStock(ctx context.Context, in *struct {
	ByID
	Idempotent
	Body additionRequest
}) (promotion.Promotion, error) {
	return once(ctx, s, in.Idempotent, addStockOperation, in, func(tx *gorm.DB) (promotion.Promotion, error) {
		return s.Promotions.AddStock(tx, actor(ctx, in.Body.Reason), in.ID, in.Body.Addition)
	})
}

func (s *server) getBackground(ctx context.Context, in *ByID) (reports.Background, error) {
	p, err := s.getPromotion(ctx, in)
	if err != nil {
		return reports.Background{}, err
	}
	return s.Reports.Background(ctx, p)
}

type cancelsRequest struct {
	orders.Cancels
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"It goes into the events."`
}

func (s *server) cancelOrders(ctx context.Context, in *struct{ Body cancelsRequest }) (orders.Cancellation, error) {
	return s.Orders.CancelMany(ctx, actor(ctx, in.Body.Reason), in.Body.Cancels)
}
