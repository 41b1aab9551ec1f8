package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestOnlyAnAdminOrAShopKeyThatHasTheRightMakesALink(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	guest := auth.Guest{MerchantID: "m-1", Name: "Mei"}
	for _, refused := range []apptest.Client{n.As(auth.Shop), n.As(auth.Ops), n.As(auth.Viewer), n.As(auth.Merchant, "m-1")} {
		refused.Do("POST /sign-in-links", guest).Refused(http.StatusForbidden, "forbidden")
	}
	n.As(auth.Admin).Do("POST /sign-in-links", guest).Is(http.StatusCreated)
	assert.Equal(t, "sign_in_links", n.Do("POST /keys", `{"name": "x", "role": "ops", "sign_in_links": true}`).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)

	key := apptest.Read[auth.Key](n.Do("POST /keys", `{"name": "mall", "role": "shop"}`))
	shop, edit := n.WithKey(key.Secret), fmt.Sprint("PATCH /keys/", key.ID)
	shop.Do(edit, `{"sign_in_links": true}`).Refused(http.StatusForbidden, "forbidden")
	n.Do(edit, `{"sign_in_links": true}`).Is(http.StatusOK)
	require.True(t, apptest.Read[auth.Key](n.Do(edit, `{"rate_limit": 100}`)).SignInLinks)
	shop.Do("POST /sign-in-links", guest).Is(http.StatusCreated)
}

func TestALinkIsUnderThePublicURLOrElseRelative(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	for publicURL, start := range map[string]string{"https://console.example/": "https://console.example", "": ""} {
		link := apptest.Read[struct {
			URL       string
			ExpiresAt instant.Time `json:"expires_at"`
		}](n.Peer("public-url", publicURL).Do("POST /sign-in-links", auth.Guest{MerchantID: "m-1", Name: "Mei"}))
		assert.Regexp(t, "^"+start+`/sign-in/link\?token=\w{26}$`, link.URL)
		assert.Equal(t, apptest.T(time.Minute), link.ExpiresAt)
	}
}

func TestABadGuestIsRefusedAtItsField(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	for body, field := range map[string]string{
		`{"merchant_id": " ", "name": "Mei"}`:                               "merchant_id",
		`{"merchant_id": "m-1", "name": ""}`:                                "name",
		`{"merchant_id": "m-1", "name": "` + strings.Repeat("x", 61) + `"}`: "name",
		`{"merchant_id": "m-1", "name": "Mei", "role": "ops"}`:              "role",
	} {
		assert.Equal(t, field, n.Do("POST /sign-in-links", body).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field, body)
	}
	assert.Empty(t, apptest.All[struct{}](n.Client, "/audit-log?kind=sign_in_link"))
}
