package webhook

// WaitingCalls returns how many of a webhook's calls wait for its limiter.
func (s *Service) WaitingCalls(id int64) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := &s.senders[id].calls
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.waiting)
}
