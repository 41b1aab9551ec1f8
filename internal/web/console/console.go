// Package console owns the web pages for merchants, ops and admins. They call
// the same functions as the API, so the rules are elsewhere.
package console

import (
	"cmp"
	"embed"
	"log/slog"
	"net/http"
	"time"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/limits"
)

//go:embed templates static locales
var files embed.FS

// console is what every request needs before it reaches its page.
type console struct {
	db        *database.DB
	users     auth.Users
	limits    *limits.Limits
	attention attention
	now       func() time.Time
	log       *slog.Logger
	languages languages
	// zone is for a browser that has not told its own.
	zone string
}

// policy lets a page use our own files and nothing else, not even its own inline code.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Routes adds the console's to a mux, with the page for any path that has none.
func Routes(mux *http.ServeMux, s web.Services) {
	c := &console{
		db: s.DB, users: s.Users, limits: s.Limits, attention: attention{s.DB, s.Engine, s.Promotions, s.Orders, s.Webhooks, s.Schedules, s.Holds},
		now: s.Engine.Now, log: s.Log, languages: newLanguages(s.Engine.Now), zone: cmp.Or(s.Settings.TimeZone, "UTC"),
	}
	guard := http.NewCrossOriginProtection()
	guard.SetDenyHandler(c.handle(route{allows: anyone, serve: (*request).crossSite}))
	add := func(pattern string, page http.Handler) {
		guarded := guard.Handler(page)
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Referrer-Policy", "same-origin")
			w.Header().Set("Cache-Control", "no-store")
			guarded.ServeHTTP(w, r)
		})
	}
	add("GET /static/{file}", http.FileServerFS(files))
	for _, r := range routes(s) {
		add(r.pattern, c.handle(r))
	}
}
