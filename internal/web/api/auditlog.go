package api

import (
	"context"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
)

func (s *server) auditLogRoutes() {
	handle(s, route{pattern: "GET /audit-log", summary: "List the changes to keys, users, webhooks, executors and schedules, and the sign-ins"}, s.listAuditLog)
}

func (s *server) listAuditLog(ctx context.Context, in *struct {
	Paging
	Kind   auditlog.Kind `query:"kind" enum:"key,user,webhook,executor,schedule,buyer,sign_in_link,sign_in,failed_sign_in"`
	Newest bool          `query:"newest" doc:"Newest first."`
}) (list[auditlog.Entry], error) {
	return listed(in.Paging, func(e auditlog.Entry) int64 { return e.ID }, func(page database.Page) ([]auditlog.Entry, error) {
		page.Newest = in.Newest
		return auditlog.List(s.DB.WithContext(ctx), in.Kind, page)
	})
}
