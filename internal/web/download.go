package web

import (
	"fmt"
	"io"
	"net/http"

	"github.com/pintuan/pintuan/internal/sheet/tabular"
)

// Download sends a file while write produces it. If write fails before the first byte, the caller can still send an error.
// If it fails later, Download breaks the connection, so that half a file cannot pass for the whole.
func Download(w http.ResponseWriter, name string, format tabular.Format, write func(io.Writer) error) (begun bool, err error) {
	w.Header().Set("Content-Type", format.ContentType())
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.%s"`, name, format))
	file := &watchedWriter{Writer: w}
	err = write(file)
	if err != nil && file.begun {
		breakOff(w)
	} else if err != nil {
		w.Header().Del("Content-Disposition")
	}
	return file.begun, err
}

type watchedWriter struct {
	io.Writer
	begun bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.begun = true
	return w.Writer.Write(p)
}
