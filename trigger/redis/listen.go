package redis

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/wire"
)

// batch bounds the wake-ups that one command moves or pops.
const batch = 500

// forwardScript moves the wake-ups that are nearly due to the ready list. It returns the epoch, a random text that changes
// whenever Redis has lost our data. After that it names the keys that it dropped because they held a value of another
// type. The keys are those of the waiting set, the ready list and the epoch.
//
// Each command of a script names its keys as a literal KEYS[n], because Aliyun's clusters refuse a key in a variable.
var forwardScript = redis.NewScript(`
local dropped = {}
local function foreign(found, kind)
	return found.ok ~= kind and found.ok ~= 'none'
end
if foreign(redis.call('TYPE', KEYS[1]), 'zset') then
	redis.call('DEL', KEYS[1])
	table.insert(dropped, 'waiting')
end
if foreign(redis.call('TYPE', KEYS[2]), 'list') then
	redis.call('DEL', KEYS[2])
	table.insert(dropped, 'ready')
end
if foreign(redis.call('TYPE', KEYS[3]), 'string') then
	table.insert(dropped, 'epoch')
end
if #dropped > 0 or redis.call('EXISTS', KEYS[3]) == 0 then
	redis.call('SET', KEYS[3], ARGV[3])
end
local near = redis.call('ZRANGE', KEYS[1], '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, ARGV[2])
if #near > 0 then
	redis.call('ZREMRANGEBYRANK', KEYS[1], 0, #near - 1)
	redis.call('RPUSH', KEYS[2], unpack(near))
end
return {redis.call('GET', KEYS[3]), unpack(dropped)}`)

// Listen pops the ready list until a command fails or Redis has lost its data.
func (t *Timer) Listen(ctx context.Context, l trigger.Listener) error {
	located := make(chan *master, 1)
	if err := t.locator.do(ctx, func(m *master) error { located <- m; return nil }); err != nil {
		return err
	}
	shared := <-located
	defer t.locator.forget(shared)
	// The listener has a client of its own, since only closing the client ends a blocked pop.
	m := &master{newClient(t.locator.master, shared.client.Options().Addr), shared.prefix}
	defer m.client.Close()
	defer context.AfterFunc(ctx, func() { _ = m.client.Close() })()

	first, err := m.forward(ctx, l)
	if err != nil {
		return err
	}
	l.Connected()
	for {
		if err := m.pop(ctx, l); err != nil {
			return err
		}
		if epoch, err := m.forward(ctx, l); err != nil {
			return err
		} else if epoch != first {
			return errors.New("the server has lost its data")
		}
	}
}

func (m *master) forward(ctx context.Context, l trigger.Listener) (epoch string, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	near := time.Now().Add(wire.Lead).UnixMilli()
	answer, err := forwardScript.Run(ctx, m.client, []string{m.waiting(), m.ready(), m.epoch()}, near, batch, rand.Text()).StringSlice()
	if err != nil {
		return "", err
	}
	for range answer[1:] {
		l.Garbled()
	}
	return answer[0], nil
}

// pop waits up to a second for wake-ups in the ready list, and hands a batch of them to the listener.
func (m *master) pop(ctx context.Context, l trigger.Listener) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second+stepTimeout)
	defer cancel()
	first, err := m.client.BLPop(ctx, time.Second, m.ready()).Result()
	if err != nil {
		return unlessEmpty(err)
	}
	more, err := m.client.LPopCount(ctx, m.ready(), batch-1).Result()
	var wakeups []trigger.Wakeup
	for _, message := range append(more, first[1]) {
		wakeups = append(wakeups, wire.Decode(message, l)...)
	}
	l.Wake(ctx, wakeups)
	return unlessEmpty(err)
}

func unlessEmpty(err error) error {
	if errors.Is(err, redis.Nil) {
		return nil
	}
	return err
}
