package redis

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pintuan/pintuan/trigger"
)

// markerLife is longer than any wake-up waits in a broker, with the default window.
const markerLife = 10 * time.Minute

// markScript never lowers a marker, since nodes may report two edits out of order.
var markScript = redis.NewScript(`
for i, key in ipairs(KEYS) do
	local version = ARGV[i + 1]
	if (tonumber(redis.pcall('GET', key)) or 0) <= tonumber(version) then
		redis.call('SET', key, version, 'PX', ARGV[1])
	end
end
return 0`)

// Mark raises each task's marker to its wake-up's version.
func (t *Timer) Mark(ctx context.Context, wakeups []trigger.Wakeup) error {
	if len(wakeups) == 0 { // Probe the server by marking and reading an id that no task has.
		probe := []trigger.Wakeup{{}}
		err := t.Mark(ctx, probe)
		if err == nil {
			_, err = t.Fresh(ctx, probe)
		}
		return err
	}
	args := []any{markerLife.Milliseconds()}
	for _, w := range wakeups {
		args = append(args, w.Version)
	}
	wakeups = slices.Clone(wakeups) // the work may outlast the call
	return t.locator.do(ctx, func(m *master) error { return markScript.Run(ctx, m.client, m.markers(wakeups), args...).Err() })
}

// Fresh returns the wake-ups that are not older than their markers.
func (t *Timer) Fresh(ctx context.Context, wakeups []trigger.Wakeup) (fresh []trigger.Wakeup, err error) {
	if len(wakeups) == 0 {
		return nil, nil
	}
	var markers []any
	wakeups = slices.Clone(wakeups) // the work may outlast the call
	err = t.locator.do(ctx, func(m *master) (err error) {
		markers, err = m.client.MGet(ctx, m.markers(wakeups)...).Result()
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, marker := range markers {
		text, _ := marker.(string)
		if version, err := strconv.ParseInt(text, 10, 64); err != nil || wakeups[i].Version >= version {
			fresh = append(fresh, wakeups[i])
		}
	}
	return fresh, nil
}

func (m *master) markers(wakeups []trigger.Wakeup) []string {
	keys := make([]string, len(wakeups))
	for i, w := range wakeups {
		keys[i] = m.prefix + ":marker:" + strconv.FormatInt(w.ID, 10)
	}
	return keys
}
