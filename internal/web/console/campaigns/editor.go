package campaigns

import (
	"net/url"

	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// editor is the page of the campaign form.
type editor struct {
	promotion.Promotion
	// Opened locks the inputs that an opened campaign would refuse. AsApproved locks all that only ops can still change.
	Opened, AsApproved bool
	// Sections are the inputs of the terms, and Lines those of the goods.
	Sections map[string][]page.Field
	Lines    [][]page.Field
	// Theirs is what others did while the form was being filled in, and Dropped what that has made impossible.
	Theirs  []history.Entry
	Dropped []page.Clash
	// Unfinished is set while an earlier end waits to be confirmed, and NewMerchant while that does.
	Unfinished  *unfinished
	NewMerchant string
	// Warnings are likely slips that wait to be confirmed, and Warned stands for them.
	Warnings []page.Complaint
	Warned   string
	// Sale is the platform sale that it enrols in, if any. Reviewed is set if ops look at what is saved.
	Sale     promotion.PlatformSale
	Reviewed bool
}

func (h Pages) showEditor(r *page.Request, e editor) (err error) {
	var frozen url.Values
	var base draft
	if e.ID == 0 {
		e.Kind, e.PlatformSaleID = Kind(r.Form), page.Integer(r.Get("platform_sale_id"))
	} else {
		base = draftOf(e.Terms)
	}
	e.Opened, e.Reviewed = e.ID != 0 && stateAt(e.Promotion, r.Now) != promotion.Scheduled, h.Promotions.SubjectToReview(r.Actor(), &e.Promotion)
	if e.Opened {
		frozen, e.AsApproved = base.inputs(false), e.Reviewed && e.Approved()
	}
	if e.PlatformSaleID != 0 {
		if e.Sale, err = h.Promotions.GetSale(h.DB.WithContext(r.Ctx), e.PlatformSaleID); err != nil {
			return err
		}
	}
	f := form{r.Form}
	chosen := f.chosen(base)
	e.Sections = map[string][]page.Field{}
	for _, about := range promotion.Table() {
		if e.AsApproved && about.Name != "ends_at" && about.Editable != nil {
			about.Editable = []promotion.State{promotion.Scheduled}
		}
		in := f.input(about.Name, about, frozen)
		in.Required = about.Required
		switch {
		case !chosen.asks(about), e.ID != 0 && about.Editable == nil, about.Name == "merchant_id" && !r.Operator():
			continue
		case e.ID != 0 && about.Name == "starts_at": // which only a new campaign may leave blank
			in.Hint, in.Required = "", true
		}
		e.Sections[about.Section] = append(e.Sections[about.Section], in)
	}
	lines := f.goodsCount()
	if !e.Opened && (lines == 0 || !r.Blank(goodsInput(lines-1, "sku"))) { // one to spare, which the script copies for more
		lines++
	}
	e.Lines = make([][]page.Field, lines)
	for _, about := range promotion.GoodsTable() {
		for i := range lines {
			in := f.input(goodsInput(i, about.Name), about, frozen)
			if about.Name == "quota" && e.ID != 0 {
				in = quotaInput(r, i, in, e.Goods)
			}
			e.Lines[i] = append(e.Lines[i], in)
		}
	}
	return r.Show("edit", e)
}
