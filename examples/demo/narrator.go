package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
)

// narrator prints the events of pintuan's feed and the lines of the shop's log. It invents no outcome.
type narrator struct {
	*stage
	out    io.Writer
	start  time.Time
	cursor string
	told   []string
}

func (n *narrator) say(who, format string, args ...any) {
	fmt.Fprintf(n.out, "%5.1fs  %-8s  %s\n", time.Since(n.start).Seconds(), who, fmt.Sprintf(format, args...))
}

type scene struct {
	title string
	play  func() error
}

func (n *narrator) perform(scenes []scene) error {
	for _, s := range scenes {
		fmt.Fprintf(n.out, "\n%s\n", s.title)
		if err := s.play(); err != nil {
			return err
		}
	}
	return nil
}

// await prints what happens until, for each of the beginnings, it has printed a line that starts so.
func (n *narrator) await(beginnings ...string) error {
	watchdog := time.AfterFunc(time.Minute, func() { n.stop(fmt.Errorf("gave up waiting for %q", beginnings)) })
	defer watchdog.Stop()
	return n.follow(func() bool {
		return !slices.ContainsFunc(beginnings, func(beginning string) bool {
			return !slices.ContainsFunc(n.told, func(line string) bool { return strings.HasPrefix(line, beginning) })
		})
	})
}

// follow prints what happens until enough returns true.
func (n *narrator) follow(enough func() bool) error {
	for !enough() {
		// The shop reacts to the feed, so print its lines after the events.
		said := len(n.shopSays)
		var feed struct {
			Items      []events.Event
			NextCursor string `json:"next_cursor"`
		}
		if err := n.api("ops", "GET /events?cursor="+cmp.Or(n.cursor, "0"), "", &feed); err != nil {
			return cmp.Or(context.Cause(n.ctx), err)
		}
		n.cursor = feed.NextCursor
		for _, e := range feed.Items {
			line, err := n.describe(e)
			if err != nil {
				return err
			}
			n.tell("pintuan", line)
		}
		for range said {
			n.tell("shop", <-n.shopSays)
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil
}

func (n *narrator) tell(who, line string) {
	n.told = append(n.told, line)
	n.say(who, "  %s", line)
}

// describe gives an event's type, what it is about, and what is of note in it.
func (n *narrator) describe(e events.Event) (string, error) {
	var data struct {
		Name, Reason string
		CancelReason string       `json:"cancel_reason"`
		StartsAt     instant.Time `json:"starts_at"`
		EndsAt       instant.Time `json:"ends_at"`
	}
	if err := json.Unmarshal(e.Data, &data); err != nil {
		return "", err
	}
	line := string(e.Type)
	switch {
	case e.OrderNo != "":
		line += " " + e.OrderNo
	case e.TeamID != 0:
		line += fmt.Sprintf(" #%d", e.TeamID)
	case e.PromotionID != 0, e.PlatformSaleID != 0:
		line += fmt.Sprintf(" %q", data.Name)
	}
	if why := cmp.Or(e.Cause, data.CancelReason, data.Reason, e.Reason); why != "" {
		line += " (" + why + ")"
	}
	if _, moved := e.Changes["starts_at"]; moved {
		line += fmt.Sprintf(", now starts at %.1fs", data.StartsAt.Std().Sub(n.start).Seconds())
	}
	if _, moved := e.Changes["ends_at"]; moved {
		line += fmt.Sprintf(", now ends at %.1fs", data.EndsAt.Std().Sub(n.start).Seconds())
	}
	if e.WokenBy != "" && e.RefundID == 0 && e.Type != events.PromotionAnnounced { // which may wait for an approval
		line += fmt.Sprintf(", %d ms after it was due", e.OccurredAt-e.ScheduledAt)
	}
	return line, nil
}
