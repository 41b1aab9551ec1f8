package api

func (s *server) sheetRoutes() {}
