package web_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// BenchmarkRefusedCheckout sends checkouts for a flash sale that has sold out, through the whole handler.
func BenchmarkRefusedCheckout(b *testing.B) {
	n := apptest.New(b, testenv.SQLite(b))
	fields := apptest.FlashSale(apptest.T(0), apptest.T(time.Hour))
	fields.Goods[0].Quota = 1
	campaign := n.Create(fields)
	n.Buy(campaign, 0)
	body, err := json.Marshal(apptest.Checkout(campaign, 0))
	require.NoError(b, err)
	n.Do("POST /orders", body).Refused(http.StatusConflict, "sold_out")

	b.ReportAllocs()
	for b.Loop() {
		request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, "/api/v1/orders", bytes.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+apptest.AdminKey)
		reply := httptest.NewRecorder()
		n.Handler.ServeHTTP(reply, request)
		if reply.Code != http.StatusConflict {
			b.Fatal(reply.Code, reply.Body)
		}
	}
}
