package signed

import (
	"slices"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

const (
	// overlap is how long calls are still signed with a secret after it has been replaced.
	overlap    = 24 * instant.Hour
	maxRetired = 5
)

// Retired holds the secrets that have been replaced. It keeps several, because a caller
// may repeat a rotation whose reply was lost, and the secret in use must survive that.
type Retired []retired

type retired struct {
	Secret string       `json:"secret"`
	Until  instant.Time `json:"until"`
}

// Signing returns the secrets to sign a call with: the current one, and the retired ones that are still valid.
func (r Retired) Signing(current string, now instant.Time) []string {
	secrets := []string{current}
	for _, old := range r {
		if now < old.Until {
			secrets = append(secrets, old.Secret)
		}
	}
	return secrets
}

// Rotate retires a secret, and replaces it with a new one.
func (r *Retired) Rotate(secret *string, now instant.Time) error {
	*r = slices.DeleteFunc(slices.Clone(*r), func(old retired) bool { return old.Until <= now })
	if len(*r) == maxRetired {
		return problem.Refuse("too_many_secrets", "the secret has been replaced %d times within a day", maxRetired)
	}
	*r = append(*r, retired{*secret, now + overlap})
	*secret = NewSecret()
	return nil
}
