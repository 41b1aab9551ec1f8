package storefront

// Limit lowers the bound on the service's memory.
func (s *Service) Limit(bytes int) { s.memory.most = bytes }

// Remembered returns how many products the service remembers.
func (s *Service) Remembered() int { return len(s.memory.entries) }
