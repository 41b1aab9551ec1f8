package promotion

import (
	"slices"

	"github.com/pintuan/pintuan/internal/events"
)

// State is where a campaign is in its life, in the two fields that shops know it by.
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

// Action is a transition that can be asked for.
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

// A campaign is missed when its whole window passes before it can open.
const (
	Ended      CloseCause = "ended"
	Terminated CloseCause = "terminated"
	Missed     CloseCause = "missed"
)

type transition struct {
	action Action // none where only the clock makes it
	from   []State
	to     State
	event  events.Type
	cause  CloseCause
}

// The state machine.
var (
	opening     = transition{Start, []State{Scheduled}, Selling, events.PromotionOpened, ""}
	pausing     = transition{Pause, []State{Selling}, Paused, events.PromotionPaused, ""}
	resuming    = transition{Resume, []State{Paused}, Selling, events.PromotionResumed, ""}
	terminating = transition{Terminate, []State{Scheduled, Selling, Paused}, Final, events.PromotionClosed, Terminated}
	ending      = transition{"", []State{Selling, Paused}, Final, events.PromotionClosed, Ended}
	missing     = transition{"", []State{Scheduled}, Final, events.PromotionClosed, Missed}

	actions = []transition{opening, pausing, resuming, terminating}
)

// Over reports whether the campaign has finished. The clock decides that,
// however late the task that will make it final.
func (p *Promotion) Over(now Time) bool { return p.State == Final || now >= p.EndsAt }

func (p *Promotion) dueToOpen(now Time) bool {
	return p.State == Scheduled && now >= p.StartsAt && !p.Over(now)
}

func (p *Promotion) allow(now Time) {
	p.AllowedActions = []Action{}
	for _, t := range actions {
		if !p.Over(now) && slices.Contains(t.from, p.State) {
			p.AllowedActions = append(p.AllowedActions, t.action)
		}
	}
}

// phase names the campaign's state for a message.
func (p *Promotion) phase(now Time) string {
	switch {
	case p.Over(now):
		return "over"
	case p.State == Scheduled:
		return "scheduled"
	case p.State == Paused:
		return "paused"
	default:
		return "selling"
	}
}
