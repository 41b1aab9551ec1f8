package sheet

import (
	"strings"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// checkSplits looks for a new campaign that is nearly the same as another in the sheet. Its rows were probably meant for that one.
func (t *table) checkSplits(all []campaign, merchantID string) {
	first := map[identity]*entry{}
	for _, c := range all {
		e := c[0]
		if e.Name == nil || e.refused != nil {
			continue
		}
		key := e.identity(merchantID).rough()
		switch other := first[key]; {
		case other == nil:
			first[key] = e
		case e.id == nil:
			t.checkSplit(e, other, merchantID)
		case other.id == nil:
			t.checkSplit(other, e, merchantID)
		}
	}
}

// checkSplit refuses a new campaign's row if its times are within a second of another's. Within a minute it only warns, because the
// difference may be meant. It may also come from LibreOffice, which saves a time just short of 10:00 as 09:59.
func (t *table) checkSplit(e, other *entry, merchantID string) {
	own, theirs, col := e.identity(merchantID), other.identity(merchantID), colEnd
	if own.name != theirs.name {
		col = colName
	} else if own.startsAt != theirs.startsAt {
		col = colStart
	}
	cause := problem.Value("is nearly the same as in row %d, so the rows could be one campaign or two: make it the same, or give each campaign its own name", other.number)
	switch apart := max(own.startsAt-theirs.startsAt, theirs.startsAt-own.startsAt, own.endsAt-theirs.endsAt, theirs.endsAt-own.endsAt); {
	case apart <= instant.Second:
		t.reject(e, col, cause)
	case apart <= instant.Minute:
		cause.Code = "split"
		t.warn(e.number, col, cause)
	}
}

// rough returns the identity with a rough name, and with its times rounded to five minutes.
func (i identity) rough() identity {
	const step = 5 * instant.Minute
	return identity{i.merchantID, roughName(i.name), i.platformSaleID, (i.startsAt + step/2) / step, (i.endsAt + step/2) / step}
}

// roughName returns a name without its letter case, the width of its letters, its spaces and a closing full stop.
func roughName(name string) string {
	return strings.TrimRight(strings.ReplaceAll(parse.Plain(name), " ", ""), ".。")
}
