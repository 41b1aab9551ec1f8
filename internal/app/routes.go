package app

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/api"
	"github.com/pintuan/pintuan/internal/web/console"
	"github.com/pintuan/pintuan/internal/web/xxl"
)

// Routes returns the handler of the API, the console, and the routes for XXL-JOB's executors.
func Routes(services web.Services) http.Handler {
	return web.NewHandler(services, api.Routes, xxl.Routes, consoleOnMux)
}

// consoleOnMux gives the console every request that no other route takes.
func consoleOnMux(root web.Group, services web.Services) {
	mux := http.NewServeMux()
	console.Routes(mux, services)
	root.NoRoute("/", func(c *gin.Context) {
		c.Status(http.StatusOK)
		mux.ServeHTTP(c.Writer, c.Request)
	})
}
