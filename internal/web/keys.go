package web

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/limits"
)

// StampArrival is the middleware that records when a payment notice arrived.
// It goes before [Services.RequireKey], because the check of the key may wait for the database.
func (s *Services) StampArrival(c *gin.Context) {
	ctx, answered := s.Node.Receive(c.Request.Context())
	defer answered()
	c.Request = c.Request.WithContext(ctx)
	c.Next()
}

type callerKey struct{}

// Caller returns the key of a request that has passed [Services.RequireKey].
func Caller(ctx context.Context) auth.Key { return *ctx.Value(callerKey{}).(*auth.Key) }

// RequireKey is the middleware that checks a request's key, its rate limit and its role, and waits for its turn.
// An admin passes whatever the roles are. readInput runs at the point where a slow sender holds up nobody else.
func (s *Services) RequireKey(roles []auth.Role, work limits.Work, readInput func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		room := limits.Callers
		if work == limits.Sheet {
			room = limits.Uploads
		}
		defer s.Limits.Count(c.Request, room)()
		key, pass, err := s.checkKeyAndWait(c.Request, roles, work, func() error { return readInput(c) })
		defer pass.Done()
		if err == nil {
			err = s.AwaitTurn(c, pass, work)
		}
		if err != nil {
			c.Abort()
			WriteProblem(c.Writer, err)
			return
		}
		ctx := auditlog.By(c.Request.Context(), auditlog.Author{Actor: key.Name, KeyID: key.ID, RequestID: RequestID(c.Writer)})
		c.Request = c.Request.WithContext(context.WithValue(ctx, callerKey{}, &key))
		c.Next()
	}
}

// checkKeyAndWait returns a request's key once the request has its places. Call the pass's Done to free them, even after an error.
func (s *Services) checkKeyAndWait(r *http.Request, roles []auth.Role, work limits.Work, readInput func() error) (key auth.Key, pass *limits.Pass, err error) {
	words := strings.Fields(r.Header.Get("Authorization"))
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return key, nil, problem.New(problem.Unauthorized, "unauthorized", "send a key, as in Authorization: Bearer KEY")
	}
	secret, hash := words[1], auth.Hash(words[1])
	who, err := s.Limits.Take(hash, s.Engine.Now())
	if err != nil {
		return key, nil, err
	}
	// A merchant waits before its key is read, so that its flood costs no queries. It does not wait on a route that
	// will refuse it, because a payment notice that waits holds up the timeouts of orders.
	if who.Role == auth.Merchant && slices.Contains(roles, who.Role) {
		pass, err = s.Limits.Admit(r.Context(), who, work, func() (err error) {
			if key, err = s.checkKey(r.Context(), secret, hash, roles); err != nil {
				return err
			}
			return readInput()
		})
		return key, pass, err
	}
	if key, err = s.checkKey(r.Context(), secret, hash, roles); err != nil {
		return key, nil, err
	}
	pass, err = s.Limits.Admit(r.Context(), key.Identity, work, readInput)
	return key, pass, err
}

// checkKey finds a key, and refuses it unless it has one of the roles.
func (s *Services) checkKey(ctx context.Context, secret, hash string, roles []auth.Role) (key auth.Key, err error) {
	key, trusted := s.Keys.Trusted(hash)
	if !trusted {
		ctx, cancel := context.WithTimeout(ctx, APITimeout)
		defer cancel()
		err = s.Node.Persist(ctx, func(ctx context.Context) (err error) {
			key, err = s.Keys.Check(ctx, secret)
			return err
		})
	}
	if problem.Causes(err) != nil { // A failure of the database says nothing about the key.
		s.Limits.Forget(key.Hash)
	}
	if err != nil {
		return key, err
	}
	if err := s.Limits.Learn(key, s.Engine.Now()); err != nil || key.Has(roles...) {
		return key, err
	}
	return key, problem.New(problem.Forbidden, "forbidden", "the %s role may not do this", key.Role)
}
