package web_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/limits"
)

const formType = "application/x-www-form-urlencoded"

// credentials returns the headers of a caller who has a key, has signed in, and knows XXL-JOB's token.
func credentials(t *testing.T, n *apptest.Node, role auth.Role, merchantID string) http.Header {
	who, users := auth.Identity{Name: string(role) + merchantID, Role: role, MerchantID: merchantID}, n.Users
	users.Cost = bcrypt.MinCost
	key, err := n.Keys.Create(t.Context(), auth.Grant{Identity: who})
	require.NoError(t, err)
	_, err = users.Create(t.Context(), who, "a long password")
	require.NoError(t, err)
	token, err := users.SignIn(t.Context(), auth.Attempt{Name: who.Name, Password: "a long password"})
	require.NoError(t, err)
	header := http.Header{"Authorization": {"Bearer " + key.Secret}, "Cookie": {page.SignInCookie + "=" + token}}
	header.Set(remote.XXLTokenHeader, apptest.XXLToken)
	return header
}

// The server has no limits of its own, as in a program that passes the handler to http.ListenAndServe.
func TestEveryRouteClosesAStalledRequestWithOrWithoutAKey(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	n.Patience = web.Patience(20 * time.Millisecond)
	handler := app.Routes(n.Services)
	server := httptest.NewServer(handler)
	defer server.Close()
	routes, others := web.Patterns(handler)
	require.Subset(t, routes, []string{"GET /healthz", "GET /metrics", "POST /api/v1/orders", "POST /import", "POST /xxl-job-admin/api/callback"})
	for _, path := range others {
		routes = append(routes, "POST "+path, "HEAD "+path)
	}
	var admin strings.Builder
	require.NoError(t, credentials(t, n, auth.Admin, "").Write(&admin))

	wildcard := regexp.MustCompile(`{\w+}`)
	for _, who := range []string{"", admin.String()} {
		var all sync.WaitGroup
		for _, route := range routes {
			conn, err := net.Dial("tcp", server.Listener.Addr().String())
			require.NoError(t, err)
			all.Go(func() {
				defer conn.Close()
				request := wildcard.ReplaceAllString(strings.TrimSuffix(route, "{$}"), "1")
				_, err := io.WriteString(conn, head(request, who+"Content-Type: "+formType+"\r\nContent-Length: 100")+"[")
				assert.NoError(t, err)
				assert.NoError(t, conn.SetDeadline(time.Now().Add(testenv.Timeout)))
				_, err = io.Copy(io.Discard, conn)
				assert.NotErrorIs(t, err, os.ErrDeadlineExceeded, "%s with %q", route, who)
			})
		}
		all.Wait()
	}
}

func request(t *testing.T, route string, who http.Header, contentType string, body io.Reader) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	r := httptest.NewRequestWithContext(t.Context(), method, path, body)
	r.Header = who.Clone()
	r.Header.Set("Content-Type", contentType)
	return r
}

func answer(n *apptest.Node, r *http.Request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	n.Handler.ServeHTTP(reply, r)
	return reply
}

// stall is a body or a reply that stops until it is let go.
type stall struct {
	*httptest.ResponseRecorder
	once          sync.Once
	begun, resume chan struct{}
}

func (s *stall) Read([]byte) (int, error) {
	s.once.Do(func() { close(s.begun) })
	<-s.resume
	return 0, io.ErrUnexpectedEOF
}

func (s *stall) Write(p []byte) (int, error) { return s.Read(p) }

// hold runs a request in the background, and returns once it has stalled. It stays so until the test ends, or end is called.
func hold(t *testing.T, serve func(*stall)) (end func()) {
	s, ended := &stall{ResponseRecorder: httptest.NewRecorder(), begun: make(chan struct{}), resume: make(chan struct{})}, make(chan struct{})
	go func() { defer close(ended); serve(s) }()
	end = sync.OnceFunc(func() { close(s.resume); <-ended })
	t.Cleanup(end)
	testenv.Receive(t, s.begun)
	return end
}

const (
	oneRow        = "name,sku,price,team_size,ends_at,time_zone\nTea,TEA,9.90,2,2041-01-01 10:00,UTC\n"
	multipartType = "multipart/form-data; boundary=b"
)

func upload(file string) io.Reader {
	return strings.NewReader("--b\r\nContent-Disposition: form-data; name=file; filename=sheet\r\n\r\n" + file + "\r\n--b--\r\n")
}

func firstByte() io.Reader { return strings.NewReader("-") }

func TestMerchantsWhoStallTheirSheetsHoldUpNobodyElse(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		route string
		sent  func() io.Reader // what arrives before the stall
	}{
		{"POST /api/v1/promotions/import", firstByte}, {"POST /import", firstByte},
		// The route has no use for the rest of these bodies, but the server waits for it before it sends the reply.
		{"POST /import", func() io.Reader { return upload(oneRow) }}, {"GET /export", firstByte}, {"GET /api/v1/promotions/export", firstByte},
	} {
		route := c.route
		n := apptest.New(t, testenv.SQLite(t))
		for i := range 5 {
			who := credentials(t, n, auth.Merchant, fmt.Sprint("m-", i))
			hold(t, func(s *stall) {
				answer(n, request(t, route, who, multipartType, io.MultiReader(c.sent(), s)))
			})
		}
		sixth := credentials(t, n, auth.Merchant, "sixth")
		assert.Contains(t, answer(n, request(t, "POST /import", sixth, multipartType, upload(oneRow))).Body.String(), "Tea", route)
		assert.Equal(t, http.StatusOK, answer(n, request(t, "POST /api/v1/promotions/import", sixth, "text/csv", strings.NewReader(oneRow))).Code, route)
		assert.Equal(t, http.StatusOK, answer(n, request(t, "GET /api/v1/promotions/export", sixth, "", nil)).Code, route)
	}
}

func TestMerchantsWhoDoNotReadTheirRepliesHoldUpNobodyElse(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	for route, status := range map[string]int{"GET /api/v1/promotions": 200, "GET /campaigns": 200, "DELETE /api/v1/promotions/1": 404} {
		for i := range 5 {
			who := credentials(t, n, auth.Merchant, fmt.Sprint("m-", len(route), i))
			hold(t, func(s *stall) { n.Handler.ServeHTTP(s, request(t, route, who, "", nil)) })
		}
		sixth := credentials(t, n, auth.Merchant, fmt.Sprint("sixth-", len(route)))
		assert.Equal(t, status, answer(n, request(t, route, sixth, "", nil)).Code, route)
	}
}

// endless is a body that has no end. It does not fill in what is read.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestStalledBodiesCannotTakeMoreThanTheirRoom(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	merchant := credentials(t, n, auth.Merchant, "m-1")
	// refused sends each kind of body with some padding, and names those that get 503.
	refused := func(size int) (names []string) {
		padding := strings.Repeat("\n", size)
		for name, r := range map[string]*http.Request{
			"stranger's form": request(t, "POST /account/nothing", http.Header{}, formType, strings.NewReader("name="+padding)),
			"user's form":     request(t, "POST /account/nothing", merchant, formType, strings.NewReader("name="+padding)),
			"JSON":            request(t, "POST /api/v1/promotions", merchant, "", strings.NewReader("{}"+padding)),
			"API's import":    request(t, "POST /api/v1/promotions/import", merchant, "", strings.NewReader(padding)),
			"page's import":   request(t, "POST /import", merchant, multipartType, upload(padding)),
		} {
			if answer(n, r).Code == http.StatusServiceUnavailable {
				names = append(names, name)
			}
		}
		return names
	}
	for room, c := range map[limits.Room]struct {
		mebibytes int64
		bodies    []string
	}{
		limits.Strangers: {32, []string{"stranger's form"}},
		limits.Callers:   {128, []string{"user's form", "JSON"}},
		limits.Uploads:   {128, []string{"API's import", "page's import"}},
	} {
		filler := request(t, "POST /", merchant, "", endless{})
		free := n.Limits.Count(filler, room)
		held, _ := io.CopyN(io.Discard, filler.Body, 1<<30)
		assert.Equal(t, c.mebibytes, held>>20)
		assert.ElementsMatch(t, c.bodies, refused(100<<10))
		assert.Empty(t, refused(60<<10), "a small body needs no room")
		free()
	}
}

func TestABodyHoldsItsRoomUntilItsRequestEnds(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	roomLeft := func(room limits.Room) int64 {
		filler := request(t, "POST /", http.Header{}, "", endless{})
		defer n.Limits.Count(filler, room)()
		held, _ := io.CopyN(io.Discard, filler.Body, 1<<30)
		return held >> 20
	}
	for room, route := range map[limits.Room]string{limits.Strangers: "POST /sign-in", limits.Uploads: "POST /api/v1/promotions/import"} {
		before := roomLeft(room)
		end := hold(t, func(s *stall) {
			who := http.Header{"Authorization": {"Bearer " + apptest.AdminKey}}
			answer(n, request(t, route, who, formType, io.MultiReader(io.LimitReader(endless{}, 2<<20), s)))
		})
		assert.Equal(t, before-2, roomLeft(room), route)
		end()
		assert.Equal(t, before, roomLeft(room), route)
	}
}
