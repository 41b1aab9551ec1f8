package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/web"
)

type signInLink struct {
	URL       string       `json:"url" doc:"Send the merchant's browser here. It works once. It is relative if the node has no PUBLIC_URL."`
	ExpiresAt instant.Time `json:"expires_at" doc:"A minute after the link was made."`
}

func (s *server) signInLinkRoutes() {
	handle(s, route{pattern: "POST /sign-in-links", summary: "Make a link that signs a merchant in to the console. A shop key needs sign_in_links", roles: shop, status: http.StatusCreated},
		func(ctx context.Context, in *struct{ Body auth.Guest }) (signInLink, error) {
			token, expiresAt, err := s.Links.Create(ctx, web.Caller(ctx), in.Body)
			return signInLink{strings.TrimSuffix(s.Settings.PublicURL, "/") + auth.LinkPath + "?token=" + token, expiresAt}, err
		})
}
