package web

import (
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"
)

// router is the gin engine, with what gin does not keep about its routes.
type router struct {
	engine *gin.Engine
	routes map[ginRoute]route
	// noRoutePatterns and noRouteHandlers collect the arguments of every call of [Group.NoRoute].
	noRoutePatterns []string
	noRouteHandlers gin.HandlersChain
}

type ginRoute struct{ method, path string }

type route struct {
	pattern   string
	wildcards [][]string // each is a match of wildcardPattern
}

var wildcardPattern = regexp.MustCompile(`{(\w+)}`)

// ginMode lets one handler at a time change gin's mode, which belongs to the whole process.
var ginMode sync.Mutex

// NewHandler builds the gin engine, and has each of the functions add its routes.
func NewHandler(s Services, addRoutes ...func(Group, Services)) http.Handler {
	// In its default mode, gin prints a warning for a new engine and a line for each route. No engine can turn that
	// off for itself. So the mode changes only while the routes are added, and an embedding program keeps its own.
	ginMode.Lock()
	defer ginMode.Unlock()
	if gin.IsDebugging() {
		gin.SetMode(gin.ReleaseMode)
		defer gin.SetMode(gin.DebugMode)
	}

	engine := gin.New()
	engine.UseEscapedPath = true      // An order number may hold a slash, which is sent as %2F.
	engine.UnescapePathValues = false // gin would turn a plus into a space.
	engine.RedirectTrailingSlash = false
	engine.HandleMethodNotAllowed = true
	engine.ForwardedByClientIP = false // Any caller can send X-Forwarded-For.
	r := &router{engine: engine, routes: map[ginRoute]route{}}
	engine.Use(s.observe(), gin.CustomRecoveryWithWriter(nil, answerPanic), r.nameRoute)
	for _, add := range addRoutes {
		add(Group{&engine.RouterGroup, r}, s)
	}
	engine.NoRoute(r.noRouteHandlers...)
	engine.NoMethod(r.noRouteHandlers...)
	return r
}

// ServeHTTP keeps a path such as /orders//cancel from matching a route, as gin would let a wildcard be empty.
// It gives such a path a slash at its end, which no route has.
func (r *router) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if strings.Contains(request.URL.EscapedPath(), "//") {
		request = request.Clone(request.Context())
		request.URL.Path, request.URL.RawPath = path.Clean(request.URL.Path)+"/", ""
	}
	r.engine.ServeHTTP(w, request)
}

// nameRoute sets the request's Pattern, and gives each wildcard its name and its unescaped value.
func (r *router) nameRoute(c *gin.Context) {
	route, found := r.routes[ginRoute{c.Request.Method, c.FullPath()}]
	c.Request.Pattern = route.pattern
	for i, wildcard := range route.wildcards {
		value, _ := url.PathUnescape(c.Params[i].Value) // It cannot fail on a part of EscapedPath.
		c.Params[i] = gin.Param{Key: wildcard[1], Value: value}
	}
	if found {
		return
	}
	for _, pattern := range r.noRoutePatterns {
		covers := c.Request.URL.Path == pattern || strings.HasSuffix(pattern, "/") && strings.HasPrefix(c.Request.URL.Path, pattern)
		if covers && len(pattern) > len(c.Request.Pattern) {
			c.Request.Pattern = pattern
		}
	}
}

// Group is a gin group: routes that share middleware.
type Group struct {
	gin    *gin.RouterGroup
	router *router
}

// Group returns a group that runs more middleware after that of g.
func (g Group) Group(middleware ...gin.HandlerFunc) Group {
	return Group{g.gin.Group("", middleware...), g.router}
}

// Handle adds a route such as "GET /campaigns/{id}", or "GET /{$}" for the root. A GET route answers HEAD too.
// The pattern is the route's label in the metrics and the log. Handlers read a wildcard with [gin.Context.Param].
func (g Group) Handle(pattern string, handlers ...gin.HandlerFunc) {
	method, path, _ := strings.Cut(strings.TrimSuffix(pattern, "{$}"), " ")
	methods := []string{method}
	if method == http.MethodGet {
		methods = append(methods, http.MethodHead)
	}
	// gin panics on /tasks/:id beside /tasks/:executor/:key, so it gets one name for all wildcards.
	path = wildcardPattern.ReplaceAllString(path, ":value")
	g.gin.Match(methods, path, handlers...)
	for _, method := range methods {
		g.router.routes[ginRoute{method, path}] = route{pattern, wildcardPattern.FindAllStringSubmatch(pattern, -1)}
	}
}

// NoRoute answers the requests that match no route. Its pattern is one path, or covers every path under it if it
// ends in a slash. The longest pattern wins. If the path has routes for other methods, gin has set the header Allow.
func (g Group) NoRoute(pattern string, handlers ...gin.HandlerFunc) {
	r := g.router
	r.noRoutePatterns = append(r.noRoutePatterns, pattern)
	// gin has one chain for all such requests, so each handler passes over those of the other patterns.
	for _, handler := range slices.Concat(g.gin.Handlers[len(r.engine.Handlers):], handlers) {
		r.noRouteHandlers = append(r.noRouteHandlers, func(c *gin.Context) {
			if c.Request.Pattern == pattern {
				handler(c)
			}
		})
	}
}
