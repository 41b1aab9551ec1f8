package console_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

func TestAViewerIsOfferedNothingThatTheyMayNotDo(t *testing.T) {
	h := slowSite(t).stock("", 0)
	viewer, links, pages := h.signedIn(auth.Viewer), map[string]string{}, 0
	linkPattern, idPattern := regexp.MustCompile(`<a [^>]*href="(/[^"]*)`), regexp.MustCompile(`\d+`)
	for _, page := range h.pages() {
		got := viewer.get(page[1])
		if got.Code != http.StatusOK || page[0] == "account" {
			continue
		}
		pages++
		_, main, _ := strings.Cut(got.Body.String(), "<main")
		assert.NotContains(t, main, `type="checkbox"`, page[0])
		assert.NotRegexp(t, `method="post"[^>]*>(?s:[^/]|/[^f])*<button`, main, page[0])
		for _, link := range linkPattern.FindAllStringSubmatch(got.Body.String(), -1) {
			path, _, _ := strings.Cut(link[1], "?")
			links[idPattern.ReplaceAllString(path, "1")] = page[0]
		}
	}
	require.Greater(t, pages, 25)
	for path, page := range links {
		assert.NotEqual(t, http.StatusForbidden, viewer.get(path).Code, "%s on %s", path, page)
	}
}

func TestTwoAdminsChangeAKeysLimitsAndTheLogSaysWho(t *testing.T) {
	s := slowSite(t)
	b := s.browseAs(s.user("day-shift", auth.Admin), "status of 422")
	b.open("/keys")
	b.fill("name", "agency", "role", "viewer", "rate_limit", "many", "expires_at", "2041-01-01 10:00")
	require.Equal(t, http.StatusUnprocessableEntity, b.follow(`[action="/keys"] button`))
	b.fill("rate_limit", "1,000")
	b.follow(`[action="/keys"] button`)
	b.sees("main", "Viewer", "1,000 a second", "Expires 2041-01-01 10:00")

	b.follow(`a[href="/keys/1"]`)
	s.Do("PATCH /keys/1", `{"expires_at": ""}`).Is(http.StatusOK)
	b.fill("rate_limit", "5")
	require.Equal(t, http.StatusUnprocessableEntity, b.follow("main button.primary"))
	b.follow("main button.primary")
	require.Equal(t, auth.Limits{RateLimit: 5}, apptest.All[auth.Key](s.Client, "/keys")[0].Limits)

	b.open("/audit-log?kind=key")
	b.sees("tbody tr", "agency (#1)", "Changed by day-shift", "1000 → 5")
}

func TestUsersAreInTheAuditLogAndTheirPasswordsAreNot(t *testing.T) {
	admin := oneSite(t).signedIn(auth.Admin)
	first := admin.next(admin.post("/users", url.Values{"name": {"auditor"}, "role": {"viewer"}})).find(secretPattern)
	second := admin.next(admin.post("/users/reset", url.Values{"user": {"auditor"}})).find(secretPattern)
	admin.post("/users/remove", url.Values{"user": {"auditor"}}).is(http.StatusSeeOther)
	log := admin.get("/audit-log?kind=user").says("auditor User Deleted", "auditor User New secret or password", "auditor User Created").text()
	require.NotRegexp(t, first+`|`+second+`|\$2a\$`, log)
}

func TestSecretsAreRotatedAndAWebhookIsSwitchedOffAndOn(t *testing.T) {
	s := oneSite(t)
	admin := s.signedIn(auth.Admin)
	hook := apptest.Read[webhook.Webhook](s.Do("POST /webhooks", webhook.Fields{URL: new(s.receiver())}))
	executor := apptest.Read[remote.Executor](s.Do("PUT /executors/mail", remote.Settings{}))
	for path, old := range map[string]string{"/webhooks/1/rotate": hook.Secret, "/executor/rotate?name=mail": executor.Secret} {
		fresh := admin.next(admin.post(path, nil)).find(secretPattern)
		require.Contains(t, fresh, "whsec_")
		require.NotEqual(t, old, html.UnescapeString(fresh))
	}
	admin.next(admin.post("/webhooks/1/switch", url.Values{"disabled": {"true"}})).says("It is disabled", "Enable")
	admin.get("/webhooks").says("Disabled")
	admin.post("/webhooks/1/switch", url.Values{"disabled": {"false"}}).is(http.StatusSeeOther)
	require.False(t, apptest.Read[webhook.Webhook](s.Do("GET /webhooks/1")).Disabled)
}
