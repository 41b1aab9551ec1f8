// Package wire encodes wake-ups for a broker, one to a line, as in
//
//	17 2 1825862400000 "promotion.open" "42"
//
// for id, version, due time, executor and key. It is not JSON, which would
// change a key that is not UTF-8.
package wire

import (
	"fmt"
	"strings"
	"time"

	"github.com/pintuan/pintuan/trigger"
)

// Lead is how long before its due time a wake-up may leave its broker. A broker that is a second late then has two to spare.
const Lead = 3 * time.Second

const line = "%d %d %d %q %q\n"

// Encode writes wake-ups as one message.
func Encode(wakeups ...trigger.Wakeup) (message []byte) {
	for _, w := range wakeups {
		message = fmt.Appendf(message, line, w.ID, w.Version, w.Due, w.Executor, w.Key)
	}
	return message
}

// Probe returns a message that tests the path of real ones. It is a valid wake-up for an executor that no node has, so it is
// dropped silently.
func Probe() []byte { return Encode(trigger.Wakeup{ID: 1, Executor: "pintuan:probe"}) }

// Decode reads a message. If the message is garbled, Decode tells l and returns nothing.
func Decode(message string, l trigger.Listener) (wakeups []trigger.Wakeup) {
	for r := strings.NewReader(message); r.Len() > 0 || wakeups == nil; {
		var w trigger.Wakeup
		if _, err := fmt.Fscanf(r, line, &w.ID, &w.Version, &w.Due, &w.Executor, &w.Key); err != nil {
			l.Garbled()
			return nil
		}
		wakeups = append(wakeups, w)
	}
	return wakeups
}

// Left is the time until a wake-up is due.
func Left(w trigger.Wakeup) time.Duration { return time.Until(time.UnixMilli(w.Due)) }
