package campaigns

import (
	"net/url"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// A quota of 0 is stored for no limit, but a person who types 0 means to sell nothing. So the form
// refuses a 0, a blank keeps the quota, and only a tick lifts a limit.

// quotaInput gives the quota of a line of an edit its tick, and says what a blank does.
func quotaInput(r *page.Request, line int, in page.Field, stored []promotion.Goods) page.Field {
	in.Unlimited = new(r.Field(goodsInput(line, "unlimited")))
	if i := slices.IndexFunc(stored, func(g promotion.Goods) bool { return g.SKU == r.Get(goodsInput(line, "sku")) }); i >= 0 {
		in.Example = ""
		if stored[i].StoppedByOps && !r.Operator() {
			in.Hint = r.Lang.T("Quota lowered by ops")
		}
	}
	return in
}

// quotaInputs fills in a quota and its tick, whose name is the quota's but for the end.
func quotaInputs(name string, quota int64) url.Values {
	tick := strings.TrimSuffix(name, "quota") + "unlimited"
	if quota == 0 {
		return url.Values{name: {""}, tick: {"on"}}
	}
	return url.Values{name: {page.Optional(quota)}, tick: {""}}
}

// quota returns the one that a line asks for, given the number that was read. was is the SKU as the form showed it, or nil for a new one.
// With no script, a number and a tick can come together. Then the one that has been changed counts.
func (f form) quota(line int, typed value, was values) value {
	name, ticked := goodsInput(line, "quota"), !f.Blank(goodsInput(line, "unlimited"))
	switch {
	case !f.Blank(name) && typed.Number == 0:
		f.AddNew(promotion.ZeroQuota().At(name))
	case ticked && (f.Blank(name) || typed == was["quota"]):
		return value{}
	case ticked && (was == nil || was["quota"].Number != 0):
		f.AddNew(problem.Field(name, "cannot be given beside a tick for no limit: remove one of the two"))
	case !f.Blank(name):
		return typed
	}
	return was["quota"]
}
