package storefront

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unsafe"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/offerlog"
	"github.com/pintuan/pintuan/internal/orders"
)

const (
	// maxBytes bounds the memory's entries.
	maxBytes = 64 << 20
	// An entry lasts from one lifetime to two. The spread keeps the entries of a busy node from all expiring at once.
	lifetime = 5 * instant.Minute
)

// memory has the products that a node has looked up lately. All its entries are as of the last read of the log of changes,
// except for their stock. Only one goroutine may use it at a time.
type memory struct {
	db     *database.DB
	orders *orders.Service
	log    offerlog.Reader

	entries     map[Product]*entry
	bytes, most int
}

// entry has every campaign that can be on offer for a product before the entry expires. A product may have none.
type entry struct {
	listings  []listing
	expiresAt instant.Time
}

// size estimates the bytes that an entry takes.
func (e *entry) size(p Product) int {
	const overhead = 144 // the entry, its place in a map that is half full, and what the allocator rounds up
	size := overhead + len(p.MerchantID) + len(p.SKU) + cap(e.listings)*int(unsafe.Sizeof(listing{}))
	for i := range e.listings {
		size += len(e.listings[i].terms.Name) + len(e.listings[i].terms.Title) + cap(e.listings[i].terms.Tiers)*int(unsafe.Sizeof(OfferTier{}))
	}
	return size
}

// recall returns an entry for each of the products. The entries show every change that has committed before the call.
func (m *memory) recall(ctx context.Context, now instant.Time, products []Product) ([]*entry, error) {
	defer m.trim()
	db := m.db.WithContext(ctx)
	entries, missing := m.find(now, products)
	if len(missing) == 0 {
		changed, err := m.follow(db)
		if err != nil {
			return nil, err
		}
		if changed {
			entries, missing = m.find(now, products)
		}
	}
	if len(missing) > 0 {
		// The log is read in the same snapshot. Otherwise an entry could show a change that a failover then loses unnoticed.
		err := m.db.Snapshot(ctx, func(tx *gorm.DB) error {
			if _, err := m.follow(tx); err != nil {
				return err
			}
			_, missing = m.find(now, products)
			return m.load(tx, now, missing)
		})
		if err != nil {
			return nil, err
		}
		entries, _ = m.find(now, products)
	}
	return entries, m.refreshStock(ctx, now, products, entries)
}

// find returns an entry or nil for each of the products, and the products that have none.
func (m *memory) find(now instant.Time, products []Product) (entries []*entry, missing map[Product]bool) {
	entries, missing = make([]*entry, len(products)), map[Product]bool{}
	for i, p := range products {
		if e := m.entries[p]; e != nil && now < e.expiresAt {
			entries[i] = e
		} else {
			missing[p] = true
		}
	}
	return entries, missing
}

// follow reads the log, and forgets the entries that are outdated. It reports whether the log had any change.
func (m *memory) follow(db *gorm.DB) (bool, error) {
	changes, err := m.log.Next(db)
	merchants := map[string]bool{}
	for _, c := range changes {
		switch c.Scope {
		case offerlog.OneSKU:
			m.forget(Product{c.MerchantID, c.SKU})
		case offerlog.OneMerchant:
			merchants[c.MerchantID] = true
		default:
			m.entries, m.bytes = map[Product]*entry{}, 0
		}
	}
	if len(merchants) > 0 {
		for p := range m.entries {
			if merchants[p.MerchantID] {
				m.forget(p)
			}
		}
	}
	return len(changes) > 0, err
}

// load reads the products' entries from the database.
func (m *memory) load(tx *gorm.DB, now instant.Time, products map[Product]bool) error {
	for some := range slices.Chunk(slices.Collect(maps.Keys(products)), maxLookedUp) {
		expiresAt := now + lifetime + rand.N(lifetime)
		listings, err := m.readListings(tx, now, expiresAt, some)
		if err != nil {
			return err
		}
		for _, p := range some {
			m.forget(p)
			e := &entry{listings[p], expiresAt}
			m.entries[Product{strings.Clone(p.MerchantID), strings.Clone(p.SKU)}] = e // p may be part of a request's body
			m.bytes += e.size(p)
		}
	}
	return nil
}

func (m *memory) forget(p Product) {
	if e := m.entries[p]; e != nil {
		m.bytes -= e.size(p)
		delete(m.entries, p)
	}
}

// trim forgets entries at random until the rest fit.
func (m *memory) trim() {
	for p := range m.entries {
		if m.bytes <= m.most {
			return
		}
		m.forget(p)
	}
}
