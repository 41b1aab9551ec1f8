package web_test

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/pintuan/pintuan" // An embedding program imports this, and so runs every init of ours.
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// These tests set globals as an embedding program would, so they do not run in parallel.

func setGlobal[T any](t *testing.T, global *T, value T) {
	old := *global
	*global = value
	t.Cleanup(func() { *global = old })
}

func TestGinPrintsNothingAndKeepsItsMode(t *testing.T) {
	require.Equal(t, cmp.Or(os.Getenv(gin.EnvGinMode), gin.DebugMode), gin.Mode(), "no import has changed the mode")
	var printed bytes.Buffer
	setGlobal[io.Writer](t, &gin.DefaultWriter, &printed)
	setGlobal[io.Writer](t, &gin.DefaultErrorWriter, &printed)
	defer gin.SetMode(gin.Mode())
	gin.SetMode(gin.DebugMode)

	n := apptest.New(t, testenv.SQLite(t))
	for _, request := range []string{"GET /orders", "GET /orders/", "GET /orders/1", "GET /orders?limit=x", "PUT /orders", "GET //", "GET //nothing"} {
		n.Do(request)
	}
	assert.Empty(t, printed.String())
	gin.New()
	assert.Contains(t, printed.String(), "[GIN-debug]", "the program's own engines are still in debug mode")
}

func TestHumaKeepsItsDefaults(t *testing.T) {
	apptest.New(t, testenv.SQLite(t))
	assert.IsType(t, new(huma.ErrorModel), huma.NewError(http.StatusNotFound, ""))
	assert.IsType(t, new(huma.ErrorModel), huma.NewErrorWithContext(nil, http.StatusNotFound, ""))
	assert.True(t, huma.DefaultArrayNullable)
	assert.False(t, huma.ValidateStrictCasing)
}

type shopError struct {
	Status int
	Text   string
}

func (e *shopError) Error() string  { return e.Text }
func (e *shopError) GetStatus() int { return e.Status }

func TestAProgramsOwnSettingsOfHumaDoNotReachOurAPI(t *testing.T) {
	document := apptest.New(t, testenv.SQLite(t)).Do("GET //openapi.json").Body.String()
	setGlobal(t, &huma.NewError, func(status int, text string, _ ...error) huma.StatusError { return &shopError{status, text} })
	setGlobal(t, &huma.DefaultArrayNullable, false)
	setGlobal(t, &huma.ValidateStrictCasing, true)

	n := apptest.New(t, testenv.SQLite(t))
	assert.True(t, document == n.Do("GET //openapi.json").Body.String(), "the OpenAPI document is the same")
	n.Do("GET /orders?limit=x").Refused(http.StatusUnprocessableEntity, "invalid")
	n.Do("GET /orders/1").Refused(http.StatusNotFound, "not_found")
}

// huma's own status for this is 500.
func TestASheetThatBreaksOffIsTheCallersFault(t *testing.T) {
	n := apptest.New(t, testenv.SQLite(t))
	request := httptest.NewRequest(http.MethodPost, "/api/v1/promotions/import", io.MultiReader(strings.NewReader("name"), iotest.ErrReader(errors.New("gone"))))
	request.Header.Set("Authorization", "Bearer "+apptest.AdminKey)
	reply := httptest.NewRecorder()
	n.Handler.ServeHTTP(reply, request)
	assert.Equal(t, http.StatusBadRequest, reply.Code)
	assert.Contains(t, reply.Body.String(), `"code":"unreadable"`)
}
