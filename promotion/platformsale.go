package promotion

import (
	"cmp"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
)

// PlatformSale is a window of time that ops set, and that merchants enrol campaigns in. Its JSON is what events and the API show.
type PlatformSale struct {
	ID      int64 `json:"id"`
	Version int64 `json:"version" doc:"Raised by every edit and action, but not by enrolments."`
	SaleTerms
	// State and Enrolling are computed when the platform sale is read.
	State        SaleState `json:"state" gorm:"-" enum:"scheduled,selling,paused,ended,terminated"`
	Enrolling    bool      `json:"enrolling" gorm:"-" doc:"Whether a merchant can enrol now."`
	SeriesID     int64     `json:"series_id" doc:"The id that a platform sale shares with its repeats, or 0."`
	CreatedAt    Time      `json:"created_at"`
	PausedAt     Time      `json:"paused_at" doc:"Set while it is paused."`
	TerminatedAt Time      `json:"terminated_at"`

	// LastAct is the id of the latest move, pause, resumption or termination. Each campaign must catch up with it.
	LastAct int64 `json:"-"`
	// ZoneAssumed means the same as in a [Promotion].
	ZoneAssumed bool `json:"-"`
}

// SaleTerms are the parts of a platform sale that ops choose.
type SaleTerms struct {
	Name            string `json:"name"`
	Description     string `json:"description"`
	Kind            Kind   `json:"kind" enum:"group_buy,flash_sale,custom"`
	StartsAt        Time   `json:"starts_at"`
	EndsAt          Time   `json:"ends_at"`
	TimeZone        string `json:"time_zone"`
	AnnounceAt      Time   `json:"announce_at"`
	EnrolUntil      Time   `json:"enrol_until"`
	MaxPricePercent int64  `json:"max_price_percent"`
}

// SaleState is where a platform sale is in its life. It is computed from the clock, so no task opens or closes a platform sale.
type SaleState string

// The states. A platform sale can be paused before its start too.
const (
	SaleScheduled  SaleState = "scheduled"
	SaleSelling    SaleState = "selling"
	SalePaused     SaleState = "paused"
	SaleEnded      SaleState = "ended"
	SaleTerminated SaleState = "terminated"
)

// Over reports whether the platform sale has finished.
func (s *PlatformSale) Over(now Time) bool { return s.TerminatedAt != 0 || now >= s.EndsAt }

// derive fills in what depends on the clock.
func (s *PlatformSale) derive(now Time) {
	s.Enrolling = !s.Over(now) && now < s.EnrolUntil
	switch {
	case s.TerminatedAt != 0:
		s.State = SaleTerminated
	case s.Over(now):
		s.State = SaleEnded
	case s.PausedAt != 0:
		s.State = SalePaused
	case now < s.StartsAt:
		s.State = SaleScheduled
	default:
		s.State = SaleSelling
	}
}

// record adds an event that shows the platform sale as it is now.
func (s *PlatformSale) record(log *events.Log, what events.Type, now Time, by Actor, detail events.Detail) {
	s.derive(now)
	log.Add(what, now, by.Origin(), events.Subject{PlatformSaleID: s.ID}, struct {
		*PlatformSale
		events.Detail
	}{s, detail})
}

// GetSale returns a platform sale.
func (s *Service) GetSale(db *gorm.DB, id int64) (sale PlatformSale, err error) {
	if err := db.Where("id = ?", id).Find(&sale).Error; err != nil || sale.ID == 0 {
		return sale, cmp.Or[error](err, problem.NotFound("there is no platform sale %d", id))
	}
	sale.derive(s.now())
	return sale, nil
}

func readPlatformSales(db *gorm.DB, ids []int64) (map[int64]*PlatformSale, error) {
	found, err := database.FindIn[*PlatformSale](db, "id", ids)
	sales := make(map[int64]*PlatformSale, len(found))
	for _, sale := range found {
		sales[sale.ID] = sale
	}
	return sales, err
}

// SaleFilter selects platform sales. A zero field selects all.
type SaleFilter struct {
	Kind     Kind
	SeriesID int64
	// Enrolling selects the platform sales that a merchant can enrol in now. Unfinished selects those that are not over.
	Enrolling, Unfinished bool
}

// ListSales returns a page of the platform sales that match f.
func (s *Service) ListSales(db *gorm.DB, f SaleFilter, page Page) (sales []PlatformSale, err error) {
	now, q := s.now(), db.Where(&PlatformSale{SaleTerms: SaleTerms{Kind: f.Kind}, SeriesID: f.SeriesID})
	if f.Enrolling || f.Unfinished {
		q = q.Where("ends_at > ? AND terminated_at = 0", now)
	}
	if f.Enrolling {
		q = q.Where("enrol_until > ?", now)
	}
	err = page.Of(q).Find(&sales).Error
	for i := range sales {
		sales[i].derive(now)
	}
	return sales, err
}

// SalesBetween returns the platform sales whose windows overlap [from, to), in the order of their starts. It leaves out their descriptions.
func (s *Service) SalesBetween(db *gorm.DB, from, to Time) (sales []PlatformSale, err error) {
	now := s.now()
	err = db.Omit("description").Where("ends_at > ? AND starts_at < ?", from, to).Order("starts_at, id").Find(&sales).Error
	for i := range sales {
		sales[i].derive(now)
	}
	return sales, err
}

// SaleCounts are the numbers of campaigns in a platform sale.
type SaleCounts struct {
	Total    int64 `json:"total"`
	ByReview struct {
		Approved int64 `json:"APPROVED"`
		Pending  int64 `json:"PENDING"`
		Rejected int64 `json:"REJECTED"`
	} `json:"by_review" gorm:"embedded"`
	ByState struct {
		Scheduled int64 `json:"scheduled"`
		Selling   int64 `json:"selling"`
		Paused    int64 `json:"paused"`
		Final     int64 `json:"final"`
	} `json:"by_state" gorm:"embedded"`
	Behind int64 `json:"behind" doc:"The campaigns whose stored state and events do not show the last change of the platform sale yet. That change already applies to their orders."`
}

// CountEnrolled counts the campaigns in a platform sale that the actor may see. The query reads the row of each one.
func (s *Service) CountEnrolled(db *gorm.DB, by Actor, sale PlatformSale) (counts SaleCounts, err error) {
	err = enrolled(db, sale.ID).Where(&Promotion{Terms: Terms{MerchantID: by.MerchantID}}).Select(`COUNT(*) AS total,
		SUM(review = 'APPROVED') AS approved, SUM(review = 'PENDING') AS pending, SUM(review = 'REJECTED') AS rejected,
		SUM(status = 'WAIT') AS scheduled, SUM(status = 'UNDERWAY') AS selling, SUM(option_status = 'CAN_OPEN') AS paused,
		SUM(closed_at <> 0) AS final, SUM(closed_at = 0 AND last_act < ?) AS behind`, sale.LastAct).Scan(&counts).Error
	return counts, err
}

// enrolled starts a query for a platform sale's campaigns.
func enrolled(db *gorm.DB, saleID int64) *gorm.DB {
	return database.ByIndex(db, "promotions", "promotions_sale").Where("promotions.platform_sale_id = ?", saleID)
}
