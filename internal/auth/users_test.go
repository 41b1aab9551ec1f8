package auth_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const password = "a long password"

var (
	ops   = auth.Identity{Name: "night-shift", Role: auth.Ops}
	right = auth.Attempt{Name: ops.Name, Password: password, Address: "192.0.2.1"}
	wrong = auth.Attempt{Name: ops.Name, Password: "a wrong guess", Address: "192.0.2.1"}
)

// withUser runs a test on each database, in which ops has been made.
func withUser(t *testing.T, test func(*testing.T, auth.Users, *triggertest.Clock)) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		users, clock := newUsers(t, store)
		test(t, users, clock)
	})
}

func newUsers(t *testing.T, store testenv.Store) (auth.Users, *triggertest.Clock) {
	clock := triggertest.NewClock(time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC))
	users := auth.Users{DB: store.Open(t), Now: clock.Now, Cost: bcrypt.MinCost}
	_, err := users.Create(t.Context(), ops, password)
	require.NoError(t, err)
	return users, clock
}

// refusal is the code for which an attempt is refused, if any.
func refusal(t *testing.T, users auth.Users, a auth.Attempt) string {
	_, err := users.SignIn(t.Context(), a)
	if causes := problem.Causes(err); causes != nil {
		return causes.Main().Code
	}
	require.NoError(t, err)
	return ""
}

func TestASignInEndsBySigningOutExpiryResetOrRemoval(t *testing.T) {
	withUser(t, func(t *testing.T, users auth.Users, clock *triggertest.Clock) {
		ctx := t.Context()
		for _, end := range []func(token string) error{
			func(token string) error { return users.SignOut(ctx, token) },
			func(string) error { clock.Advance(7 * 24 * time.Hour); return nil },
			func(string) error { return users.SetPassword(ctx, ops.Name, password) },
			func(string) error { return users.Remove(ctx, ops.Name) },
		} {
			token, err := users.SignIn(ctx, right)
			require.NoError(t, err)
			user, err := users.SignedIn(ctx, token)
			require.NoError(t, err)
			require.Equal(t, ops, user.Identity)

			require.NoError(t, end(token))
			user, err = users.SignedIn(ctx, token)
			require.NoError(t, err)
			require.Zero(t, user)
		}
		require.Equal(t, "wrong_password", refusal(t, users, right))
	})
}

func TestGuessesAreLimitedEvenWhenTheyComeAtOnce(t *testing.T) {
	withUser(t, func(t *testing.T, users auth.Users, clock *triggertest.Clock) {
		for range 12 {
			require.Empty(t, refusal(t, users, right), "successes don't count")
		}
		var judged atomic.Int32
		var wg sync.WaitGroup
		for range 25 {
			wg.Go(func() {
				if refusal(t, users, wrong) == "wrong_password" {
					judged.Add(1)
				}
			})
		}
		wg.Wait()
		require.EqualValues(t, 10, judged.Load())
		require.Equal(t, "too_many_attempts", refusal(t, users, right))

		elsewhere := right
		elsewhere.Address = "192.0.2.2"
		require.Empty(t, refusal(t, users, elsewhere))
		clock.Advance(5 * time.Minute)
		require.Empty(t, refusal(t, users, right))
		var tallies int64
		require.NoError(t, users.DB.Table("sign_in_attempts").Count(&tallies).Error)
		require.EqualValues(t, 3, tallies, "those of the period before are gone")
	})
}

func TestGuessesSpreadOverNamesOrAddressesAreLimitedToo(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	users, _ := newUsers(t, testenv.AnyStore(t))
	for i := range 100 {
		require.Equal(t, "wrong_password", refusal(t, users, auth.Attempt{Name: fmt.Sprint(i), Address: fmt.Sprintf("2001:db8::%d", i)}))
		require.Equal(t, "wrong_password", refusal(t, users, auth.Attempt{Name: "nobody", Address: fmt.Sprintf("198.51.100.%d", i)}))
	}
	require.Equal(t, "too_many_attempts", refusal(t, users, auth.Attempt{Name: "new", Address: "2001:db8::ffff"}))
	require.Equal(t, "too_many_attempts", refusal(t, users, auth.Attempt{Name: "nobody", Address: "192.0.2.9"}))
	require.Empty(t, refusal(t, users, right))
}

func TestABadUserIsRefusedAtItsField(t *testing.T) {
	withUser(t, func(t *testing.T, users auth.Users, _ *triggertest.Clock) {
		for _, c := range []struct {
			who             auth.Identity
			password, field string
		}{
			{auth.Identity{Name: " night-shift ", Role: auth.Admin}, password, "name"},
			{auth.Identity{Name: " ", Role: auth.Ops}, password, "name"},
			{auth.Identity{Name: "x", Role: auth.Shop}, password, "role"},
			{auth.Identity{Name: "x", Role: auth.Merchant}, password, "merchant_id"},
			{auth.Identity{Name: "x", Role: auth.Ops}, "short", "password"},
			{auth.Identity{Name: "x", Role: auth.Ops}, strings.Repeat("长", 25), "password"},
		} {
			_, err := users.Create(t.Context(), c.who, c.password)
			require.Equal(t, c.field, problem.Causes(err).Main().Field, "%+v", c)
		}
		all, err := users.List(t.Context(), database.Page{Limit: 10})
		require.NoError(t, err)
		require.Len(t, all, 1)
		require.NoError(t, bcrypt.CompareHashAndPassword([]byte(all[0].PasswordHash), []byte(password)))
	})
}

func TestOnlyTheFirstStartMakesAnAdmin(t *testing.T) {
	withUser(t, func(t *testing.T, users auth.Users, _ *triggertest.Clock) {
		first, err := users.CreateFirst(t.Context())
		require.NoError(t, err)
		user, err := users.Verify(t.Context(), auth.Attempt{Name: "admin", Password: first})
		require.NoError(t, err)
		require.Equal(t, auth.Admin, user.Role)

		require.NoError(t, users.Remove(t.Context(), "admin"))
		second, err := users.CreateFirst(t.Context())
		require.NoError(t, err)
		require.Empty(t, second)
	})
}

func TestANewNameMustDifferByMoreThanCaseButStoredTwinsStillSignIn(t *testing.T) {
	withUser(t, func(t *testing.T, users auth.Users, _ *triggertest.Clock) {
		create := func(name string) error {
			_, err := users.Create(t.Context(), auth.Identity{Name: name, Role: auth.Ops}, password)
			return err
		}
		require.NoError(t, create("Zoë"))
		for _, name := range []string{"night-shift", "NIGHT-SHIFT", " Night-Shift", "ｎｉｇｈｔ－ｓｈｉｆｔ", "ZOË"} {
			require.True(t, problem.Causes(create(name)).Has("name_taken"), name)
		}

		var made atomic.Int64
		var creating sync.WaitGroup
		for _, name := range []string{"opsy", "OPSY", "Opsy", "opsY"} {
			creating.Go(func() {
				if create(name) == nil {
					made.Add(1)
				}
			})
		}
		creating.Wait()
		require.EqualValues(t, 1, made.Load())

		require.NoError(t, users.DB.Write(t.Context(), func(tx *gorm.DB) error {
			return tx.Exec("UPDATE users SET name = 'NIGHT-SHIFT' WHERE name = ?", "Zoë").Error
		}))
		for _, name := range []string{"night-shift", "NIGHT-SHIFT"} {
			user, err := users.Verify(t.Context(), auth.Attempt{Name: name, Password: password, Address: right.Address})
			require.NoError(t, err)
			require.Equal(t, name, user.Name)
		}
	})
}
