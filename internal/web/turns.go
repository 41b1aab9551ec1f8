package web

import (
	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/web/limits"
)

// AwaitTurn waits until the node's priorities let a request begin. The request leaves its turn when it begins
// to write its reply, so a caller who reads slowly holds up no other request.
func (s *Services) AwaitTurn(c *gin.Context, work limits.Work) (err error) {
	c.Writer.(*writer).leave, err = s.Limits.AwaitTurn(c.Request.Context(), work)
	return err
}

func (w *writer) endTurn() {
	if w.leave != nil {
		w.leave()
		w.leave = nil
	}
}
