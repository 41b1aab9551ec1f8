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
// It takes one marker, because it must name its key as [forwardScript] does.
var markScript = redis.NewScript(`
if (tonumber(redis.pcall('GET', KEYS[1])) or 0) <= tonumber(ARGV[1]) then
	redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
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
	wakeups = slices.Clone(wakeups) // the work may outlast the call
	return t.locator.do(ctx, func(m *master) error {
		keys, life := m.markers(wakeups), markerLife.Milliseconds()
		// Run loads the script if the server lacks it, which a pipeline cannot do.
		if err := markScript.Run(ctx, m.client, keys[:1], wakeups[0].Version, life).Err(); err != nil {
			return err
		}
		pipe := m.client.Pipeline()
		for i := 1; i < len(keys); i++ {
			markScript.EvalSha(ctx, pipe, keys[i:i+1], wakeups[i].Version, life)
		}
		_, err := pipe.Exec(ctx)
		return err
	})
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
