package console_test

import (
	"bytes"
	"cmp"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // The tests keep little alive, so the default would spend a tenth of their time on collections.
	testenv.MainWaiting(m, 6)
}

const password = "a long password"

// site is a node on a still clock, and a console on the node's services. That console hashes
// passwords cheaply, since the real cost takes many seconds under the race detector.
type site struct {
	*apptest.Node
	t       testing.TB
	users   auth.Users
	console http.Handler
	delay   time.Duration // of the network, for a browser
}

func newSite(t testing.TB, store testenv.Store, settings ...string) site {
	return siteOn(t, apptest.New(t, store, settings...))
}

func siteOn(t testing.TB, n *apptest.Node) site {
	n.Users.Cost = bcrypt.MinCost
	return site{Node: n, t: t, users: n.Users, console: web.NewHandler(n.Services, console.Routes)}
}

// routes returns every route in the source, so that a test can tell that it has missed none.
func routes(t testing.TB) (patterns []string) {
	names, err := filepath.Glob("*/*.go")
	require.NoError(t, err)
	for _, name := range names {
		source, err := os.ReadFile(name)
		require.NoError(t, err)
		for _, m := range routePattern.FindAllStringSubmatch(string(source), -1) {
			patterns = append(patterns, m[1]+" "+m[2])
		}
	}
	require.Greater(t, len(patterns), 90, "routes are no longer added as routePattern expects")
	return patterns
}

var routePattern = regexp.MustCompile(`\.(GET|POST)\("([^"]+)"`)

// eachSite runs a test on each kind of database.
func eachSite(t *testing.T, test func(*testing.T, site)) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) { test(t, newSite(t, store)) })
}

// oneSite is for a parallel test of what does not depend on the database.
func oneSite(t *testing.T, settings ...string) site {
	t.Parallel()
	return newSite(t, testenv.SQLite(t), settings...)
}

// slowSite is oneSite for a test that -short skips, such as one that needs a browser.
func slowSite(t *testing.T, settings ...string) site {
	testenv.Slow(t)
	return oneSite(t, settings...)
}

// user makes a user, and returns their name. The merchant role takes the merchant's id.
func (s site) user(name string, role auth.Role, merchantID ...string) string {
	s.t.Helper()
	_, err := s.users.Create(s.t.Context(), auth.Identity{Name: name, Role: role, MerchantID: cmp.Or(merchantID...)}, password)
	require.NoError(s.t, err)
	return name
}

// visitor uses the console with no browser, and so with no script.
type visitor struct {
	site
	header http.Header
}

func (s site) stranger() visitor { return visitor{s, http.Header{}} }

// signedIn makes a user who is named after their role, and signs them in.
func (s site) signedIn(role auth.Role, merchantID ...string) visitor {
	s.t.Helper()
	return s.signIn(s.user(string(role)+cmp.Or(merchantID...), role, merchantID...), password)
}

func (s site) signIn(name, password string) visitor {
	s.t.Helper()
	reply := s.stranger().post("/sign-in", url.Values{"user": {name}, "password": {password}}).is(http.StatusSeeOther)
	cookie, _, _ := strings.Cut(reply.Header().Get("Set-Cookie"), ";")
	return s.stranger().with("Cookie", cookie)
}

func (v visitor) with(name, value string) visitor {
	v.header = v.header.Clone()
	v.header.Set(name, value)
	return v
}

type reply struct {
	*httptest.ResponseRecorder
	t       testing.TB
	request string
}

func (v visitor) send(method, path string, body io.Reader) reply {
	r := httptest.NewRequestWithContext(v.t.Context(), method, path, body)
	r.Header = v.header
	got := reply{httptest.NewRecorder(), v.t, method + " " + path}
	v.console.ServeHTTP(got.ResponseRecorder, r)
	return got
}

func (v visitor) get(path string) reply { return v.send(http.MethodGet, path, nil) }

func (v visitor) post(path string, form url.Values) reply {
	return v.with("Content-Type", "application/x-www-form-urlencoded").send(http.MethodPost, path, strings.NewReader(form.Encode()))
}

// next follows a reply's redirect.
func (v visitor) next(r reply) reply {
	v.t.Helper()
	return v.get(r.is(http.StatusSeeOther).Header().Get("Location"))
}

// submit sends the form of a page, with pairs of a name and a value typed over it.
func (v visitor) submit(page, action string, typed ...string) reply {
	v.t.Helper()
	return v.post(action, v.get(page).is(http.StatusOK).form(typed...))
}

// upload sends the import's form.
func (v visitor) upload(file string, form url.Values) reply {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for name := range form {
		require.NoError(v.t, parts.WriteField(name, form.Get(name)))
	}
	part, err := parts.CreateFormFile("file", "sheet")
	require.NoError(v.t, err)
	_, err = io.WriteString(part, file)
	require.NoError(v.t, cmp.Or(err, parts.Close()))
	return v.with("Content-Type", parts.FormDataContentType()).send(http.MethodPost, "/import", &body)
}

var (
	unticked     = regexp.MustCompile(`type="(radio|checkbox)"`)
	inputPattern = regexp.MustCompile(`<input [^>]*?name="([^"]+)"[^>]*? value="([^"]*)"[^>]*|(?s)<select [^>]*?name="([^"]+)"[^>]*>(?:\s*<option value="[^"]*">[^<]*</option>)*\s*<option value="([^"]*)" selected|<textarea [^>]*?name="([^"]+)"[^>]*>\n(.*?)</textarea>`)
)

// main returns the markup from the page's main part on, or all of a reply that is not a page.
func (r reply) main() string {
	page := r.Body.String()
	return page[max(strings.Index(page, "<main"), 0):]
}

// text is the page's main part, as it reads.
func (r reply) text() string {
	var words []string
	for rest := r.main(); rest != ""; {
		text, tag, _ := strings.Cut(rest, "<")
		words = append(words, strings.Fields(html.UnescapeString(text))...)
		_, rest, _ = strings.Cut(tag, ">")
	}
	return strings.Join(words, " ")
}

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.Code != status {
		r.t.Fatalf("%s got %d instead of %d: %.1000s", r.request, r.Code, status, r.text())
	}
	return r
}

func (r reply) says(texts ...string) reply {
	r.t.Helper()
	shown := r.text()
	for _, text := range texts {
		require.Contains(r.t, shown, text, r.request)
	}
	return r
}

// find returns what a pattern's group matches in the markup.
func (r reply) find(pattern string) string {
	r.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.Body.String())
	require.NotNil(r.t, match, "%s has no %s: %s", r.request, pattern, r.text())
	return html.UnescapeString(match[1])
}

// errorAt returns the refusal that stands at an input.
func (r reply) errorAt(name string) string {
	r.t.Helper()
	return r.find(`class="error" id="about-` + regexp.QuoteMeta(name) + `">(.*?)</p>`)
}

// form returns the inputs as the page fills them in, with pairs of a name and a value typed over them.
func (r reply) form(typed ...string) url.Values {
	form := url.Values{}
	for _, m := range inputPattern.FindAllStringSubmatch(r.main(), -1) {
		if !unticked.MatchString(m[0]) || strings.Contains(m[0], " checked") {
			form.Add(m[1]+m[3]+m[5], html.UnescapeString(m[2]+m[4]+m[6]))
		}
	}
	for i := 0; i < len(typed); i += 2 {
		form.Set(typed[i], typed[i+1])
	}
	return form
}
