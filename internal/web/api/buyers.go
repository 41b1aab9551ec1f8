package api

import "context"

func (s *server) buyerRoutes() {
	handle(s, route{pattern: "POST /buyers/erase", summary: "Erase a buyer's id, metadata and identities", roles: shop}, s.eraseBuyer)
}

type buyerToErase struct {
	BuyerID string `json:"buyer_id" maxLength:"128"`
}

type erasedBuyer struct {
	Orders int64 `json:"orders" doc:"How many orders had this buyer. It is 0 for a buyer who is unknown, or who has been erased already."`
}

func (s *server) eraseBuyer(ctx context.Context, in *struct{ Body buyerToErase }) (erasedBuyer, error) {
	orders, err := s.Erasures.Erase(ctx, actor(ctx, "").Name, in.Body.BuyerID)
	return erasedBuyer{orders}, err
}
