package signed

// HasUnread reports whether something has come on the pool's idle connection. It uses up one byte of that.
func (p *Pool) HasUnread() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.idle) == 0 || !isQuiet(p.idle[0].TCPConn)
}
