// Package reports answers questions about what is stored: the lists of orders, payments, refunds and teams,
// a campaign's stats, the ledger, statements and search. It only reads and takes no locks, except that a statement closes its period.
package reports

import (
	"time"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// Service reads reports.
type Service struct {
	db         *database.DB
	clock      func() time.Time
	promotions *promotion.Service
	saleReads  saleReads
}

// New returns a service that uses the given clock.
func New(db *database.DB, now func() time.Time, promotions *promotion.Service) *Service {
	return &Service{db, now, promotions, saleReads{latest: map[owners]*saleRead{}}}
}

func (s *Service) now() instant.Time { return instant.Of(s.clock()) }
