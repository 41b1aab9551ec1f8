package signed_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// post sends a request with a client and with a pool, which must agree.
func post(t *testing.T, timeout time.Duration, receiver http.HandlerFunc) (int, []error) {
	server := httptest.NewServer(receiver)
	defer server.Close()
	request := to(server.URL)
	request.Timeout = timeout
	reply, err := signed.NewClient().Post(t.Context(), request)
	pooled, pooledErr := signed.NewPool(1).Post(t.Context(), request)
	require.Equal(t, reply.Status, pooled.Status)
	return reply.Status, []error{err, pooledErr}
}

func TestARedirectIsAFailureAndIsNotFollowed(t *testing.T) {
	for _, code := range []int{http.StatusFound, http.StatusTemporaryRedirect} {
		var calls atomic.Int64
		status, errs := post(t, testenv.Timeout, func(w http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			http.Redirect(w, r, "/elsewhere", code)
		})
		require.NotContains(t, errs, nil)
		require.Equal(t, code, status)
		require.EqualValues(t, 2, calls.Load())
	}
}

func TestASilentReceiverIsGivenUp(t *testing.T) {
	status, errs := post(t, 50*time.Millisecond, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	require.Zero(t, status)
	for _, err := range errs {
		require.EqualError(t, err, "no reply within 50ms")
	}
}

func TestOnlyTheStartOfAnEndlessReplyIsRead(t *testing.T) {
	_, errs := post(t, testenv.Timeout, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, "x\xff")
		}
	})
	for _, err := range errs {
		require.EqualError(t, err, "HTTP 500 "+strings.Repeat("x", 512))
	}
}

func TestOversizedHeadersAreAFailure(t *testing.T) {
	_, errs := post(t, testenv.Timeout, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Padding", strings.Repeat("x", 100<<10))
	})
	for _, err := range errs {
		require.ErrorContains(t, err, "headers exceeded")
	}
}

func TestOnlyAURLThatCanBeCalledPasses(t *testing.T) {
	for _, url := range []string{"https://shop.example/events", "http://[::1]:65535"} {
		require.Empty(t, signed.CheckURL("url", url), url)
	}
	for _, url := range []string{"", "shop.example/events", "ftp://shop.example", "http://:80", "http://shop.example:65536"} {
		require.Len(t, signed.CheckURL("url", url), 1, url)
	}
}
