package api_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestRepeatsThatRaceOnTwoNodesAllGetTheFirstReply(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		nodes, replies := []*apptest.Node{n, n.Peer()}, make([]apptest.Reply, 8)
		var wg sync.WaitGroup
		for i := range replies {
			wg.Go(func() { replies[i] = nodes[i%2].WithHeader("Idempotency-Key", "k").Do("POST /promotions", tea) })
		}
		wg.Wait()
		for _, reply := range replies {
			assert.Equal(t, replies[0].Body.String(), reply.Is(http.StatusCreated).Body.String())
		}
		assert.Len(t, n.Events(""), 1)
	})
}

func TestAnIdempotencyKeyBindsOneCallersRequestForADay(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		keyed := n.WithHeader("Idempotency-Key", "k")
		shift := promotion.Shift{IDs: []int64{1}, EndsBySeconds: 3600}
		keyed.Do("POST /promotions/shift", shift).Refused(http.StatusNotFound, "not_found") // which leaves the key unused
		n.Create(apptest.Campaign(apptest.T(0), apptest.T(100*time.Hour)))

		first := keyed.Do("POST /promotions/shift", shift).Is(http.StatusOK).Body.String()
		n.Jump(24*time.Hour - time.Millisecond)
		assert.Equal(t, first, keyed.Do("POST /promotions/shift", shift).Body.String())
		assert.Equal(t, apptest.T(101*time.Hour), n.Promotion(1).EndsAt)
		keyed.Do("POST /promotions", strings.ReplaceAll(tea, "2040", "2041")).Refused(http.StatusUnprocessableEntity, "idempotency_key_reused")

		n.As(auth.Ops).WithHeader("Idempotency-Key", "k").Do("POST /promotions/shift", shift).Is(http.StatusOK)
		assert.Equal(t, apptest.T(102*time.Hour), n.Promotion(1).EndsAt)
		n.Jump(24 * time.Hour)
		keyed.Do("POST /promotions/shift", shift).Is(http.StatusOK)
		assert.Equal(t, apptest.T(103*time.Hour), n.Promotion(1).EndsAt)
	})
}
