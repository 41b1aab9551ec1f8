package console

import (
	"net/url"

	"github.com/pintuan/pintuan/promotion"
)

// editor is the page of the campaign form.
type editor struct {
	promotion.Promotion
	// Opened locks the inputs that an opened campaign would refuse. AsApproved locks all that only ops can still change.
	Opened, AsApproved bool
	// Sections are the inputs of the terms, and Lines those of the goods.
	Sections map[string][]field
	Lines    [][]field
	// Theirs is what others did while the form was being filled in, and Dropped what that has made impossible.
	Theirs  []entry
	Dropped []clash
	// Unfinished is set while an earlier end waits to be confirmed, and NewMerchant while that does.
	Unfinished  *unfinished
	NewMerchant string
	// Warnings are likely slips that wait to be confirmed, and Warned stands for them.
	Warnings []complaint
	Warned   string
	// Sale is the platform sale that it enrols in, if any. Reviewed is set if ops look at what is saved.
	Sale     promotion.PlatformSale
	Reviewed bool
}

func (h campaignPages) showEditor(r *request, e editor) (err error) {
	var frozen url.Values
	var base draft
	if e.ID == 0 {
		e.Kind, e.PlatformSaleID = r.kind(), integer(r.Get("platform_sale_id"))
	} else {
		base = draftOf(e.Terms)
	}
	e.Opened, e.Reviewed = e.ID != 0 && stateAt(e.Promotion, r.Now) != promotion.Scheduled, h.promotions.Reviews(r.actor(), &e.Promotion)
	if e.Opened {
		frozen, e.AsApproved = base.inputs(false), e.Reviewed && e.Approved()
	}
	if e.PlatformSaleID != 0 {
		if e.Sale, err = h.promotions.GetSale(h.db.WithContext(r.ctx), e.PlatformSaleID); err != nil {
			return err
		}
	}
	chosen := r.chosen(base)
	e.Sections = map[string][]field{}
	for _, about := range promotion.Table() {
		if e.AsApproved && about.Name != "ends_at" && about.Editable != nil {
			about.Editable = []promotion.State{promotion.Scheduled}
		}
		in := r.input(about.Name, about, frozen)
		in.Required = about.Required
		switch {
		case !chosen.asks(about), e.ID != 0 && about.Editable == nil, about.Name == "merchant_id" && !r.Operator():
			continue
		case e.ID != 0 && about.Name == "starts_at": // which only a new campaign may leave blank
			in.Hint, in.Required = "", true
		}
		e.Sections[about.Section] = append(e.Sections[about.Section], in)
	}
	lines := r.goodsCount()
	if !e.Opened && (lines == 0 || !r.blank(goodsInput(lines-1, "sku"))) { // one to spare, which the script copies for more
		lines++
	}
	e.Lines = make([][]field, lines)
	for _, about := range promotion.GoodsTable() {
		for i := range lines {
			in := r.input(goodsInput(i, about.Name), about, frozen)
			if about.Name == "quota" && e.ID != 0 {
				in = r.quotaInput(i, in, e.Goods)
			}
			e.Lines[i] = append(e.Lines[i], in)
		}
	}
	return r.show("edit", e)
}
