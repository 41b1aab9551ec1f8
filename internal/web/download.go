package web

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/pintuan/pintuan/internal/sheet/tabular"
)

// AllowReply gives the client [SheetTimeout] to read the reply. A context cannot end a write to a client that has stopped reading.
func AllowReply(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(SheetTimeout)) // It fails only if there is no connection
}

// Download sends a file while write produces it. If write fails before the first byte, the caller can still send an error.
// If it fails later, Download breaks the connection, so that half a file cannot pass for the whole.
func Download(w http.ResponseWriter, name string, format tabular.Format, write func(io.Writer) error) (begun bool, err error) {
	w.Header().Set("Content-Type", format.ContentType())
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.%s"`, name, format))
	AllowReply(w)
	file := &watchedWriter{Writer: w}
	err = write(file)
	if err != nil && file.begun {
		breakOff(w)
	} else if err != nil {
		w.Header().Del("Content-Disposition")
	}
	return file.begun, err
}

// breakOff makes the client see that a reply which has begun is incomplete.
func breakOff(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Unix(0, 1)) // It fails only if there is no connection.
}

type watchedWriter struct {
	io.Writer
	begun bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.begun = true
	return w.Writer.Write(p)
}
