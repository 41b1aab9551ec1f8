package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/pintuan/pintuan/promotion"
)

// metered does some work, under a profile that is named for the phase. It returns how many
// operations were done in a second, and how much processor time each cost the node, the database and the clients.
func (t *trial) metered(ctx context.Context, phase string, rate metric, work func() (operations int64, err error)) (sample, error) {
	if err := t.profilePhase(ctx, phase); err != nil {
		return nil, err
	}
	before, err := t.processorTimes(ctx)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	operations, err := work()
	if err != nil {
		return nil, err
	}
	if operations == 0 {
		return nil, errors.New("no operation was done")
	}
	got := sample{rate: float64(operations) / time.Since(began).Seconds()}
	after, err := t.processorTimes(ctx)
	for who, used := range after {
		got[who] = float64((used - before[who]).Microseconds()) / float64(operations)
	}
	return got, errors.Join(err, t.endProfile(ctx))
}

// meteredRush is a rush that counts as over only when the feed has all of its events.
func (t *trial) meteredRush(ctx context.Context, phase string, rate metric, clients int, try func() error, d time.Duration) (sample, error) {
	return t.metered(ctx, phase, rate, func() (int64, error) {
		tries, _, err := rush(clients, try, t.lasting(ctx, d))
		return tries, errors.Join(err, t.awaitFeed(ctx))
	})
}

// awaitFeed writes one more event, and waits until the feed shows it. The feed then has all the events before it.
func (t *trial) awaitFeed(ctx context.Context) error {
	marker, err := ask[campaign](ctx, t.api, "POST /promotions", promotion.Fields{
		MerchantID: new("marker"), Kind: new(promotion.Custom), Name: new("A marker in the feed"), EndsAt: new(tomorrow()),
	})
	if err != nil {
		return err
	}
	return until(ctx, 20*time.Millisecond, func() (bool, error) {
		empty, err := t.listsNothing(ctx, "/events?promotion_id="+marker.key())
		return !empty, err
	})
}

// listsNothing reports whether a list, which has a query, is empty.
func (t *trial) listsNothing(ctx context.Context, list string) (bool, error) {
	page, err := ask[struct{ Items []struct{} }](ctx, t.api, "GET "+list+"&limit=1", nil)
	return len(page.Items) == 0, err
}

// processorTimes are what the node, if one runs, the database's server and this process have used so far.
func (t *trial) processorTimes(ctx context.Context) (map[metric]time.Duration, error) {
	var own syscall.Rusage
	server, err := t.serverTime(ctx)
	if err := errors.Join(err, syscall.Getrusage(syscall.RUSAGE_SELF, &own)); err != nil {
		return nil, err
	}
	times := map[metric]time.Duration{databaseTime: server, clientTime: time.Duration(own.Utime.Nano() + own.Stime.Nano())}
	if t.process == nil {
		return times, nil
	}
	node, err := t.process.usage(ctx)
	times[nodeTime] = node.Processor
	return times, err
}

// serverTime reads MySQL's processor time from /proc, which counts in hundredths of a second.
func (t *trial) serverTime(ctx context.Context) (time.Duration, error) {
	var pidFile string
	if err := t.db.WithContext(ctx).Raw("SELECT @@pid_file").Scan(&pidFile).Error; err != nil {
		return 0, err
	}
	pid, err := os.ReadFile(pidFile)
	if err != nil {
		return 0, err
	}
	stat, err := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/stat")
	if err != nil {
		return 0, err
	}
	var user, system time.Duration
	fields := strings.Fields(string(stat))
	_, err = fmt.Sscan(fields[13]+" "+fields[14], &user, &system)
	return (user + system) * 10 * time.Millisecond, err
}
