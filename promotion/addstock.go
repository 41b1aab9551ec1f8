package promotion

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
)

// Addition asks for more units of one SKU.
type Addition struct {
	SKU   string `json:"sku" maxLength:"128"`
	Units int64  `json:"units" minimum:"1" maximum:"1000000000" doc:"How much to raise the quota by."`
}

// AddStock raises a SKU's quota, by the same rules as an edit. It needs no version, because it adds to whatever the quota is under the campaign's lock.
func (s *Service) AddStock(tx *gorm.DB, by Actor, id int64, add Addition) (Promotion, error) {
	p, err := lockStored(tx, by, id)
	if err == nil && p.PlatformSaleID != 0 { // The edit needs this lock, which comes before the platform sale's own.
		err = lockPlatformSaleTerms(tx, database.Shared)
	}
	if err == nil {
		err = s.CatchUp(tx, p)
	}
	if err != nil {
		return Promotion{}, err
	}
	i, err := p.indexOf(add.SKU)
	if err == nil {
		err = p.Goods[i].checkAddition(add.Units)
	}
	if err != nil {
		return Promotion{}, err
	}
	goods := p.fields().Goods
	goods[i].Quota += add.Units
	saved, err := s.Save(tx, by, Edit{ID: id, Version: p.Version, Fields: Fields{Goods: goods}})
	if causes := problem.Causes(err); causes != nil && causes[0].Field != "reason" { // The edit names goods and their quotas, which this request lacks.
		return saved, causes[0].At("sku")
	}
	return saved, err
}

func (g Goods) checkAddition(units int64) error {
	switch {
	case g.Stopped:
		return StoppedSKU().At("sku")
	case g.Quota == 0:
		return problem.Refuse("not_editable", "has no limit, so there is no quota to add to").At("sku")
	case g.Quota == maxUnits:
		return problem.Refuse("not_editable", "already has the highest quota that is allowed").At("sku")
	}
	var causes problem.List
	causes.Range("units", units, 1, maxUnits-g.Quota)
	return causes.Err()
}
