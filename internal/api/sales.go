package api

func (s *server) saleRoutes() {}
