// Package console owns the web pages for merchants, ops and admins. They call
// the same functions as the API, so the rules are elsewhere.
package console

import (
	"embed"
	"net/http"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/web/api"
)

//go:embed templates static words
var files embed.FS

type console struct {
	api.Services
	users     auth.Users
	languages map[string]*language
}

// audience is who may use a route.
type audience func(auth.User) bool

func anyone(auth.User) bool      { return true }
func managers(u auth.User) bool  { return u.Has(auth.Ops, auth.Merchant) }
func operators(u auth.User) bool { return u.Has(auth.Ops) }
func admins(u auth.User) bool    { return u.Has() }

type route struct {
	pattern string
	allows  audience
	serve   func(*visit) error
}

func routes() []route {
	return []route{
		{"/", anyone, (*visit).noSuchPage},
		{"GET /sign-in", anyone, (*visit).signInPage},
		{"POST /sign-in", anyone, (*visit).signIn},
		{"POST /sign-out", anyone, (*visit).signOut},
		{"GET /language/{tag}", anyone, (*visit).chooseLanguage},
		{"GET /account", managers, (*visit).accountPage},
		{"POST /account", managers, (*visit).changePassword},

		{"GET /{$}", managers, (*visit).campaignsPage},
		{"GET /calendar", managers, (*visit).calendarPage},
		{"GET /campaigns/new", managers, (*visit).newPage},
		{"POST /campaigns/new", managers, (*visit).create},
		{"POST /campaigns/shift", managers, (*visit).shift},
		{"GET /campaigns/{id}", managers, (*visit).campaignPage},
		{"GET /campaigns/{id}/edit", managers, (*visit).editPage},
		{"POST /campaigns/{id}/edit", managers, (*visit).edit},
		{"GET /campaigns/{id}/{action}", managers, (*visit).actionPage},
		{"POST /campaigns/{id}/{action}", managers, (*visit).act},
		{"GET /campaigns/{id}/teams", managers, (*visit).teamsPage},
		{"GET /campaigns/{id}/orders", managers, (*visit).ordersPage},
		{"GET /campaigns/{id}/refunds", managers, (*visit).campaignRefundsPage},
		{"GET /teams/{id}", managers, (*visit).teamPage},
		{"GET /import", managers, (*visit).importPage},
		{"POST /import", managers, (*visit).importSheet},
		{"GET /import/template", managers, (*visit).downloadTemplate},
		{"GET /export", managers, (*visit).export},

		{"POST /teams/{id}", operators, (*visit).decideTeam},
		{"GET /refunds", operators, (*visit).refundsPage},
		{"POST /refunds", operators, (*visit).retryRefund},
		{"GET /health", operators, (*visit).healthPage},
		{"GET /tasks", operators, (*visit).tasksPage},
		{"POST /tasks", operators, (*visit).retryTask},
		{"GET /schedules", operators, (*visit).schedulesPage},
		{"GET /schedule", operators, (*visit).schedulePage},
		{"POST /schedule", operators, (*visit).actOnSchedule},
		{"GET /executors", operators, (*visit).executorsPage},

		{"GET /keys", admins, (*visit).keysPage},
		{"POST /keys", admins, (*visit).createKey},
		{"POST /keys/{id}/revoke", admins, (*visit).revokeKey},
		{"GET /users", admins, (*visit).usersPage},
		{"POST /users", admins, (*visit).createUser},
		{"POST /users/reset", admins, (*visit).resetUser},
		{"POST /users/remove", admins, (*visit).removeUser},
		{"GET /webhooks", admins, (*visit).webhooksPage},
		{"POST /webhooks", admins, (*visit).createWebhook},
		{"GET /webhooks/{id}", admins, (*visit).webhookPage},
		{"POST /webhooks/{id}", admins, (*visit).editWebhook},
		{"POST /webhooks/{id}/replay", admins, (*visit).replayWebhook},
		{"POST /webhooks/{id}/delete", admins, (*visit).deleteWebhook},
	}
}

// policy lets a page use our own files and nothing else, not even its own inline code.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// New returns the console's handler.
func New(services api.Services, users auth.Users) http.Handler {
	c := &console{Services: services, users: users, languages: newLanguages(services.Tasks.Now)}
	mux := http.NewServeMux()
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	for _, r := range routes() {
		mux.Handle(r.pattern, c.handle(r))
	}
	guard := http.NewCrossOriginProtection()
	guard.SetDenyHandler(c.handle(route{allows: anyone, serve: (*visit).crossSite}))
	guarded := guard.Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
}
