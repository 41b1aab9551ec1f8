package console_test

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// twice sends a form to two nodes at once and then again, and returns the one page that all lead to.
func (v visitor) twice(peer http.Handler, action string, form url.Values) reply {
	v.t.Helper()
	var replies [2]reply
	var both sync.WaitGroup
	for i, node := range []http.Handler{v.console, peer} {
		at := v
		at.console = node
		both.Go(func() { replies[i] = at.post(action, form) })
	}
	both.Wait()
	next := v.post(action, form).is(http.StatusSeeOther).Header().Get("Location")
	for _, r := range replies {
		require.Equal(v.t, next, r.is(http.StatusSeeOther).Header().Get("Location"))
	}
	return v.get(next)
}

func TestAFormThatIsSentTwiceActsOnceAndReportsSuccess(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		v, peer := s.signedIn(auth.Admin), siteOn(t, s.Peer()).console
		twice := func(page, action string, typed ...string) reply {
			t.Helper()
			return v.twice(peer, action, v.get(page).form(typed...))
		}
		v.twice(peer, "/campaigns/new", campaignForm(v, "merchant_id", "m-1", "new_merchant", "m-1", "starts_at", "2041-01-01")).says("has been created")
		twice("/campaigns/1/edit", "/campaigns/1/edit", "title", "Fresh").says("Saved.")
		preview := v.post("/campaigns/shift", url.Values{"id": {"1"}, "by": {"5"}})
		v.twice(peer, "/campaigns/shift", preview.form("confirm", preview.find(`name="confirm" value="(.*?)"`))).says("1 campaign have been moved")
		for _, action := range [][2]string{{"start", "has started"}, {"pause", "Paused."}, {"resume", "Resumed."}, {"terminate", "has been terminated"}, {"delete", "Deleted."}} {
			twice("/campaigns/1/"+action[0], "/campaigns/1/"+action[0]).says(action[1])
		}
		require.Len(t, s.Events(""), 8)

		key := twice("/keys", "/keys", "name", "erp", "role", "shop").find(secretPattern)
		s.WithKey(key).Do("GET /promotions").Is(http.StatusOK)
		require.Len(t, apptest.All[auth.Key](s.Client, "/keys"), 1)
		twice("/webhooks", "/webhooks", "url", s.receiver())
		require.Len(t, apptest.All[webhook.Webhook](s.Client, "/webhooks"), 1)
		s.signIn("night-shift", twice("/users", "/users/reset", "user", s.user("night-shift", auth.Ops)).find(secretPattern))
		twice("/account", "/account", "current_password", password, "password", "another password", "password_again", "another password").says("has changed")
	})
}

func TestASecondClickJustAfterAPasswordHasChangedGetsTheFirstOnesAnswer(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Admin)
	form := v.get("/account").form("current_password", password, "password", "another password", "password_again", "another password")
	var (
		changed bool
		click   sync.Once
		second  reply
		clicked = make(chan struct{})
	)
	require.NoError(t, s.DB.Callback().Update().Register("notice the change", func(*gorm.DB) { changed = true }))
	require.NoError(t, s.DB.Callback().Create().Before("*").Register("click before the outcome is stored", func(db *gorm.DB) {
		if !changed || db.Statement.Table != "idempotent_replies" {
			return
		}
		click.Do(func() {
			go func() {
				defer close(clicked)
				second = v.post("/account", form)
			}()
			select {
			case <-clicked:
			case <-time.After(200 * time.Millisecond): // The second click is waiting for this one.
			}
		})
	}))
	first := v.post("/account", form).is(http.StatusSeeOther)
	testenv.Receive(t, clicked)
	assert.Equal(t, first.Header().Get("Location"), second.is(http.StatusSeeOther).Header().Get("Location"))
}

func TestAnImportThatIsSentTwiceActsOnce(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Merchant, "m-1")
	const file = "name,sku,price,team_size,ends_at\nTea,TEA,9.90,2,2041-01-01 10:00\n"
	form := v.get("/import").form("confirm", "")
	v.upload(file, form).says("has been imported")
	v.next(v.upload(file, form)).says("has been imported: 1 new, 0 changed")
	v.next(v.upload(file+",CUP,1", form)).says("has already been sent")
	v.upload(file, v.get("/import").form("confirm", "")).says("is in campaign 1")
}

func TestASecretIsKeptSealedForAWhileAndForOneSignIn(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Admin)
	next := v.submit("/keys", "/keys", "name", "erp", "role", "shop").Header().Get("Location")
	key := v.get(next).find(secretPattern)
	var kept [][]byte
	require.NoError(t, s.DB.Table("idempotent_replies").Pluck("reply", &kept).Error)
	require.NotEmpty(t, kept)
	assert.NotContains(t, string(slices.Concat(kept...)), key)
	assert.NotContains(t, s.signIn("admin", password).get(next).text(), key)
	s.Jump(10 * time.Minute)
	assert.NotContains(t, v.get(next).text(), key)
}

func TestAFormThatBrokeOffIsNotRunAgainBlindly(t *testing.T) {
	s := oneSite(t)
	v, tries := s.signedIn(auth.Admin), 0
	require.NoError(t, s.DB.Callback().Create().Register("break", func(db *gorm.DB) {
		if db.Statement.Table == "api_keys" {
			tries++
			_ = db.AddError(errors.New("the connection broke"))
		}
	}))
	form := v.get("/keys").form("name", "erp", "role", "shop")
	v.post("/keys", form).is(http.StatusInternalServerError)
	assert.Equal(t, "erp", v.next(v.post("/keys", form)).says("may or may not have been done").form().Get("name"))

	// So too if the node dies before it can keep an outcome.
	require.NoError(t, s.DB.Exec("UPDATE idempotent_replies SET reply = ''").Error)
	s.Jump(2 * time.Minute)
	v.next(v.post("/keys", form)).says("may or may not have been done")
	assert.Equal(t, 1, tries)
}

func TestWhatWasTypedComesBackAfterASignIn(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Merchant, "m-1")
	form := campaignForm(v, "description", "An hour's work")
	v.post("/sign-out", nil)
	asked := v.post("/campaigns/new", form).says("with what you had typed")
	asked = v.post("/sign-in", asked.form("user", "merchantm-1", "password", "a slip"))
	reply := v.post("/sign-in", asked.form("password", password))
	cookie, _, _ := strings.Cut(reply.Header().Get("Set-Cookie"), ";")
	v = v.with("Cookie", cookie)
	v.next(v.post("/campaigns/new", v.next(reply).says("has not been saved yet").form())).says("has been created", "An hour's work")
}
