package api

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/promotion"
)

// declareAlso documents a second status of an operation, which has the same body as the usual status.
func declareAlso(op *huma.Operation, status int) {
	response := *op.Responses[strconv.Itoa(op.DefaultStatus)]
	response.Description = http.StatusText(status)
	op.Responses[strconv.Itoa(status)] = &response
}

// declareSheet says that an operation's reply is a file.
func declareSheet(op *huma.Operation) {
	file := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	op.Responses["200"].Content = map[string]*huma.MediaType{tabular.CSV.ContentType(): file, tabular.XLSX.ContentType(): file}
}

func operations(path *huma.PathItem) map[string]*huma.Operation {
	all := map[string]*huma.Operation{
		http.MethodGet: path.Get, http.MethodPost: path.Post, http.MethodPut: path.Put, http.MethodPatch: path.Patch, http.MethodDelete: path.Delete,
	}
	maps.DeleteFunc(all, func(_ string, op *huma.Operation) bool { return op == nil })
	return all
}

// suitGenerators adjusts the document for the clients that are generated from it. It lets every reply have unknown
// fields, because a later release may add some. It also lets an optional list or map in a request be null.
// Otherwise those clients would send an empty one, which does not mean the same as leaving it out.
func suitGenerators(document *huma.OpenAPI) {
	schemas, inReplies := document.Components.Schemas, map[*huma.Schema]bool{}
	var open func(s *huma.Schema)
	open = func(s *huma.Schema) {
		if s != nil && s.Ref != "" {
			s = schemas.SchemaFromRef(s.Ref)
		}
		if s == nil || inReplies[s] {
			return
		}
		inReplies[s] = true
		if values, ok := s.AdditionalProperties.(*huma.Schema); ok {
			open(values)
		} else if s.AdditionalProperties == false {
			s.AdditionalProperties = true // Generators take an absent value for false.
		}
		open(s.Items)
		for _, property := range s.Properties {
			open(property)
		}
	}
	for _, path := range document.Paths {
		for _, op := range operations(path) {
			for _, parameter := range op.Parameters {
				forbidNullLists(parameter.Schema)
			}
			for _, response := range op.Responses {
				for _, media := range response.Content {
					open(media.Schema)
				}
			}
			if response := op.Responses["default"]; response != nil { // huma takes this media type from the global huma.NewError.
				response.Content = map[string]*huma.MediaType{"application/problem+json": slices.Collect(maps.Values(response.Content))[0]}
			}
		}
	}
	for _, s := range schemas.Map() {
		for name, property := range s.Properties {
			forbidNullLists(property)
			if !inReplies[s] && (property.Type == huma.TypeArray || property.Type == huma.TypeObject) && !slices.Contains(s.Required, name) {
				property.Nullable = true
			}
		}
	}
}

// forbidNullLists undoes huma's default, by which any list may be null. Only a global setting would change that default.
func forbidNullLists(s *huma.Schema) {
	for ; s != nil && s.Type == huma.TypeArray; s = s.Items {
		s.Nullable = false
	}
}

type instantSchema struct{}

func (instantSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "date-time", Nullable: true}
}

type objectSchema struct{}

func (objectSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
}

// describeAs makes the document show the type T with the schema of the type Shown.
func describeAs[T, Shown any](registry huma.Registry) {
	registry.RegisterTypeAlias(reflect.TypeFor[T](), reflect.TypeFor[Shown]())
}

func describeTypes(registry huma.Registry) {
	humaError := reflect.Indirect(reflect.ValueOf(huma.NewError(0, ""))).Type()
	registry.RegisterTypeAlias(humaError, reflect.TypeFor[web.ProblemReply]())
	describeAs[written[promotion.Fields], promotion.Fields](registry)
	describeAs[written[promotionEdit], promotionEdit](registry)
	describeAs[written[promotion.SaleFields], promotion.SaleFields](registry)
	describeAs[written[platformSaleEdit], platformSaleEdit](registry)
	describeAs[written[promotion.Repeat], promotion.Repeat](registry)
	describeAs[promotion.Metadata, objectSchema](registry)
	describeAs[instant.Time, instantSchema](registry)
}

// describeFields copies the bounds of a campaign's fields from their table into the schemas.
func describeFields(registry huma.Registry) {
	for name, table := range map[string][]promotion.Field{
		"Fields": promotion.Table(), "PromotionEdit": promotion.Table(), "GoodsFields": promotion.GoodsTable(),
	} {
		for _, f := range table {
			s := registry.Map()[name].Properties[f.Name]
			switch s.Type {
			case huma.TypeInteger:
				s.Minimum, s.Maximum = new(float64(f.Least)), new(float64(f.Most))
				if slices.ContainsFunc(promotion.Kinds(), func(k promotion.Kind) bool { return !f.In(k) }) {
					s.Minimum = new(0.0)
				}
			case huma.TypeString:
				if f.Most > 0 {
					s.MaxLength = new(int(f.Most))
				}
			}
			s.PrecomputeMessages()
		}
	}
}
