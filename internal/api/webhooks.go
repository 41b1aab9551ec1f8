package api

func (s *server) webhookRoutes() {}
