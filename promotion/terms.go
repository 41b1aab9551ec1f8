package promotion

// Terms are what a merchant chooses. [Table] describes them.
type Terms struct {
	MerchantID        string   `json:"merchant_id"`
	Kind              Kind     `json:"kind" enum:"group_buy,flash_sale,custom"`
	PlatformSaleID    int64    `json:"platform_sale_id"`
	Name              string   `json:"name"`
	Title             string   `json:"title"`
	Description       string   `json:"description"`
	StartsAt          Time     `json:"starts_at"`
	EndsAt            Time     `json:"ends_at"`
	TimeZone          string   `json:"time_zone"`
	AnnounceAt        Time     `json:"announce_at"`
	RemindSeconds     int64    `json:"remind_seconds"`
	TeamSize          int64    `json:"team_size"`
	TeamTTLSeconds    int64    `json:"team_ttl_seconds"`
	TeamRemindSeconds int64    `json:"team_remind_seconds"`
	PayTimeoutSeconds int64    `json:"pay_timeout_seconds"`
	PayGraceSeconds   int64    `json:"pay_grace_seconds"`
	VirtualFillMin    int64    `json:"virtual_fill_min"`
	NewBuyersOnly     bool     `json:"new_buyers_only"`
	LimitPerOrder     int64    `json:"limit_per_order"`
	LimitPerBuyer     int64    `json:"limit_per_buyer"`
	Currency          string   `json:"currency"`
	Metadata          Metadata `json:"metadata"`
	Goods             []Goods  `json:"goods,omitzero" required:"false" gorm:"-"`
}

// Fields are the terms that an edit sets. A nil field keeps its value, or takes its default in a new campaign.
type Fields struct {
	MerchantID        *string       `json:"merchant_id,omitempty" doc:"Required, unless the key has one. It never changes."`
	Kind              *Kind         `json:"kind,omitempty" enum:"group_buy,flash_sale,custom" doc:"The default is group_buy. It never changes."`
	PlatformSaleID    *int64        `json:"platform_sale_id,omitempty" doc:"The platform sale to enrol in, which sets the kind and the times. It never changes."`
	Name              *string       `json:"name,omitempty" doc:"Required."`
	Title             *string       `json:"title,omitempty"`
	Description       *string       `json:"description,omitempty"`
	StartsAt          *Time         `json:"starts_at,omitempty" doc:"At most a minute ago. The default is now."`
	EndsAt            *Time         `json:"ends_at,omitempty" doc:"Required. The first instant at which nothing is sold, up to ten years and a month ahead."`
	TimeZone          *string       `json:"time_zone,omitempty" doc:"An IANA name, for display and for repeats. The default is PINTUAN_TIME_ZONE."`
	AnnounceAt        *Time         `json:"announce_at,omitempty" doc:"The time from which the storefront may show the coming price. It must not be after the start. An empty string removes it."`
	RemindSeconds     *int64        `json:"remind_seconds,omitempty" doc:"How long before the start, and the end, to send an event. The default, 0, is never."`
	TeamSize          *int64        `json:"team_size,omitempty" doc:"Required for a group-buy, and at least 2."`
	TeamTTLSeconds    *int64        `json:"team_ttl_seconds,omitempty" doc:"How long a team has from its leader's payment. The default is 86400, and 0 is until the end."`
	TeamRemindSeconds *int64        `json:"team_remind_seconds,omitempty" doc:"How long before a forming team expires to send an event. The default, 0, is never."`
	PayTimeoutSeconds *int64        `json:"pay_timeout_seconds,omitempty" doc:"The default is 1800, or 300 in a flash sale. An edit applies only to new orders."`
	PayGraceSeconds   *int64        `json:"pay_grace_seconds,omitempty" doc:"How long after pay_by an unpaid order waits for the notice of a payment that was made in time. The default is a fifth of pay_timeout_seconds, and at most 60. An edit applies only to new orders."`
	VirtualFillMin    *int64        `json:"virtual_fill_min,omitempty" doc:"A team with this many paid members succeeds at its deadline. The default, 0, is never."`
	NewBuyersOnly     *bool         `json:"new_buyers_only,omitempty" doc:"Anyone can open a team, and only a new buyer can join one."`
	LimitPerOrder     *int64        `json:"limit_per_order,omitempty" doc:"In units. The default, 0, is no limit."`
	LimitPerBuyer     *int64        `json:"limit_per_buyer,omitempty" doc:"In units. The default, 0, is no limit."`
	Currency          *string       `json:"currency,omitempty" doc:"An ISO 4217 code. The default is CNY."`
	Metadata          *Metadata     `json:"metadata,omitempty" doc:"The shop's own data, up to 8 KiB. It replaces the whole object."`
	Goods             []GoodsFields `json:"goods,omitempty" maxItems:"1000" doc:"Required, unless the kind is custom. It replaces the whole list."`
	// UTCOffset is the offset, in seconds, that the request's times were written with. If no TimeZone is given
	// and the default zone has a different offset, a later repeat must name its zone.
	UTCOffset int `json:"-"`
}

const (
	maxID       = 128
	maxName     = 200
	maxTeamSize = 10_000
	maxSeconds  = 315_360_000 // ten years
	maxUnits    = 1_000_000_000
	maxRowID    = 1<<53 - 1 // the largest integer that every JSON reader keeps exactly
)

// table has a row for each of the terms except the goods. The console shows the fields in this order.
var table = []Field{{
	Name: "merchant_id", Type: IDField, Most: maxID, Required: true,
	accessors: text(func(t *Terms, f *Fields) (*string, **string) { return &t.MerchantID, &f.MerchantID }),
}, {
	Name: "kind", Type: KindField, Required: true, Default: Value{Text: string(GroupBuy)}, FromPlatformSale: true,
	accessors: text(func(t *Terms, f *Fields) (*Kind, **Kind) { return &t.Kind, &f.Kind }),
}, {
	Name: "platform_sale_id", Type: ReferenceField, Most: maxRowID,
	accessors: number(func(t *Terms, f *Fields) (*int64, **int64) { return &t.PlatformSaleID, &f.PlatformSaleID }),
}, {
	Name: "name", Type: TextField, Most: maxName, Required: true, Editable: untilFinal,
	accessors: text(func(t *Terms, f *Fields) (*string, **string) { return &t.Name, &f.Name }),
}, {
	Name: "title", Type: TextField, Most: maxName, Editable: untilFinal,
	accessors: text(func(t *Terms, f *Fields) (*string, **string) { return &t.Title, &f.Title }),
}, {
	Name: "description", Type: LongTextField, Most: 10_000, Editable: untilFinal,
	accessors: text(func(t *Terms, f *Fields) (*string, **string) { return &t.Description, &f.Description }),
}, {
	Name: "starts_at", Type: TimeField, Editable: untilOpen, FromPlatformSale: true, rule: checkStart,
	accessors: number(func(t *Terms, f *Fields) (*Time, **Time) { return &t.StartsAt, &f.StartsAt }),
}, {
	Name: "ends_at", Type: TimeField, Required: true, Editable: untilFinal, FromPlatformSale: true, rule: checkEnd,
	accessors: number(func(t *Terms, f *Fields) (*Time, **Time) { return &t.EndsAt, &f.EndsAt }),
}, {
	Name: "time_zone", Type: ZoneField, Most: 64, Required: true, Default: Value{Text: "UTC"}, Editable: untilOpen,
	accessors: text(func(t *Terms, f *Fields) (*string, **string) { return &t.TimeZone, &f.TimeZone }),
}, {
	Name: "announce_at", Type: TimeField, Editable: untilOpen, FromPlatformSale: true, rule: checkAnnouncement,
	accessors: number(func(t *Terms, f *Fields) (*Time, **Time) { return &t.AnnounceAt, &f.AnnounceAt }),
}, {
	Name: "remind_seconds", Type: SecondsField, Most: maxSeconds, Editable: untilFinal,
	accessors: number(func(t *Terms, f *Fields) (*int64, **int64) { return &t.RemindSeconds, &f.RemindSeconds }),
}, {
	Name: "team_size", Type: CountField, only: Kind.HasTeams, Least: 2, Most: maxTeamSize, Required: true, Editable: untilOpen,
	accessors: number(func(t *Terms, f *Fields) (*int64, **int64) { return &t.TeamSize, &f.TeamSize }),
}, {
	Name: "team_ttl_seconds", Type: SecondsField, only: Kind.HasTeams, Most: maxSeconds, Default: Value{Number: 86_400}, Editable: untilOpen,
	accessors: number(func(t *Terms, f *Fields) (*int64, **int64) { return &t.TeamTTLSeconds, &f.TeamTTLSeconds }),
}, {
	Name: "team_remind_seconds", Type: SecondsField, only: Kind.HasTeams, Most: maxSeconds, Editable: untilOpen,
	accessors: number(func(t *Terms, f *Fields) (*int64, **int64) { return &t.TeamRemindSeconds, &f.TeamRemindSeconds }),
}, {
	Name: "pay_timeout_seconds", Type: SecondsField, only: Kind.Sells, Least: 1, Most: maxSeconds, Required: true, Default: Value{Number: 1800}, Editable: untilFinal,
	accessors: number(func(t *Terms, f *Fields) (*int64, **int64) { return &t.PayTimeoutSeconds, &f.PayTimeoutSeconds }),
	derive:    func(t *Terms) Value { return Value{Number: t.Kind.traits().payTimeoutSeconds} },
}, {
	Name: "pay_grace_seconds", Type: SecondsField, only: Kind.Sells, Most: 3600, Editable: untilFinal,
	accessors: number(func(t *Terms, f *Fields) (*int64, **int64) { return &t.PayGraceSeconds, &f.PayGraceSeconds }),
	derive:    func(t *Terms) Value { return Value{Number: min(60, max(t.PayTimeoutSeconds, 0)/5)} },
}, {
	Name: "virtual_fill_min", Type: CountField, only: Kind.HasTeams, Most: maxTeamSize, Editable: untilOpen, rule: checkVirtualFill,
	accessors: number(func(t *Terms, f *Fields) (*int64, **int64) { return &t.VirtualFillMin, &f.VirtualFillMin }),
}, {
	Name: "new_buyers_only", Type: FlagField, only: Kind.HasTeams, Most: 1, Editable: untilOpen,
	accessors: flag(func(t *Terms, f *Fields) (*bool, **bool) { return &t.NewBuyersOnly, &f.NewBuyersOnly }),
}, {
	Name: "limit_per_order", Type: CountField, only: Kind.Sells, Most: maxUnits, Editable: untilOpen,
	accessors: number(func(t *Terms, f *Fields) (*int64, **int64) { return &t.LimitPerOrder, &f.LimitPerOrder }),
}, {
	Name: "limit_per_buyer", Type: CountField, only: Kind.Sells, Most: maxUnits, Editable: untilOpen,
	accessors: number(func(t *Terms, f *Fields) (*int64, **int64) { return &t.LimitPerBuyer, &f.LimitPerBuyer }),
}, {
	Name: "currency", Type: CurrencyField, Most: 3, Required: true, Default: Value{Text: "CNY"}, Editable: untilOpen,
	accessors: text(func(t *Terms, f *Fields) (*string, **string) { return &t.Currency, &f.Currency }),
}, {
	Name: "metadata", Type: MetadataField, Editable: untilFinal,
	accessors: text(func(t *Terms, f *Fields) (*Metadata, **Metadata) { return &t.Metadata, &f.Metadata }),
}}
