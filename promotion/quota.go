package promotion

import (
	"encoding/json"

	"github.com/pintuan/pintuan/internal/problem"
)

// UnmarshalJSON distinguishes "quota": 0 from a quota that is left out.
func (g *GoodsFields) UnmarshalJSON(text []byte) error {
	type plain GoodsFields
	sent := struct {
		*plain
		Quota *int64 `json:"quota"`
	}{plain: (*plain)(g)}
	err := json.Unmarshal(text, &sent)
	if sent.Quota != nil {
		g.Quota, g.zeroQuota = *sent.Quota, *sent.Quota == 0
	}
	return err
}

// ZeroQuota is the refusal of a quota of 0. The database stores 0 for no limit, but a person who types 0 means to sell nothing.
func ZeroQuota() Error {
	return problem.Value(`must not be 0. To stop selling a SKU, use stop-goods, or "Stop" on the campaign's page. Before the start, you can also leave the SKU out. To sell with no limit, send "unlimited": true, tick "No limit" in the form, or write unlimited in a sheet`)
}

// quota returns the SKU's quota after the edit.
func (g GoodsFields) quota(had int64) int64 {
	if g.Quota == 0 && !g.Unlimited {
		return had
	}
	return g.Quota
}

// isLowerQuota reports whether quota lets fewer units sell than the other one. A quota of 0 means no limit.
func isLowerQuota(quota, than int64) bool { return quota != 0 && (than == 0 || quota < than) }

// checkUnits refuses the values of quota, unlimited, taken and stopped that saving would silently ignore. old is nil for a new campaign.
func checkUnits(given []GoodsFields, old *Promotion) (causes problem.List) {
	var had map[string]Goods
	if old != nil && given != nil {
		had = bySKU(old.Goods)
	}
	for i, g := range given {
		switch {
		case g.Unlimited && g.Quota != 0:
			causes.Add(problem.Field(goodsPath(i, "unlimited"), "cannot be true beside a quota: give one of the two"))
		case g.zeroQuota && g.Quota == 0 && !g.Unlimited && had[g.SKU].Quota != 0:
			causes.Add(ZeroQuota().At(goodsPath(i, "quota")))
		}
		if g.Stopped != nil && *g.Stopped != had[g.SKU].Stopped {
			causes.Add(problem.Field(goodsPath(i, "stopped"), "cannot be set: only stop-goods stops a SKU, and nothing undoes that"))
		}
		// Once a campaign has opened, orders keep changing the count, so any value may be one that the client has just read.
		if g.Taken != 0 && (old == nil || old.State == Scheduled) {
			causes.Add(problem.Field(goodsPath(i, "taken"), "cannot be set, since only orders take units: leave it out, and give the units that are left as the quota"))
		}
	}
	return causes
}
