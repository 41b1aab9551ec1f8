package promotion

// SetCatchUpBatch lets a test fill several batches with a few campaigns.
func (s *Service) SetCatchUpBatch(campaigns int) { s.catchUpBatch = campaigns }
