// Package brokerurl makes the checks that the URL of every broker must pass.
package brokerurl

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

// Parse reads a URL with one of the schemes. Its error is worded to follow "the URL". It quotes nothing from the URL, since
// any part may be a piece of a password.
//
// The brokers' clients are more lenient. They take a missing host for localhost, and part of a password for a port, which
// they then log.
func Parse(text string, schemes ...string) (*url.URL, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil, u.User == nil && strings.Contains(text, "@"), strings.Contains(u.Fragment, "@"):
		return nil, errors.New("is malformed, or has a / ? # @ % or space in its password that is not percent-encoded")
	case !slices.Contains(schemes, u.Scheme):
		return nil, errors.New("has none of the schemes " + strings.Join(schemes, ", "))
	case u.Hostname() == "" && u.Scheme != "unix":
		return nil, errors.New("names no host")
	case strings.Contains(u.Host, ","):
		return nil, errors.New("has a comma in its host")
	}
	return u, nil
}
