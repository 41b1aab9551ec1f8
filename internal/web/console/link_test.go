package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/restore"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

var mei = auth.Guest{MerchantID: "m-1", Name: "Mei"}

// linkFor makes a sign-in link, and returns its path and query.
func linkFor(by apptest.Client, guest auth.Guest) string {
	return strings.TrimPrefix(apptest.Read[struct{ URL string }](by.Do("POST /sign-in-links", guest)).URL, apptest.PublicURL)
}

// comeIn uses a link, and returns the visitor with the cookies that it gives.
func (v visitor) comeIn(link string) visitor {
	v.t.Helper()
	var cookies []string
	for _, line := range v.post(link, nil).is(http.StatusSeeOther).Header().Values("Set-Cookie") {
		cookie, _, _ := strings.Cut(line, ";")
		cookies = append(cookies, cookie)
	}
	return v.with("Cookie", strings.Join(cookies, "; "))
}

func (v visitor) isIn() bool { return v.get("/account").Code == http.StatusOK }

// logged returns the audit log's entries of a kind, each as its actor, its name, and the new values of some fields.
func (s site) logged(kind auditlog.Kind, fields ...string) (lines []string) {
	for _, e := range apptest.All[auditlog.Entry](s.Client, "/audit-log?kind="+string(kind)) {
		line := []string{e.Actor, e.Name}
		for _, field := range fields {
			line = append(line, strings.Trim(string(e.Changes[field].New), `"`))
		}
		lines = append(lines, strings.Join(line, ", "))
	}
	return lines
}

func TestALinkWorksOnceForAMinuteAndAPreviewDoesNotUseIt(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		v, link, late := s.stranger(), linkFor(s.Client, mei), linkFor(s.Client, mei)
		s.Jump(time.Minute - time.Millisecond)
		v.send(http.MethodHead, link, nil).is(http.StatusOK)
		preview := v.get(link).is(http.StatusOK).says("Mei Merchant · m-1")
		assert.Empty(t, preview.Header().Values("Set-Cookie"))
		v.with("Sec-Fetch-Site", "cross-site").post(link, nil).is(http.StatusForbidden)
		in := v.comeIn(link)
		require.True(t, in.isIn())

		refuse := func(link string) {
			for _, got := range []reply{v.get(link), v.post(link, nil)} {
				got.is(http.StatusGone).says("Come in again from the mall's site")
				assert.Empty(t, got.Header().Values("Set-Cookie"))
			}
		}
		refuse(link)
		refuse(late[:len(late)-1] + "0")
		refuse(auth.LinkPath)
		s.Jump(time.Minute)
		refuse(late)
		_, token, _ := strings.Cut(link, "=")
		for _, cookie := range []string{token, "link_" + token, "link_"} {
			assert.False(t, v.with("Cookie", "pintuan_sign_in="+cookie).isIn())
		}

		first, second := s.IDs("merchant:m-1/Mei (#{1})"), s.IDs("merchant:m-1/Mei (#{2})")
		assert.Equal(t, []string{"admin, " + first + ", m-1", "admin, " + second + ", m-1"}, s.logged(auditlog.SignInLink, "merchant_id"))
		assert.Equal(t, []string{"merchant:m-1/Mei, " + first + ", link, 192.0.2.1"}, s.logged(auditlog.SignIn, "method", "address"))
		assert.Equal(t, []string{
			"(unknown), " + first + ", link_used", "(unknown), (unknown), link_unknown", "(unknown), (unknown), link_unknown", "(unknown), " + second + ", link_expired",
		}, s.logged(auditlog.FailedSignIn, "reason"))

		var stored []map[string]any
		require.NoError(t, s.DB.Table("sign_in_links").Find(&stored).Error)
		kept := fmt.Sprintf("%s", stored) + s.Do("GET /audit-log").Body.String() + s.Do("GET //metrics").Body.String()
		assert.Contains(t, kept, auth.Hash(token))
		assert.NotRegexp(t, token+"|link_[A-Z2-7]{26}", kept)
		var replies int64
		require.NoError(t, s.DB.Table("idempotent_replies").Count(&replies).Error)
		assert.Zero(t, replies)
	})
}

func TestOfTwoNodesThatRedeemOneLinkOneLetsSomebodyIn(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		peer := siteOn(t, s.Peer())
		for round := range 10 {
			link := linkFor(s.Client, mei)
			var first, second reply
			s.Race(round, func() { first = s.stranger().post(link, nil) }, func() { second = peer.stranger().post(link, nil) })
			require.ElementsMatch(t, []int{http.StatusSeeOther, http.StatusGone}, []int{first.Code, second.Code})
		}
		assert.Len(t, s.logged(auditlog.SignIn), 10)
	})
}

func TestALinkGivesOnlyItsMerchantsRoleWhateverTheName(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		theirs := s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
		admin := s.signedIn(auth.Admin)
		longest := auth.Guest{MerchantID: strings.Repeat("🍵", 128), Name: strings.Repeat("🫖", 60)}
		for _, guest := range []auth.Guest{{MerchantID: "m-2", Name: "admin"}, longest} {
			v := s.stranger().comeIn(linkFor(s.Client, guest))
			v.get("/users").is(http.StatusForbidden)
			v.get("/review").is(http.StatusForbidden)
			v.get(fmt.Sprint("/campaigns/", theirs.ID)).is(http.StatusNotFound)
			assert.NotContains(t, v.get("/account").says("you have no password here").Body.String(), `type="password"`)
			v.post("/account", url.Values{"current_password": {password}, "password": {"another password"}, "password_again": {"another password"}}).is(http.StatusForbidden)

			form := campaignForm(v)
			v.next(v.post("/campaigns/new", form)).says("has been created")
			v.post("/campaigns/new", form).is(http.StatusSeeOther)
			s.At(0)
			created := apptest.All[events.Event](s.As(auth.Merchant, guest.MerchantID), "/events?type=promotion.created")
			require.Len(t, created, 1)
			assert.Equal(t, "merchant:"+guest.MerchantID+"/"+guest.Name, created[0].Actor)
		}
		assert.True(t, admin.isIn())
	})
}

func TestEveryPageServesALinkAsItsMerchantAndTellsOfNoOtherAndNoIdentity(t *testing.T) {
	s := slowSite(t)
	f := apptest.Enrolment(s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(day))).PlatformSale)
	f.Name, f.Goods[0].Price, f.Goods[0].Quota = new("Secret plan"), 731, 1
	p := s.Create(f)
	s.At(0)
	c := apptest.Checkout(p, 0)
	c.Identities = orders.Identities{"Tea-Lane"}
	order := s.Pay(s.Place(c)).Order
	s.Do("POST /orders", apptest.Checkout(p, 0)).Refused(http.StatusConflict, "sold_out")
	require.NoError(t, s.Live.StoreRefusals(t.Context()))
	s.Return(order, orders.Return{RefundNo: "R-1", Amount: 1}).Is(http.StatusCreated)

	user, owner := s.signedIn(auth.Merchant, "m-1"), s.stranger().comeIn(linkFor(s.Client, mei))
	other := s.stranger().comeIn(linkFor(s.Client, auth.Guest{MerchantID: "m-2", Name: "Mei"}))
	theirs := "Secret plan|" + order.SKU + "|" + order.BuyerID + "|" + order.OrderNo + `|\b7\.31\b`
	var told []string
	for _, pattern := range routes(t) {
		path, isPage := strings.CutPrefix(strings.NewReplacer("{$}", "", "{id}", "1", "{action}", "pause", "{tag}", "en").Replace(pattern), "GET ")
		if !isPage {
			continue
		}
		for _, address := range []string{path, path + "?id=1&merchant_id=m-1&currency=CNY&platform_sale_id=1&from=2040-11-11"} {
			own := owner.get(address)
			assert.Equal(t, user.get(address).Code, own.Code, address)
			assert.NotContains(t, own.Body.String(), "Tea-Lane", address)
			assert.NotRegexp(t, theirs, other.get(address).Body.String(), address)
			if regexp.MustCompile(theirs).Match(own.Body.Bytes()) {
				told = append(told, path)
			}
		}
	}
	assert.Subset(t, told, []string{"/", "/wall", "/sold-out", "/refusals", "/platform-sales/1", "/order", "/statements/entries"})
}

func TestASignInByLinkEndsAfterTwelveHoursOrWithItsKey(t *testing.T) {
	testenv.Slow(t)
	eachSite(t, func(t *testing.T, s site) {
		peer, now := siteOn(t, s.Peer()), time.Duration(0)
		pass := func(d time.Duration) { now += d; s.Jump(now) }
		for name, end := range map[string]func(key string, v visitor){
			"time": func(_ string, v visitor) {
				pass(12*time.Hour - time.Millisecond)
				require.True(t, v.isIn())
				pass(time.Millisecond)
			},
			"revocation": func(key string, _ visitor) { s.Do("DELETE " + key).Is(http.StatusNoContent) },
			"expiry, even if that is undone": func(key string, v visitor) {
				s.Do("PATCH "+key, fmt.Sprintf(`{"expires_at": %q}`, apptest.T(now+time.Second))).Is(http.StatusOK)
				require.True(t, v.isIn())
				pass(time.Second)
				require.False(t, v.isIn())
				s.Do("PATCH "+key, `{"expires_at": ""}`).Is(http.StatusOK)
			},
			"loss of the right, even if that is undone": func(key string, v visitor) {
				s.Do("PATCH "+key, `{"sign_in_links": false}`).Is(http.StatusOK)
				require.False(t, v.isIn())
				s.Sound()
				s.Do("PATCH "+key, `{"sign_in_links": true}`).Is(http.StatusOK)
			},
			"a restore": func(string, visitor) {
				require.NoError(t, restore.Recover(t.Context(), s.DB, s.Holds, "operator", s.Clock.Now()))
			},
		} {
			key := apptest.Read[auth.Key](s.Do("POST /keys", `{"name": "mall", "role": "shop", "sign_in_links": true}`))
			v, unused := peer.stranger().comeIn(linkFor(s.WithKey(key.Secret), mei)), linkFor(s.WithKey(key.Secret), mei)
			require.True(t, v.isIn(), name)
			end(fmt.Sprint("/keys/", key.ID), v)
			assert.NotContains(t, v.next(v.get("/orders")).says("Come in again from the mall's site").Body.String(), `type="password"`, name)
			v.post(unused, nil).is(http.StatusGone)
		}

		v := s.stranger().comeIn(linkFor(s.Client, mei))
		v.site = siteOn(t, s.Peer("admin-key", "another-admin-key-for-tests-only"))
		assert.False(t, v.isIn(), "the admin key of the settings has changed")
	})
}

func TestALinkThatIsMadeWhileItsKeyLosesTheRightIsNotKept(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s := newSite(t, testenv.MySQL(t))
	for round := range 10 {
		key := apptest.Read[auth.Key](s.Do("POST /keys", `{"name": "mall", "role": "shop", "sign_in_links": true}`))
		s.Race(round, func() { s.WithKey(key.Secret).Do("POST /sign-in-links", mei) }, func() { s.Do(fmt.Sprint("PATCH /keys/", key.ID), `{"sign_in_links": false}`) })
	}
	s.Sound()

	linkFor(s.As(auth.Admin), mei)
	require.NoError(t, s.DB.Exec("UPDATE api_keys SET role = 'shop'").Error)
	breaches, err := invariants.Check(t.Context(), s.DB, s.Clock.Now())
	require.NoError(t, err)
	assert.Regexp(t, `^\[sign-in link \d+ is kept, although its key, \d+, may not make links\]$`, fmt.Sprint(breaches))
}

func TestALinkReplacesASignInOnlyWhenThePersonAgrees(t *testing.T) {
	s := oneSite(t)
	ops, link := s.signedIn(auth.Ops), linkFor(s.Client, mei)
	ops.get(link).says("This browser is signed in as ops", "Keep my present sign-in")
	require.True(t, ops.isIn())
	v := ops.comeIn(link)
	require.False(t, ops.isIn())
	v.get(link).is(http.StatusGone).says("still signed in as: Mei")

	v.next(v.post("/sign-out", nil)).says("Come in again from the mall's site")
	require.False(t, v.isIn())
	form := v.post("/sign-in", url.Values{"with_password": {""}}).says("Need an account").form("user", "ops", "password", password)
	assert.Contains(t, v.post("/sign-in", form).is(http.StatusSeeOther).Header().Values("Set-Cookie")[1], "pintuan_by_link=; Path=/; Max-Age=0")
}

func TestFailedSignInsAreLoggedWithinBoundsAndWithNoPassword(t *testing.T) {
	testenv.Slow(t)
	eachSite(t, func(t *testing.T, s site) {
		s.signedIn(auth.Ops)
		for range 22 {
			s.stranger().post("/sign-in", url.Values{"user": {password}, "password": {"ops"}})
			s.stranger().post(auth.LinkPath+"?token=guess", nil)
		}
		s.stranger().post("/sign-in", url.Values{"user": {"ops"}, "password": {password + "!"}})
		assert.Equal(t, []string{"ops, ops, password"}, s.logged(auditlog.SignIn, "method"))
		assert.ElementsMatch(t, slices.Concat(
			slices.Repeat([]string{"(unknown), (unknown), wrong_password", "(unknown), (unknown), too_many_attempts"}, 10),
			slices.Repeat([]string{"(unknown), (unknown), link_unknown"}, 20), []string{"(unknown), ops, wrong_password"},
		), s.logged(auditlog.FailedSignIn, "reason"))
		assert.NotRegexp(t, password+"|guess", s.Do("GET /audit-log").Body.String())

		require.NoError(t, auditlog.PruneFailedSignIns(t.Context(), s.DB, 1))
		assert.Equal(t, []string{"(unknown), ops"}, s.logged(auditlog.FailedSignIn))
		assert.Len(t, s.logged(auditlog.SignIn), 1)
	})
}

func TestEndedLinksArePrunedAfterADay(t *testing.T) {
	s := oneSite(t)
	require.NoError(t, s.Prepare(t.Context()))
	linkFor(s.Client, auth.Guest{MerchantID: "m-1", Name: "unused"})
	s.stranger().comeIn(linkFor(s.Client, mei))
	s.At(25 * time.Hour)
	var left []string
	require.NoError(t, s.DB.Table("sign_in_links").Pluck("name", &left).Error)
	assert.Equal(t, []string{"Mei"}, left)
}

func TestAnAdminGivesAShopKeyTheRightToMakeLinksAndTakesItAway(t *testing.T) {
	s := oneSite(t)
	admin := s.signedIn(auth.Admin)
	admin.post("/keys", url.Values{"name": {"erp"}, "role": {"ops"}, "sign_in_links": {"true"}}).says("Goes only with the shop role")
	made := admin.next(admin.post("/keys", url.Values{"name": {"mall"}, "role": {"shop"}, "sign_in_links": {"true"}}))
	v := s.stranger().comeIn(linkFor(s.WithKey(made.find(secretPattern)), mei))

	form := admin.get("/keys/1").form("rate_limit", "100")
	admin.post("/keys/1", form).is(http.StatusSeeOther)
	require.True(t, v.isIn())
	form = admin.get("/keys/1").form()
	form.Del("sign_in_links")
	admin.post("/keys/1", form).is(http.StatusSeeOther)
	require.False(t, v.isIn())
}

func TestAMerchantComesInFromTheMallsSiteAndLosesNothingWhenTheSignInEnds(t *testing.T) {
	t.Parallel()
	for on, comeAgain := range map[screen]string{englishDesk: "Come in again", chinesePhone: "重新进入"} {
		t.Run(on.language, func(t *testing.T) {
			s := slowSite(t)
			console := s.console
			s.console = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				assert.NotContains(t, r.Referer(), "token")
				console.ServeHTTP(w, r)
			})
			b := s.browseAs(s.user("night-shift", auth.Ops), "status of 410")
			b.do(chromedp.EmulateViewport(on.width, 800))
			b.setCookie("pintuan_language", on.language)
			look := func(name string) {
				if *pictures != "" {
					b.photograph(fmt.Sprintf("%s-%d-link-%s", on.language, on.width, name), false)
				}
			}
			fromTheMall := func() { // A data: page is another site to the browser, which another port of loopback is not.
				b.do(chromedp.Navigate(fmt.Sprintf(`data:text/html,<a href="%s">Promotions</a>`, b.origin+linkFor(s.Client, mei))))
				b.follow("a")
			}

			fromTheMall()
			b.sees("#present", "night-shift")
			look("switch")
			b.loseReply("#link button")
			b.load(chromedp.Reload())
			b.sees("h1", comeAgain)
			look("ended")

			fromTheMall()
			look("enter")
			b.twice("#link button")
			require.Equal(t, "/", eval[string](b, "location.pathname + location.search"))
			b.menu(`[href="/account"]`)
			b.sees("main", "merchant:m-1/Mei")
			look("account")

			b.open("/campaigns/new")
			b.fill("name", "Tea", "ends_at", "2041-12-01 10:00", "goods[0].sku", "TEA", "goods[0].price", "9.90")
			b.menu("[data-language]")
			b.menu("[data-language]")
			s.Jump(12 * time.Hour)
			b.follow("#save")
			b.sees("h1", comeAgain)
			look("typed")
			inAnotherTab := s.stranger().comeIn(linkFor(s.Client, mei)).header.Get("Cookie")
			cookies, err := http.ParseCookie(inAnotherTab)
			require.NoError(t, err)
			b.setCookie(cookies[0].Name, cookies[0].Value)
			b.follow("main button.primary")
			b.follow("#save")
			require.Equal(t, "Tea Asia/Shanghai", s.Promotion(1).Name+" "+s.Promotion(1).TimeZone)

			b.menu(`[action="/sign-out"] button`)
			b.sees("h1", comeAgain)
			require.False(t, eval[bool](b, `!!document.querySelector("[type=password]")`))
			look("out")
		})
	}
}
