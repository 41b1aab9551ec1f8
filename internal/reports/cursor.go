package reports

import (
	"encoding/base64"
	"fmt"
)

// CursorPage selects a page of a list whose items give their own cursors.
type CursorPage struct {
	// After is the cursor of the last item of the page before.
	After string
	Limit int
}

// writeCursor makes a cursor of an item's place in its list.
func writeCursor(format string, place ...any) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, format, place...))
}

// readCursor undoes [writeCursor]. For a first page, it leaves the place as it is.
func readCursor(cursor, format string, place ...any) error {
	if cursor == "" || cursor == "0" { // every list accepts the cursor 0 for its first page
		return nil
	}
	text, _ := base64.RawURLEncoding.DecodeString(cursor) // Sscanf refuses a cursor that does not decode
	if _, err := fmt.Sscanf(string(text), format, place...); err != nil {
		return errCursor
	}
	return nil
}
