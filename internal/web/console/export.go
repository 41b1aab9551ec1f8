package console

import (
	"fmt"
	"io"

	"github.com/pintuan/pintuan/internal/sheet"
)

func (v *visit) export() error {
	filter := v.filter()
	if err := v.causes.Err(); err != nil {
		return err
	}
	ctx, cancel := v.forSheet()
	defer cancel()
	return v.download("campaigns", func(d *download) error {
		return v.sheets().Export(ctx, d, v.actor(), filter, d.format, sheet.Language(v.Lang.Tag))
	})
}

func (v *visit) downloadTemplate() error {
	return v.download("template", func(d *download) error {
		return sheet.Template(d, d.format, sheet.Language(v.Lang.Tag), v.Now.Std())
	})
}

// download is a file that is sent as it is written.
type download struct {
	to     io.Writer
	format sheet.Format
	begun  bool
}

func (d *download) Write(p []byte) (int, error) {
	d.begun = true
	return d.to.Write(p)
}

func (v *visit) download(name string, write func(*download) error) error {
	d := &download{to: v.w, format: sheet.CSV}
	if v.Get("format") == string(sheet.XLSX) {
		d.format = sheet.XLSX
	}
	v.w.Header().Set("Content-Type", d.format.ContentType())
	v.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.%s"`, name, d.format))
	err := write(d)
	if err != nil && d.begun {
		sheet.Abort(v.w)
		v.streaming = true
	} else if err != nil {
		v.w.Header().Del("Content-Disposition")
	}
	return err
}
