package app

import (
	"net/http"

	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/api"
	"github.com/pintuan/pintuan/internal/web/console"
)

// Routes returns the handler of the API and the console.
func Routes(services web.Services) http.Handler {
	mux := http.NewServeMux()
	console.Routes(mux, services)
	return api.Routes(mux, services)
}
