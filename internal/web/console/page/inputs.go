package page

import (
	"cmp"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
)

// maxInputs bounds a form. Package url stops at 10,000, and a campaign of 1,000 SKUs in five tiers has 15 inputs for each SKU.
const maxInputs = 20_000

// parseForm is [http.Request.ParseForm] for a form of up to maxInputs.
func parseForm(r *http.Request) error {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); r.Method != http.MethodPost || kind != "application/x-www-form-urlencoded" {
		return r.ParseForm()
	}
	body, unread := io.ReadAll(r.Body)
	inputs, err := parseInputs(string(body))
	r.PostForm = inputs // ParseForm then adds the query, and leaves the body alone.
	return cmp.Or(unread, err, r.ParseForm())
}

// parseInputs is [url.ParseQuery] for up to maxInputs.
func parseInputs(text string) (all url.Values, err error) {
	all = url.Values{}
	if strings.Count(text, "&") >= maxInputs {
		return all, Unreadable()
	}
	for pair := range strings.SplitSeq(text, "&") {
		input, unread := url.ParseQuery(pair)
		for name, value := range input {
			all[name] = append(all[name], value...)
		}
		err = cmp.Or(err, unread)
	}
	return all, err
}
