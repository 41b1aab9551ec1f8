// Package console assembles the web pages for merchants, ops and admins. Each area has a folder of its own.
// The pages call the same services as the API, so the rules are in those services and not here.
package console

import (
	"embed"

	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/access"
	"github.com/pintuan/pintuan/internal/web/console/campaigns"
	"github.com/pintuan/pintuan/internal/web/console/dashboard"
	"github.com/pintuan/pintuan/internal/web/console/health"
	"github.com/pintuan/pintuan/internal/web/console/jobs"
	"github.com/pintuan/pintuan/internal/web/console/orders"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/console/platform"
	"github.com/pintuan/pintuan/internal/web/console/review"
	"github.com/pintuan/pintuan/internal/web/console/sheets"
	"github.com/pintuan/pintuan/internal/web/console/webhooks"
)

//go:embed static */templates
var files embed.FS

// Routes adds the console's routes to the gin engine.
func Routes(root web.Group, s web.Services) {
	site := page.NewSite(root, s, files)
	access.Routes(site, s)
	dashboard.Routes(site, s)
	campaigns.Routes(site, s)
	orders.Routes(site, s)
	platform.Routes(site, s)
	sheets.Routes(site, s)
	review.Routes(site, s)
	health.Routes(site, s)
	jobs.Routes(site, s)
	webhooks.Routes(site, s)
}
