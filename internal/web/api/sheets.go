package api

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

func (s *server) sheetRoutes() {
	handle(s, route{
		pattern: "POST /promotions/import", summary: "Create and edit campaigns from a CSV or xlsx file, all or none",
		roles: managers, maxBytes: sheet.MaxBytes, work: limits.Sheet,
	}, s.importPromotions)

	export := route{pattern: "GET /promotions/export", summary: "Download campaigns as a sheet", roles: everyone, work: limits.Sheet}
	register(s, export, func(ctx context.Context, in *struct {
		PromotionFilter
		SheetFile
	}) (*huma.StreamResponse, error) {
		return download("campaigns", in.Format, func(w io.Writer) error {
			return s.Sheets.Export(ctx, w, actor(ctx, ""), in.Format, in.Lang, in.filters()...)
		}), nil
	})

	template := route{pattern: "GET /promotions/template", summary: "Download a sheet to fill in", roles: managers}
	register(s, template, func(ctx context.Context, in *struct {
		SheetFile
		TimeZone       string         `query:"time_zone" maxLength:"64" doc:"The zone of the example's rows. Without it, the import's zone applies to them."`
		Kind           promotion.Kind `query:"kind" enum:"group_buy,flash_sale,custom" default:"group_buy"`
		PlatformSaleID int64          `query:"platform_sale_id" minimum:"1" doc:"A platform sale to enrol in, which then sets the kind."`
	}) (*huma.StreamResponse, error) {
		return download("template", in.Format, func(w io.Writer) error {
			return s.Sheets.Template(ctx, w, sheet.TemplateOptions{
				Format: in.Format, Lang: in.Lang, TimeZone: in.TimeZone, Kind: in.Kind, PlatformSaleID: in.PlatformSaleID, Now: s.Engine.Now(),
			})
		}), nil
	})
}

type imported struct {
	promotion.Promotion
	Row    int          `json:"row" doc:"The campaign's first row in the sheet."`
	Effect sheet.Effect `json:"effect" enum:"new,changed,unchanged"`
}

type importReply struct {
	Items    []imported      `json:"items"`
	Warnings []problem.Cause `json:"warnings" doc:"Values that are allowed, but are probably mistakes."`
}

func (r importReply) write(w io.Writer) error {
	out := bufio.NewWriter(w) // Flush reports the first error of any write
	fmt.Fprint(out, `{"items":[`)
	for i := range r.Items {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		if err := marshal(out, &r.Items[i]); err != nil {
			return err
		}
	}
	fmt.Fprint(out, `],"warnings":`)
	err := marshal(out, r.Warnings)
	fmt.Fprint(out, "}")
	return cmp.Or(err, out.Flush())
}

func (s *server) importPromotions(ctx context.Context, in *struct {
	MerchantID     string `query:"merchant_id" maxLength:"128" doc:"The merchant of new campaigns whose rows name none."`
	PlatformSaleID int64  `query:"platform_sale_id" minimum:"1" doc:"The platform sale of new campaigns whose rows name none."`
	TimeZone       string `query:"time_zone" maxLength:"64" doc:"The zone of rows that name none."`
	Encoding       string `query:"encoding" maxLength:"40" doc:"The encoding of a CSV file with no byte-order mark, such as gbk. The default is UTF-8."`
	Worksheet      string `query:"worksheet" maxLength:"128" doc:"The worksheet to read, if several hold campaigns."`
	Reason         string `query:"reason" maxLength:"500" doc:"It goes into the events."`
	DryRun         bool   `query:"dry_run" doc:"Gives the same answer, but changes nothing. New campaigns have the id 0."`
	RawBody        []byte
}) (importReply, error) {
	result, err := s.Sheets.Import(ctx, actor(ctx, in.Reason), in.RawBody, sheet.Options{
		MerchantID: in.MerchantID, PlatformSaleID: in.PlatformSaleID, TimeZone: in.TimeZone, Encoding: in.Encoding, Worksheet: in.Worksheet, DryRun: in.DryRun,
	})
	items := make([]imported, len(result.Outcomes))
	for i, o := range result.Outcomes {
		items[i] = imported{o.Promotion, o.Row, o.Effect}
	}
	return importReply{items, append(problem.List{}, result.Warnings...)}, err
}

// SheetFile is the query of a sheet to download.
type SheetFile struct {
	Format tabular.Format `query:"format" enum:"csv,xlsx" default:"csv"`
	Lang   sheet.Language `query:"lang" enum:"en,zh" default:"en" doc:"The language of the headers, and of a campaign's kind, state and review."`
}
