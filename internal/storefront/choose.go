package storefront

import (
	"cmp"
	"slices"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
)

func (l *listing) upcoming(now instant.Time) bool { return l.unopened && now < l.terms.StartsAt }

func (l *listing) over(now instant.Time) bool { return now >= l.terms.EndsAt }

func (l *listing) soldOut() bool {
	return l.quota > 0 && (l.taken >= l.quota || l.terms.TeamSize > 0 && orders.TeamsSoldOut(&l.teams, l.terms.TeamSize-l.emptySeats))
}

// outranks reports whether the listing will keep an everyday campaign from opening new orders at a time, if its stock lasts.
func (l *listing) outranks(at instant.Time) bool {
	return l.enrolled && !l.upcoming(at) && !l.over(at) && !l.soldOut()
}

// offer returns the offer at a time.
func (l *listing) offer(now instant.Time) *Offer {
	o := new(l.terms)
	if l.quota > 0 {
		o.Left = new(max(l.quota-l.taken, 0)) // The stock may have been read just after an edit that raised the quota.
	}
	switch {
	case l.upcoming(now):
		o.State = OfferUpcoming
	case l.paused:
		o.State = OfferPaused
	case l.soldOut():
		o.State = OfferSoldOut
	default:
		o.State = OfferSelling
	}
	if o.State == OfferSelling && o.TeamSize > 0 {
		o.CanOpen, o.Tiers = l.canOpen(o.TeamSize), slices.Clone(o.Tiers)
		for i, t := range o.Tiers {
			o.Tiers[i].CanOpen = l.canOpen(t.TeamSize)
		}
	}
	return o
}

func (l *listing) canOpen(size int64) bool {
	return orders.CanOpen(l.teams.Spare(), 1, size-l.emptySeats)
}

// choose sets the product's offers at a time.
func (p *ProductOffers) choose(listings []listing, now instant.Time) {
	startsOutranked := func(l *listing) bool {
		return !l.enrolled && slices.ContainsFunc(listings, func(other listing) bool { return other.outranks(l.terms.StartsAt) })
	}
	var current, next *listing
	var saleStarts instant.Time
	for i := range listings {
		switch l := &listings[i]; {
		case l.over(now):
		case !l.upcoming(now):
			if current == nil || l.outranks(now) || !l.enrolled && !current.outranks(now) {
				current = l
			}
		default:
			if l.enrolled {
				saleStarts = soonest(saleStarts, l.terms.StartsAt)
			}
			if l.announceAt != 0 && l.announceAt <= now && (next == nil || l.terms.StartsAt < next.terms.StartsAt) && !startsOutranked(l) {
				next = l
			}
		}
	}
	if current != nil {
		p.Current, p.ValidUntil = current.offer(now), current.terms.EndsAt
		if !current.enrolled {
			p.ValidUntil = soonest(p.ValidUntil, saleStarts)
		}
	}
	if next != nil {
		p.Next, p.ValidUntil = next.offer(now), soonest(p.ValidUntil, next.terms.StartsAt)
	}
}

// soonest returns the earlier of two times. A time of 0 stands for never.
func soonest(a, b instant.Time) instant.Time { return min(cmp.Or(a, b), cmp.Or(b, a)) }
