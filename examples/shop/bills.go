package main

import (
	"fmt"
	"net/http"
	"net/url"
)

// bills answers with a buyer's latest orders as they are now, newest first. An order that waits for its team has that team too.
// A real shop takes the buyer from its own sign-in, and never from the request.
func (s *shop) bills(w http.ResponseWriter, r *http.Request) {
	buyerID := r.FormValue("buyer_id")
	if buyerID == "" { // Without this filter, the list would have every buyer's orders.
		answer(w, nil, badRequest("buyer_id is required"))
		return
	}
	var list struct {
		Items []bill `json:"items"`
	}
	query := url.Values{"buyer_id": {buyerID}, "merchant_id": {s.merchant}, "newest": {"true"}}
	err := s.pintuan.get(r.Context(), "/orders?"+query.Encode(), &list)
	for i := 0; i < len(list.Items) && err == nil; i++ {
		if b := &list.Items[i]; b.Status == "PAID" {
			err = s.pintuan.get(r.Context(), fmt.Sprint("/teams/", b.TeamID), &b.Team)
		}
	}
	answer(w, &list, err)
}
