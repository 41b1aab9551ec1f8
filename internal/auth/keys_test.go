package auth_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestACrowdThatSharesAKeyIsRefusedAsSoonAsItIsRevoked(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		keys := auth.NewKeys(store.Open(t), time.Now, "")
		key, err := keys.Create(t.Context(), auth.Grant{Identity: auth.Identity{Name: "checkout", Role: auth.Shop}})
		require.NoError(t, err)
		var revoked atomic.Bool
		var admitted, crowd sync.WaitGroup
		for range 16 {
			admitted.Add(1)
			crowd.Go(func() {
				found, err := keys.Check(t.Context(), key.Secret)
				assert.NoError(t, err)
				assert.Equal(t, key.Identity, found.Identity)
				admitted.Done()
				for after := false; !after; {
					after = revoked.Load()
					_, err = keys.Check(t.Context(), key.Secret)
				}
				assert.ErrorContains(t, err, "has been revoked")
			})
		}
		admitted.Wait()
		assert.NoError(t, keys.Revoke(t.Context(), key.ID))
		revoked.Store(true)
		crowd.Wait()
	})
}
