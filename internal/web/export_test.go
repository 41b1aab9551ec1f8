package web

import "net/http"

// Patterns returns every route of a handler from [NewHandler], and the paths under which it answers requests that have no route.
func Patterns(handler http.Handler) (routes, others []string) {
	r := handler.(*router)
	for key, route := range r.routes {
		if key.method != http.MethodHead {
			routes = append(routes, route.pattern)
		}
	}
	return routes, r.noRoutePatterns
}
