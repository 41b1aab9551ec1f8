package console

import "github.com/pintuan/pintuan/internal/web"

// Patterns returns every route, so that a test can tell that it has missed none.
func Patterns() (all []string) {
	for _, r := range routes(web.Services{}) {
		all = append(all, r.pattern)
	}
	return all
}

// ZoneCookie is where the script puts the browser's zone.
const ZoneCookie = zoneCookie
