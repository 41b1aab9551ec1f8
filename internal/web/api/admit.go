package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

const requestTimeout = 10 * time.Second

// request is one that has been admitted.
type request struct {
	key auth.Key
	w   http.ResponseWriter
}

type requestKey struct{}

// admit checks a request's key and waits for its turn. Then it bounds its time, and checks its input.
func (s *server) admit(r route) func(huma.Context, func(huma.Context)) {
	allowed, timeout := r.allowed(), web.Timeout(s.DB, r.work, cmp.Or(r.timeout, requestTimeout))
	return func(c huma.Context, next func(huma.Context)) {
		in, w := humago.Unwrap(c)
		ctx := c.Context()
		if r.notice { // before its key is checked, which may wait for the database too
			var answered func()
			ctx, answered = s.Node.Receive(ctx)
			defer answered()
		}
		key, done, err := s.enter(in.WithContext(ctx), allowed, r.work, func() error {
			return cmp.Or(checkQuery(in.URL.RawQuery, c.Operation()), s.checkBody(w, in, c.Operation()))
		})
		defer done()
		if err != nil {
			problemFor(w, err).write(w)
			return
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		ctx = auditlog.By(ctx, auditlog.Author{Actor: key.Name, KeyID: key.ID, RequestID: web.RequestID(w)})
		next(huma.WithContext(c, context.WithValue(ctx, requestKey{}, request{key, w})))
	}
}

// enter returns a request's key once it is its turn, and the function that ends that, whatever the error.
func (s *server) enter(r *http.Request, allowed roles, work limits.Work, receive func() error) (key auth.Key, done func(), err error) {
	words := strings.Fields(r.Header.Get("Authorization"))
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return key, func() {}, problem.New(problem.Unauthorized, "unauthorized", "send a key, as in Authorization: Bearer KEY")
	}
	who, err := s.Limits.Take(auth.Hash(words[1]), s.Engine.Now())
	if err != nil {
		return key, func() {}, err
	}
	if who.Role == auth.Merchant && slices.Contains(allowed, who.Role) { // a payment notice that waited to be refused would hold up timeouts
		done, err = s.Limits.Admit(r.Context(), who, work, func() (err error) {
			if key, err = s.authorize(r.Context(), words[1], allowed); err != nil {
				return err
			}
			return receive()
		})
		return key, done, err
	}
	if key, err = s.authorize(r.Context(), words[1], allowed); err != nil {
		return key, func() {}, err
	}
	done, err = s.Limits.Admit(r.Context(), key.Identity, work, receive)
	return key, done, err
}

func (s *server) authorize(ctx context.Context, secret string, allowed roles) (key auth.Key, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err = s.Node.Persist(ctx, func(ctx context.Context) (err error) {
		key, err = s.Keys.Check(ctx, secret)
		return err
	})
	if problem.Causes(err) != nil { // a failure of the database says nothing of the key
		s.Limits.Forget(key.Hash)
	}
	if err != nil {
		return key, err
	}
	if err := s.Limits.Learn(key, s.Engine.Now()); err != nil || key.Has(allowed...) {
		return key, err
	}
	return key, problem.New(problem.Forbidden, "forbidden", "the %s role may not do this", key.Role)
}

func requestOf(ctx context.Context) request { return ctx.Value(requestKey{}).(request) }

func caller(ctx context.Context) auth.Key { return requestOf(ctx).key }

func actor(ctx context.Context, reason string) promotion.Actor {
	key := caller(ctx)
	return promotion.Actor{Name: key.Name, MerchantID: key.MerchantID, Reason: reason}
}
