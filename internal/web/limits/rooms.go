package limits

import (
	"io"
	"net/http"

	"golang.org/x/sync/semaphore"
)

// Room is a share of the node's memory for the bodies of requests. Each kind of body has its own, so that
// neither strangers nor uploads can crowd out the shop.
type Room int

const (
	// Strangers is for the forms of those who have not signed in.
	Strangers Room = iota
	// Callers is for the JSON and the forms that come with a key or a sign-in.
	Callers
	// Uploads is for the sheets to import.
	Uploads
	rooms
)

// smallBody is how much of each body needs no room. So a sign-in, a checkout or a short sheet is never refused for lack of it.
const smallBody = 64 << 10

func newRooms() [rooms]*semaphore.Weighted {
	return [rooms]*semaphore.Weighted{
		Strangers: semaphore.NewWeighted(32 << 20), Callers: semaphore.NewWeighted(128 << 20), Uploads: semaphore.NewWeighted(128 << 20),
	}
}

// Count makes a request's body take room as it arrives, so a length that is only claimed takes none.
// Reading the body fails with the code "busy" if the room is full. Call free when the request has ended.
func (l *Limits) Count(r *http.Request, room Room) (free func()) {
	if 0 <= r.ContentLength && r.ContentLength <= smallBody {
		return func() {}
	}
	body := &countedBody{ReadCloser: r.Body, room: l.rooms[room]}
	r.Body = body
	return func() { body.room.Release(body.taken) }
}

type countedBody struct {
	io.ReadCloser
	room        *semaphore.Weighted
	read, taken int64
}

func (b *countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	more := max(b.read-smallBody, 0) - b.taken
	if !b.room.TryAcquire(more) { // Bodies that waited for room could each hold what the others need.
		return 0, busy()
	}
	b.taken += more
	return n, err
}
