package promotion

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// Shift moves the times of many campaigns. A campaign that has opened keeps its start. An announcement moves with the start.
type Shift struct {
	IDs             []int64 `json:"ids" minItems:"1" maxItems:"1000"`
	StartsBySeconds int64   `json:"starts_by_seconds,omitempty" minimum:"-315360000" maximum:"315360000"`
	EndsBySeconds   int64   `json:"ends_by_seconds,omitempty" minimum:"-315360000" maximum:"315360000"`
	DryRun          bool    `json:"dry_run,omitempty"`
}

// Shift moves all the campaigns or none, by the same rules as [Service.SaveAll].
func (s *Service) Shift(tx *gorm.DB, by Actor, shift Shift) ([]Outcome, error) {
	const maxShifted = 1000
	causes := problem.Items("ids", len(shift.IDs), maxShifted)
	causes.Range("starts_by_seconds", shift.StartsBySeconds, -maxSeconds, maxSeconds)
	causes.Range("ends_by_seconds", shift.EndsBySeconds, -maxSeconds, maxSeconds)

	offsets := &offsets{Time(shift.StartsBySeconds) * instant.Second, Time(shift.EndsBySeconds) * instant.Second}
	edits := make([]Edit, len(shift.IDs))
	for i, id := range shift.IDs {
		edits[i] = Edit{ID: id, shift: offsets}
		if id <= 0 {
			causes.Add(problem.Field(fmt.Sprintf("ids[%d]", i), "must be a campaign's id"))
		}
	}
	if len(causes) > 0 {
		return nil, causes
	}
	return s.SaveAll(tx, by, edits, shift.DryRun)
}

type offsets struct{ start, end Time }

func (o offsets) move(p *Promotion) {
	p.EndsAt += o.end
	if p.State == Scheduled {
		p.StartsAt, p.AnnounceAt = p.StartsAt+o.start, shiftTime(p.AnnounceAt, o.start)
	}
}

// shiftTime moves a time, unless it is unset.
func shiftTime(t, by Time) Time {
	if t == 0 {
		return 0
	}
	return t + by
}
