package storefront_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/offerlog"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// BenchmarkWarmLookup has a crowd look up the same 50 SKUs, through the whole handler.
func BenchmarkWarmLookup(b *testing.B) {
	n := apptest.New(b, testenv.SQLite(b))
	var asked storefront.Lookup
	for i := range 50 {
		p := selling(n, fmt.Sprint("merchant-", i), fmt.Sprint("SKU-", i))
		asked.Items = append(asked.Items, storefront.Product{MerchantID: p.MerchantID, SKU: p.Goods[0].SKU})
	}
	require.NoError(b, offerlog.Number(b.Context(), n.DB))
	body, err := json.Marshal(asked)
	require.NoError(b, err)

	b.ReportAllocs()
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, "/api/v1/offers/lookup", bytes.NewReader(body))
			request.Header.Set("Authorization", "Bearer "+apptest.AdminKey)
			reply := &httptest.ResponseRecorder{}
			if n.Handler.ServeHTTP(reply, request); reply.Code != http.StatusOK {
				b.Error(reply.Code)
			}
		}
	})
}
