package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/idempotency"
	"github.com/pintuan/pintuan/internal/web/input"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

// roles lists who may use a route. An admin may use every route.
type roles []auth.Role

var (
	ops        = roles{auth.Ops}
	shop       = roles{auth.Shop}
	managers   = roles{auth.Ops, auth.Merchant}
	opsAndShop = roles{auth.Ops, auth.Shop}
	everyone   = roles{auth.Ops, auth.Merchant, auth.Shop}
)

// route is one operation under /api/v1.
type route struct {
	pattern string // An example is "GET /promotions/{id}".
	summary string
	roles   roles
	// reads marks a route that changes nothing although it is not a GET, so that a viewer may use it.
	reads bool
	// notice marks a route that reports a payment. A payment is judged by the time at which its request arrived.
	notice bool
	// work says what the request waits for on a busy node. [route.kindOfWork] gives the default.
	work limits.Work

	status   int           // The default is 200, or 204 if the reply has no body.
	also     int           // This is a second status that the route may answer, with the same body.
	maxBytes int64         // This limits the request's body. The default is 1 MiB.
	timeout  time.Duration // The default is web.APITimeout. web.Timeout may lengthen it.
}

// allowed returns the route's roles. A viewer may read whatever ops may read.
func (r route) allowed() roles {
	if slices.Contains(r.roles, auth.Ops) && (r.reads || strings.HasPrefix(r.pattern, http.MethodGet)) {
		return append(slices.Clone(r.roles), auth.Viewer)
	}
	return r.roles
}

// kindOfWork returns the route's work. If none is named, a GET is a read if its path ends in an object's key, and otherwise a list.
func (r route) kindOfWork() limits.Work {
	get := strings.HasPrefix(r.pattern, http.MethodGet)
	switch {
	case r.work != limits.Other:
		return r.work
	case r.notice:
		return limits.Payment
	case r.reads, get && strings.HasSuffix(r.pattern, "}"):
		return limits.Read
	case get:
		return limits.List
	}
	return limits.Other
}

// reply is a body with its status.
type reply[Body any] struct {
	Status int
	Body   Body
}

// stored answers 201 if the request has created its object, and 200 if the object was there already.
func stored[Body any](body Body, created bool, err error) (*reply[Body], error) {
	if created {
		return &reply[Body]{http.StatusCreated, body}, err
	}
	return &reply[Body]{http.StatusOK, body}, err
}

// handle serves a route whose handler returns the reply's body.
func handle[In, Body any](s *server, r route, handler func(context.Context, *In) (Body, error)) {
	register(s, r, func(ctx context.Context, in *In) (*reply[Body], error) {
		body, err := handler(ctx, in)
		return &reply[Body]{cmp.Or(r.status, http.StatusOK), body}, err
	})
}

// handleDelete serves a route that answers 204.
func handleDelete[In any](s *server, r route, handler func(context.Context, *In) error) {
	register(s, r, func(ctx context.Context, in *In) (*struct{}, error) { return nil, handler(ctx, in) })
}

// register serves a route whose handler returns one of huma's outputs.
func register[In, Out any](s *server, r route, handler func(context.Context, *In) (*Out, error)) {
	method, path, _ := strings.Cut(r.pattern, " ")
	allowed := []string{string(auth.Admin)}
	for _, role := range r.allowed() {
		allowed = append(allowed, string(role))
	}
	huma.Register(s.huma, huma.Operation{
		Method: method, Path: "/api/v1" + path, DefaultStatus: r.status, MaxBodyBytes: r.maxBytes, BodyReadTimeout: -1, // input.Check has read the body.
		OperationID: strings.ToLower(strings.NewReplacer(" /", "-", "/", "-", "{", "by-", "}", "", "_", "-").Replace(r.pattern)),
		Summary:     r.summary, Description: "Roles: " + strings.Join(allowed, ", ") + ".", Tags: []string{strings.Split(path, "/")[1]},
		Security: []map[string][]string{{"key": {}}},
		Metadata: map[string]any{middlewareKey: s.middleware(r)}, SkipValidateBody: true,
	}, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, handlerError{err}
		}
		return out, nil
	})
	op := operations(s.huma.OpenAPI().Paths["/api/v1"+path])[method]
	if r.also != 0 {
		declareAlso(op, r.also)
	}
	if _, file := any(new(Out)).(*huma.StreamResponse); file {
		declareSheet(op)
	}
}

// middleware returns the function that gives a route's middleware, once huma has completed its operation.
func (s *server) middleware(r route) func(*huma.Operation) gin.HandlersChain {
	return func(op *huma.Operation) (chain gin.HandlersChain) {
		if r.notice {
			chain = append(chain, s.StampArrival)
		}
		schemas := s.huma.OpenAPI().Components.Schemas
		return append(chain,
			s.RequireKey(r.allowed(), r.kindOfWork(), func(c *gin.Context) error { return input.Check(c.Writer, c.Request, op, schemas) }),
			web.Deadline(web.Timeout(s.DB, r.work, cmp.Or(r.timeout, web.APITimeout))))
	}
}

func actor(ctx context.Context, reason string) promotion.Actor {
	key := web.Caller(ctx)
	return promotion.Actor{Name: key.Name, MerchantID: key.MerchantID, Reason: reason}
}

// Idempotent is the header of a request that is safe to repeat.
type Idempotent struct {
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"255" doc:"If the same request is sent with the same key within 24 hours, it gets the first reply again."`
}

// These are the operations that honour the header. The stored replies hold a hash of these names, so never change one.
const (
	createOperation             = "promotion.Fields"
	shiftOperation              = "api.shiftRequest"
	repeatOperation             = "promotion.repeat"
	stopGoodsOperation          = "promotion.stop_goods"
	addStockOperation           = "promotion.add_stock"
	createPlatformSaleOperation = "platform_sale.create"
	repeatPlatformSaleOperation = "platform_sale.repeat"
	putTaskOperation            = "task.put"
	runOperation                = "schedule.run"
)

// once makes a change in a transaction. If the request's Idempotency-Key has been used, it returns the first reply instead.
func once[Request, Reply any](ctx context.Context, s *server, header Idempotent, operation string, request Request, change func(*gorm.DB) (Reply, error)) (Reply, error) {
	return database.Change(ctx, s.DB, func(tx *gorm.DB) (Reply, error) {
		if header.IdempotencyKey == "" {
			return change(tx)
		}
		key := web.Caller(ctx).Hash + header.IdempotencyKey
		return idempotency.Once(tx, instant.Of(s.Engine.Now()), key, operation, request, func() (Reply, error) { return change(tx) })
	})
}
