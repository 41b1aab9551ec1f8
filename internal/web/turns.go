package web

import (
	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/web/limits"
)

// AwaitTurn waits until the node's priorities let a request begin. When the request begins to write its reply,
// it leaves its turn and gives the node's place in its pass back. So a caller who reads slowly holds up no other caller.
func (s *Services) AwaitTurn(c *gin.Context, pass *limits.Pass, work limits.Work) (err error) {
	w := c.Writer.(*writer)
	w.pass = pass
	w.leave, err = s.Limits.AwaitTurn(c.Request.Context(), work)
	return err
}

func (w *writer) endTurn() {
	w.pass.Replying()
	if w.leave != nil {
		w.leave()
		w.leave = nil
	}
}
