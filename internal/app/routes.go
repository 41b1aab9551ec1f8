package app

import (
	"net/http"

	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/api"
	"github.com/pintuan/pintuan/internal/web/console"
	"github.com/pintuan/pintuan/internal/web/xxl"
)

// Routes returns the handler of the API, the console, and the routes for XXL-JOB's executors.
func Routes(services web.Services) http.Handler {
	return web.NewHandler(services, api.Routes, xxl.Routes, console.Routes)
}
