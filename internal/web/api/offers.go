package api

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/pintuan/pintuan/internal/storefront"
)

// A lookup is answered from memory, so reading its body and writing its reply are most of its cost. This file makes both cheap.

// unmarshal reads every body that huma decodes. The body has passed input.Check.
func unmarshal(body []byte, into any) error {
	lookup, ok := into.(*storefront.Lookup)
	if !ok || bytes.ContainsRune(body, '\\') { // gjson reads some broken escapes differently.
		return json.Unmarshal(body, into)
	}
	lookup.Items = make([]storefront.Product, 0, bytes.Count(body, []byte(`"sku"`)))
	if items := gjson.GetBytes(body, "items"); items.IsArray() {
		for _, item := range items.ForEach {
			lookup.Items = append(lookup.Items, storefront.Product{MerchantID: item.Get("merchant_id").Str, SKU: item.Get("sku").Str})
		}
	}
	return nil
}

// offerWriter writes the replies to lookups. The zero value is ready to use.
type offerWriter struct{ buffers sync.Pool }

// marshal writes a lookup's reply with its length, so that it is not sent in chunks. It leaves any other reply to [marshal].
func (o *offerWriter) marshal(w io.Writer, reply any) error {
	offers, ok := reply.(storefront.Offers)
	if !ok {
		return marshal(w, reply)
	}
	body, ok := o.buffers.Get().(*[]byte)
	if !ok {
		body = new([]byte)
	}
	defer o.buffers.Put(body)
	*body = append(offers.AppendJSON((*body)[:0]), '\n')
	w.(http.ResponseWriter).Header().Set("Content-Length", strconv.Itoa(len(*body)))
	_, err := w.Write(*body)
	return err
}
