package web

import (
	"context"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/web/limits"
)

const (
	// APITimeout is how long a request to the API may take, unless its route says otherwise.
	APITimeout = 10 * time.Second
	// SheetTimeout is how long the import or the export of a large sheet may take.
	SheetTimeout = 5 * time.Minute
)

// Timeout returns how long a request may take. That is what its route asks for, but longer for a sheet and on SQLite.
func Timeout(db *database.DB, work limits.Work, asked time.Duration) time.Duration {
	switch {
	case work == limits.Sheet:
		return SheetTimeout
	case db.Name() == "sqlite": // SQLite cannot go silent as a server can, but its one writer may be saving a large import.
		return max(asked, time.Minute)
	}
	return asked
}

// Deadline is the middleware that ends a request's context after a timeout.
func Deadline(timeout time.Duration) gin.HandlerFunc {
	return func(c *gin.Context) {
		ctx, cancel := context.WithTimeout(c.Request.Context(), timeout)
		defer cancel()
		c.Request = c.Request.WithContext(ctx)
		c.Next()
	}
}
