package promotion

import (
	"slices"

	"github.com/pintuan/pintuan/internal/events"
)

// State is where a campaign is in its life, as the API's `status` and `option_status` show it.
type State struct {
	Status       string `json:"status" enum:"WAIT,UNDERWAY,END"`
	OptionStatus string `json:"option_status" enum:"NOTHING,CAN_CLOSE,CAN_OPEN"`
}

// The four states.
var (
	Scheduled = State{"WAIT", "NOTHING"}
	Selling   = State{"UNDERWAY", "CAN_CLOSE"}
	Paused    = State{"END", "CAN_OPEN"}
	Final     = State{"END", "NOTHING"}
)

// StateName is the one word for a [State]. The API shows it as `state`.
type StateName string

var stateNames = map[State]StateName{Scheduled: "scheduled", Selling: "selling", Paused: "paused", Final: "final"}

// State returns the state that has this name, or the zero State if none has.
func (n StateName) State() State {
	for state, name := range stateNames {
		if name == n {
			return state
		}
	}
	return State{}
}

// Action is a change of state that a user can ask for.
type Action string

// The actions.
const (
	Start     Action = "start"
	Pause     Action = "pause"
	Resume    Action = "resume"
	Terminate Action = "terminate"
)

// CloseCause is why a campaign turned final.
type CloseCause string

// The causes. A campaign that is not approved at its end is NotApproved. One whose whole window passed before it could open is Missed.
const (
	Ended       CloseCause = "ended"
	Terminated  CloseCause = "terminated"
	Missed      CloseCause = "missed"
	NotApproved CloseCause = "not_approved"
)

type transition struct {
	action Action // empty if only the clock causes the transition
	from   []State
	to     State
	event  events.Type
	cause  CloseCause
}

// The state machine.
var (
	opening          = transition{Start, []State{Scheduled}, Selling, events.PromotionOpened, ""}
	pausing          = transition{Pause, []State{Selling}, Paused, events.PromotionPaused, ""}
	resuming         = transition{Resume, []State{Paused}, Selling, events.PromotionResumed, ""}
	terminating      = transition{Terminate, []State{Scheduled, Selling, Paused}, Final, events.PromotionClosed, Terminated}
	ending           = transition{"", []State{Selling, Paused}, Final, events.PromotionClosed, Ended}
	missing          = transition{"", []State{Scheduled}, Final, events.PromotionClosed, Missed}
	endingUnapproved = transition{"", []State{Scheduled, Selling, Paused}, Final, events.PromotionClosed, NotApproved}
	// takingOverPause pauses a paused campaign again, which changes who can resume it. A pause by the platform
	// sale becomes the campaign's own, and a merchant's pause becomes one by ops.
	takingOverPause = transition{Pause, []State{Paused}, Paused, events.PromotionPaused, ""}

	actions = []transition{opening, pausing, resuming, terminating}
)

// Over reports whether the campaign has finished. It is over from its end time on, even if its close task has not run yet.
func (p *Promotion) Over(now Time) bool { return p.State == Final || now >= p.EndsAt }

// Held reports whether the campaign may not sell because it is not approved, or because its platform sale is paused.
func (p *Promotion) Held() bool { return !p.Approved() || p.PlatformSalePaused }

// DueToOpen reports whether the campaign should be selling by now, but has not been opened yet.
func (p *Promotion) DueToOpen(now Time) bool {
	return p.State == Scheduled && now >= p.StartsAt && !p.Over(now) && !p.Held()
}

// derive fills in the fields that are not stored: StateName and AllowedActions.
func (p *Promotion) derive(now Time) {
	p.StateName, p.AllowedActions = stateNames[p.State], []Action{}
	state := p.State
	if p.DueToOpen(now) { // Act opens such a campaign before it applies the action
		state = Selling
	}
	for _, t := range actions {
		from := slices.Contains(t.from, state) || t.action == Pause && p.PausedByPlatformSale
		barred := t.to == Selling && p.Held() || t.action == Start && p.PlatformSaleID != 0
		if from && !barred && !p.Over(now) {
			p.AllowedActions = append(p.AllowedActions, t.action)
		}
	}
}

// deriveFor is [Promotion.derive], with the actions that one actor may take.
func (s *Service) deriveFor(by Actor, p *Promotion, now Time) {
	p.derive(now)
	if by.isOps() && p.State == Paused && !p.PausedByOps && !p.PausedByPlatformSale && !p.Over(now) {
		p.AllowedActions = slices.Insert(p.AllowedActions, 0, Pause)
	}
	p.AllowedActions = slices.DeleteFunc(p.AllowedActions, func(a Action) bool {
		return a == Start && s.SubjectToReview(by, p) || a == Resume && p.PausedByOps && !by.isOps()
	})
}

// CheckAction returns the error that [Service.Act] would refuse the action with now, or nil. It does not look for SKU conflicts.
func (s *Service) CheckAction(by Actor, p Promotion, action Action) error {
	return s.checkAction(by, p, action, s.now())
}

func (s *Service) checkAction(by Actor, p Promotion, action Action, now Time) error {
	if p.DueToOpen(now) {
		opening.change(&p, now)
	}
	s.deriveFor(by, &p, now)
	starts := action == Start && p.State == Scheduled && !p.Over(now)
	resumes := action == Resume && p.State == Paused && !p.Over(now)
	switch {
	case starts && p.PlatformSaleID != 0:
		return p.refuse("not_editable", "a campaign in a platform sale starts only with its sale")
	case (starts || resumes) && !p.Approved():
		return p.refuse("not_approved", "the campaign is not approved")
	case starts && s.SubjectToReview(by, &p):
		return p.refuse("not_approved", "starting now changes the times that were approved: edit the start, and wait for the review")
	case resumes && p.PausedByOps && !by.isOps():
		return p.refuse("paused_by_ops", "ops have paused the campaign, so only ops can resume it")
	case resumes && p.PlatformSalePaused:
		return p.refuse("invalid_transition", "the campaign's platform sale is paused")
	case !slices.Contains(p.AllowedActions, action):
		return p.refuse("invalid_transition", "cannot %s a campaign that is %s", action, p.stateInWords(now))
	}
	return nil
}

// stateInWords names the campaign's state for a message.
func (p *Promotion) stateInWords(now Time) string {
	if p.Over(now) {
		return "over"
	}
	return string(stateNames[p.State])
}
