package console

import (
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/limits"
)

// handler serves a page. An error that is no refusal is logged, and not shown.
type handler func(*request) error

// audience is who may use a route.
type audience func(auth.User) bool

func anyone(auth.User) bool      { return true }
func readers(u auth.User) bool   { return u.Has(auth.Ops, auth.Viewer, auth.Merchant) }
func watchers(u auth.User) bool  { return u.Has(auth.Ops, auth.Viewer) }
func managers(u auth.User) bool  { return u.Has(auth.Ops, auth.Merchant) }
func operators(u auth.User) bool { return u.Has(auth.Ops) }
func admins(u auth.User) bool    { return u.Has() }

type route struct {
	pattern string
	allows  audience
	work    limits.Work
	serve   handler
}

func routes(s web.Services) []route {
	var (
		signIn    = signInPages{s.Users}
		campaigns = campaignPages{s.DB, s.Engine, s.Promotions, s.Orders}
		reviews   = reviewPages{s.DB, s.Promotions}
		platform  = platformPages{s.DB, s.Promotions}
		sheets    = sheetPages{s.Sheets}
		tasks     = taskPages{s.DB, s.Engine, s.Tasks, s.Schedules, s.Executors}
		health    = healthPages{s.DB, s.Engine, s.Orders}
		schedules = schedulePages{s.DB, s.Schedules, s.Executors}
		executors = executorPages{s.Executors, s.Settings.XXLAccessToken != ""}
		search    = searchPages{s.Search}
		access    = accessPages{s.DB, s.Keys, s.Users}
		webhooks  = webhookPages{s.Webhooks}
		hold      = holdPages{s.Holds}
	)
	return []route{
		{"/", anyone, limits.Other, (*request).noSuchPage},
		{"GET /sign-in", anyone, limits.Other, signIn.signInPage},
		{"POST /sign-in", anyone, limits.Other, signIn.signIn},
		{"POST /sign-out", anyone, limits.Other, signIn.signOut},
		{"GET /language/{tag}", anyone, limits.Other, signIn.chooseLanguage},
		{"POST /language/{tag}", readers, limits.Other, signIn.chooseLanguage},
		{"POST /back", readers, limits.Other, (*request).comeBack},
		{"GET /account", readers, limits.Other, signIn.accountPage},
		{"POST /account", readers, limits.Other, signIn.changePassword},

		{"GET /{$}", readers, limits.Other, campaigns.campaignsPage},
		{"GET /search", readers, limits.Other, search.searchPage},
		{"GET /calendar", readers, limits.Other, campaigns.calendarPage},
		{"GET /campaigns/new", managers, limits.Other, campaigns.newPage},
		{"POST /campaigns/new", managers, limits.Edit, campaigns.create},
		{"GET /campaigns/shift", managers, limits.Other, campaigns.shift},
		{"POST /campaigns/shift", managers, limits.Edit, campaigns.shift},
		{"GET /campaigns/{id}", readers, limits.Other, campaigns.campaignPage},
		{"GET /campaigns/{id}/edit", managers, limits.Other, campaigns.editPage},
		{"POST /campaigns/{id}/edit", managers, limits.Edit, campaigns.edit},
		{"GET /campaigns/{id}/repeat", managers, limits.Other, campaigns.repeat},
		{"POST /campaigns/{id}/repeat", managers, limits.Edit, campaigns.repeat},
		{"GET /campaigns/{id}/{action}", managers, limits.Other, campaigns.actionPage},
		{"POST /campaigns/{id}/{action}", managers, limits.Edit, campaigns.act},
		{"GET /campaigns/{id}/teams", readers, limits.Other, campaigns.teamsPage},
		{"GET /campaigns/{id}/orders", readers, limits.Other, campaigns.ordersPage},
		{"GET /campaigns/{id}/payments", readers, limits.Other, campaigns.paymentsPage},
		{"GET /campaigns/{id}/refunds", readers, limits.Other, campaigns.refundsPage},
		{"GET /campaigns/{id}/exports/{list}", readers, limits.Sheet, campaigns.exportSales},
		{"GET /teams/{id}", readers, limits.Other, campaigns.teamPage},
		{"GET /orders", readers, limits.Other, campaigns.ordersPage},
		{"GET /order", readers, limits.Other, campaigns.orderPage},
		{"GET /payments", readers, limits.Other, campaigns.paymentsPage},
		{"GET /refunds", readers, limits.Other, campaigns.refundsPage},
		{"GET /ledger", readers, limits.Other, campaigns.ledgerPage},
		{"GET /exports/{list}", readers, limits.Sheet, campaigns.exportSales},
		{"GET /platform-sales", readers, limits.Other, platform.salesPage},
		{"GET /platform-sales/{id}", readers, limits.Other, platform.salePage},
		{"GET /import", managers, limits.Other, sheets.importPage},
		{"POST /import", managers, limits.Sheet, sheets.importSheet},
		{"GET /import/template", managers, limits.Other, sheets.downloadTemplate},
		{"GET /export", readers, limits.Sheet, sheets.export},

		{"GET /review", watchers, limits.Other, reviews.queuePage},
		{"POST /review", operators, limits.Edit, reviews.decide},
		{"GET /platform-sales/new", operators, limits.Other, platform.newPage},
		{"POST /platform-sales/new", operators, limits.Edit, platform.create},
		{"GET /platform-sales/{id}/edit", operators, limits.Other, platform.editPage},
		{"POST /platform-sales/{id}/edit", operators, limits.Edit, platform.edit},
		{"GET /platform-sales/{id}/repeat", operators, limits.Other, platform.repeat},
		{"POST /platform-sales/{id}/repeat", operators, limits.Edit, platform.repeat},
		{"GET /platform-sales/{id}/{action}", operators, limits.Other, platform.actionPage},
		{"POST /platform-sales/{id}/{action}", operators, limits.Edit, platform.act},
		{"POST /teams/{id}", operators, limits.Other, campaigns.decideTeam},
		{"POST /refunds", operators, limits.Other, campaigns.retryRefund},
		{"GET /refunds/{id}/reverse", operators, limits.Other, campaigns.reversalPage},
		{"POST /refunds/{id}/reverse", operators, limits.Other, campaigns.reverse},
		{"GET /deadline-hold", watchers, limits.Other, hold.holdPage},
		{"POST /deadline-hold", operators, limits.Other, hold.set},
		{"POST /deadline-hold/end", operators, limits.Other, hold.end},
		{"GET /health", watchers, limits.Other, health.healthPage},
		{"GET /tasks", watchers, limits.Other, tasks.tasksPage},
		{"POST /tasks", operators, limits.Other, tasks.actOnTask},
		{"GET /task/edit", operators, limits.Other, tasks.editPage},
		{"POST /task/edit", operators, limits.Other, tasks.edit},
		{"POST /task/cancel", operators, limits.Other, tasks.cancel},
		{"GET /schedules", watchers, limits.Other, schedules.schedulesPage},
		{"GET /schedule", watchers, limits.Other, schedules.schedulePage},
		{"POST /schedule", operators, limits.Other, schedules.actOnSchedule},
		{"GET /schedule/edit", operators, limits.Other, schedules.editPage},
		{"POST /schedule/edit", operators, limits.Other, schedules.edit},
		{"GET /run", watchers, limits.Other, schedules.runPage},
		{"POST /run/kill", operators, limits.Other, schedules.kill},
		{"GET /run/log", watchers, limits.Other, schedules.logPage},
		{"GET /executors", watchers, limits.Other, executors.executorsPage},

		{"GET /order/amounts", admins, limits.Other, campaigns.amountsPage},
		{"POST /order/amounts", admins, limits.Other, campaigns.setAmounts},
		{"GET /order/return", admins, limits.Other, campaigns.returnPage},
		{"POST /order/return", admins, limits.Other, campaigns.makeReturn},
		{"GET /executor/edit", admins, limits.Other, executors.editPage},
		{"POST /executor/edit", admins, limits.Other, executors.edit},
		{"POST /executor/delete", admins, limits.Other, executors.delete},
		{"POST /executor/rotate", admins, limits.Other, executors.rotate},
		{"GET /audit-log", admins, limits.Other, access.auditLogPage},
		{"GET /keys", admins, limits.Other, access.keysPage},
		{"POST /keys", admins, limits.Other, access.createKey},
		{"GET /keys/{id}", admins, limits.Other, access.keyPage},
		{"POST /keys/{id}", admins, limits.Other, access.limitKey},
		{"POST /keys/{id}/revoke", admins, limits.Other, access.revokeKey},
		{"GET /users", admins, limits.Other, access.usersPage},
		{"POST /users", admins, limits.Other, access.createUser},
		{"POST /users/reset", admins, limits.Other, access.resetUser},
		{"POST /users/remove", admins, limits.Other, access.removeUser},
		{"GET /webhooks", admins, limits.Other, webhooks.webhooksPage},
		{"POST /webhooks", admins, limits.Other, webhooks.createWebhook},
		{"GET /webhooks/{id}", admins, limits.Other, webhooks.webhookPage},
		{"POST /webhooks/{id}", admins, limits.Other, webhooks.editWebhook},
		{"POST /webhooks/{id}/replay", admins, limits.Other, webhooks.replayWebhook},
		{"POST /webhooks/{id}/rotate", admins, limits.Other, webhooks.rotate},
		{"POST /webhooks/{id}/switch", admins, limits.Other, webhooks.switchWebhook},
		{"POST /webhooks/{id}/test", admins, limits.Other, webhooks.test},
		{"POST /webhooks/{id}/resend", admins, limits.Other, webhooks.resend},
		{"POST /webhooks/{id}/delete", admins, limits.Other, webhooks.deleteWebhook},
	}
}
