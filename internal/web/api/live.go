package api

import (
	"cmp"
	"context"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/live"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
)

func (s *server) liveRoutes() {
	handle(s, route{pattern: "GET /live", summary: "Read today's live figures", roles: managers}, s.readToday)
	handle(s, route{pattern: "GET /platform-sales/{id}/live", summary: "Read a platform sale's live figures", roles: managers},
		func(ctx context.Context, in *ByID) (live.Board, error) {
			sale, err := s.Promotions.GetSale(s.DB.WithContext(ctx), in.ID)
			if err != nil {
				return live.Board{}, err
			}
			return s.Live.Board(ctx, live.OfSale(actor(ctx, ""), sale))
		})
}

func (s *server) readToday(ctx context.Context, in *struct {
	TimeZone string `query:"time_zone" maxLength:"64" doc:"An IANA name, which says when today began. The default is PINTUAN_TIME_ZONE."`
}) (live.Board, error) {
	zone, err := instant.Zone(cmp.Or(in.TimeZone, s.Settings.TimeZone, "UTC"))
	if err != nil {
		return live.Board{}, problem.Causes(err)[0].At("time_zone")
	}
	return s.Live.Board(ctx, s.Live.Today(actor(ctx, ""), zone))
}

// countRefusals counts each refused line for the live figures. A line of a cart counts only if it is at fault, and by its first cause.
func (s *server) countRefusals(err error, lines ...orders.Checkout) {
	last := -1
	for _, cause := range problem.Causes(err) {
		if i := max(cause.Row-1, 0); i != last && i < len(lines) {
			s.Live.CountRefusal(lines[i].PromotionID, cause.Code)
			last = i
		}
	}
}
