package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// eachRoute asks for every route, with 1 for an id, and an empty form.
func eachRoute(v visitor, check func(pattern string, got reply)) {
	for _, pattern := range routes(v.t) {
		if method, path, _ := strings.Cut(pattern, " "); path != "/sign-out" {
			check(pattern, v.send(method, strings.NewReplacer("{$}", "", "{id}", "1", "{action}", "pause", "{tag}", "en").Replace(path), nil))
		}
	}
}

func TestEachRoleReachesOnlyItsOwnRoutes(t *testing.T) {
	var (
		public   = regexp.MustCompile(` /sign-in|GET /language`)
		forAdmin = regexp.MustCompile(` /(keys|users|webhooks|erase-buyer|audit-log|executor/|order/amounts)`)
		forOps   = regexp.MustCompile(` /(health|task|schedule|run|executors|deadline-hold|refunds/|order/return|orders/cancel)|POST /(teams|refunds)| /review| /platform-sales/(new|{id}/)`)
		acting   = regexp.MustCompile(`POST /(campaigns|platform-sales|teams|refunds|review|task|schedule|run|deadline-hold)|/(new|edit|stop-goods|add-stock|cancel|return|reverse|repeat|shift|import|{action})`)
	)
	s := slowSite(t)
	eachRoute(s.stranger(), func(pattern string, got reply) {
		assert.Equal(t, !public.MatchString(pattern), strings.HasPrefix(got.Header().Get("Location"), "/sign-in?next="), pattern)
		assert.Contains(t, got.Header().Get("Content-Security-Policy"), "default-src 'none'", pattern)
	})
	for role, merchant := range map[auth.Role]string{auth.Admin: "", auth.Ops: "", auth.Viewer: "", auth.Merchant: "m-1"} {
		eachRoute(s.signedIn(role, merchant), func(pattern string, got reply) {
			barred := role != auth.Admin && forAdmin.MatchString(pattern) || role == auth.Merchant && forOps.MatchString(pattern) ||
				role == auth.Viewer && acting.MatchString(pattern)
			assert.Equal(t, barred, got.Code == http.StatusForbidden, "%s: %s", role, pattern)
			assert.Less(t, got.Code, http.StatusInternalServerError, "%s: %s", role, pattern)
		})
	}
}

func TestEveryFormIsRefusedFromAnotherOrigin(t *testing.T) {
	admin := slowSite(t).signedIn(auth.Admin)
	for name, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "https://elsewhere.example"} {
		eachRoute(admin.with(name, value), func(pattern string, got reply) {
			assert.Equal(t, strings.HasPrefix(pattern, "POST"), got.Code == http.StatusForbidden, pattern)
		})
	}
}

func TestOnlyTheStaticFolderIsServedAsFiles(t *testing.T) {
	v := oneSite(t).stranger()
	require.Contains(t, v.get("/static/base.css").is(http.StatusOK).Header().Get("Content-Type"), "text/css")
	for _, path := range []string{"/static/", "/static/.", "/static/..", "/static/..%2Fpage%2Ftemplates%2Ffailure.html", "/static/none.css"} {
		assert.Contains(t, []int{http.StatusBadRequest, http.StatusNotFound}, v.get(path).Code, path)
	}
}

func TestAPageAnswersHEADAndAnUnknownAddressGetsThePageThatSaysSo(t *testing.T) {
	v := oneSite(t).signedIn(auth.Viewer)
	v.console = v.Handler // The API answers some unknown addresses too, so this needs all the routes.
	v.send(http.MethodHead, "/", nil).is(http.StatusOK)
	v.send(http.MethodHead, "/calendar", nil).is(http.StatusOK)
	for _, got := range []reply{v.get("/nowhere"), v.get("/calendar/"), v.post("/calendar", nil), v.send(http.MethodDelete, "/", nil)} {
		got.is(http.StatusNotFound).says("There is no such page").find(`(id="menu-campaigns")`)
		assert.Contains(t, got.Header().Get("Content-Security-Policy"), "default-src 'none'")
	}
}

func TestAMerchantReachesNothingOfAnothers(t *testing.T) {
	testenv.Slow(t)
	eachSite(t, func(t *testing.T, s site) {
		f := apptest.Campaign(apptest.T(0), apptest.T(day))
		f.Name = new("Secret plan")
		theirs := s.Create(f)
		s.At(0)
		order := s.Buy(theirs, 0)
		s.Cancel(order).Is(http.StatusOK)
		theirs, before := s.Promotion(1), s.Events("")
		f.MerchantID, f.Name = new("m-2"), new("Own plan")
		s.Create(f)
		s.At(0)
		v := s.signedIn(auth.Merchant, "m-2")

		eachRoute(v, func(pattern string, got reply) {
			if strings.Contains(pattern, "/campaigns/{id}") || pattern == "GET /teams/{id}" {
				got.is(http.StatusNotFound)
			}
			assert.NotContains(t, got.Body.String(), "Secret plan", pattern)
		})
		for _, action := range []string{"start", "resume", "terminate", "delete"} {
			v.post("/campaigns/1/"+action, nil).is(http.StatusNotFound)
		}
		v.get("/campaigns/new?like=1").is(http.StatusNotFound)
		v.get("/order?id=1").is(http.StatusNotFound)
		v.get("/order?no=" + order.OrderNo).is(http.StatusNotFound)
		v.get("/orders?merchant_id=m-1").says("No orders here")
		for _, text := range []string{"%231", "secret", order.OrderNo, order.BuyerID, s.Order(order).PaymentID} {
			v.get("/search?find=" + text).says("Nothing was found")
		}
		for _, list := range []string{"/campaigns?", "/campaigns?state=selling&", "/calendar?", "/export?"} {
			v.get(list + "sku=" + theirs.Goods[0].SKU).says("Own plan")
			for _, query := range []string{"merchant_id=m-1", "q=plan", "sku=" + theirs.Goods[0].SKU} {
				assert.NotContains(t, v.get(list+query).is(http.StatusOK).text(), "Secret plan", list+query)
			}
		}
		v.get(s.IDs("/campaigns/{2}/orders?order_no=") + order.OrderNo).says("No orders here")
		v.get(s.IDs("/campaigns/{2}/orders?buyer_id=") + order.BuyerID).says("No orders here")

		for _, form := range []url.Values{{"id": {"1"}}, {"id": {s.IDs("{2}"), "1"}, "by": {"5"}}, {"id": {"1"}, "by": {"5"}, "confirm": {"300,300 1:2"}}} {
			assert.NotContains(t, v.post("/campaigns/shift", form).says("are left out: #1").text(), "Secret plan")
		}
		require.Equal(t, "Must be your own", v.post("/campaigns/new", campaignForm(v, "merchant_id", "m-1")).find(`Merchant</a>: (.*?)</li>`))
		confirm := url.Values{"confirm": {""}, "time_zone": {"UTC"}, "merchant_id": {"m-1"}}
		v.upload("id,version,name\n1,2,Mine now\n", confirm).says("There is no campaign 1")
		v.upload("name,sku,price,team_size,ends_at\nPlanted,X,1,2,2041-01-01 10:00\n", confirm).says("Must be your own")

		require.Equal(t, theirs, s.Promotion(1))
		require.Equal(t, before, s.Events("promotion_id=1"))
		require.Len(t, s.Events(""), len(before)+2, "its own campaign was created, and opened")
	})
}

func TestGuessingAPasswordIsCutOffForAWhile(t *testing.T) {
	s := oneSite(t)
	name := s.user("night-shift", auth.Ops)
	try := func(password string) reply {
		return s.stranger().post("/sign-in", url.Values{"user": {name}, "password": {password}})
	}
	for i := range 10 {
		try(fmt.Sprint("guess ", i)).says("The name or the password is wrong")
	}
	try(password).is(http.StatusTooManyRequests).says("try again in 5 min")
	s.Jump(5 * time.Minute)
	s.signIn(name, password).get("/").is(http.StatusOK)
}

func TestANewPasswordEndsALockout(t *testing.T) {
	s := oneSite(t)
	name, admin := s.user("night-shift", auth.Ops), s.signedIn(auth.Admin)
	for range 10 {
		s.stranger().post("/sign-in", url.Values{"user": {name}, "password": {"a guess"}})
	}
	s.stranger().post("/sign-in", url.Values{"user": {name}, "password": {password}}).is(http.StatusTooManyRequests)
	s.signIn(name, admin.next(admin.post("/users/reset", url.Values{"user": {name}})).find(secretPattern))
}

func TestSigningInLeadsOnlyToOurOwnPages(t *testing.T) {
	s := oneSite(t)
	name := s.user("night-shift", auth.Ops)
	for next, want := range map[string]string{
		"/tasks?view=dead": "/tasks?view=dead", "https://elsewhere.example": "/", "//elsewhere.example": "/", `/\elsewhere.example`: "/", "/\t/elsewhere.example": "/",
	} {
		got := s.stranger().with("Origin", "https://example.com").post("/sign-in", url.Values{"user": {name}, "password": {password}, "next": {next}})
		assert.Equal(t, want, got.Header().Get("Location"))
		assert.Contains(t, got.Header().Get("Set-Cookie"), "HttpOnly; Secure; SameSite=Lax")
	}
}

func TestANewPasswordNeedsTheOldOneAndEndsEverySignIn(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Ops)
	change := func(old, next, again string) reply {
		return v.post("/account", url.Values{"current_password": {old}, "password": {next}, "password_again": {again}})
	}
	require.Equal(t, "Is wrong", change("a guess", "another password", "another password").errorAt("current_password"))
	require.Equal(t, "Is not the same", change(password, "another password", "another passwort").errorAt("password_again"))
	require.Contains(t, change(password, "short", "short").errorAt("password"), "at least 10")
	v.get("/").is(http.StatusOK)
	change(password, "another password", "another password").is(http.StatusSeeOther)
	v.get("/").is(http.StatusSeeOther)

	v = s.signIn("ops", "another password")
	v.post("/sign-out", nil)
	v.get("/").is(http.StatusSeeOther)
}

func TestNonsenseInAnyQueryBreaksNoPage(t *testing.T) {
	testenv.Slow(t)
	eachSite(t, func(t *testing.T, s site) {
		h, admin := s.stock("", 0), s.signedIn(auth.Admin)
		paths := map[string]bool{"/export": true}
		for _, page := range h.pages() {
			path, _, _ := strings.Cut(page[1], "?")
			paths[path] = true
		}
		for path := range paths {
			for _, value := range []string{"-1", "9223372036854775807", "\xff\x00%s"} {
				query := url.Values{}
				for name := range strings.FieldsSeq("after limit status q sku merchant_id from to span executor key order_no buyer_id done format find no team_id cron") {
					query.Set(name, value)
				}
				assert.Less(t, admin.get(path+"?"+query.Encode()).Code, http.StatusInternalServerError, "%s with %q", path, value)
			}
		}
	})
}
