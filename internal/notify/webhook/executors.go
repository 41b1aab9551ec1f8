package webhook

import (
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
)

const (
	executorPrefix, pagesSuffix = "webhook:", ":pages"

	// deliveryWorkers limits the deliveries that run at once under tasks of their own. They cost far more than those of a page.
	deliveryWorkers = 64
	// pageWorkers is enough that later pages begin even if each page has a call that hangs until its timeout.
	pageWorkers = 256
)

// retry doubles its wait from a second to 18 hours, which makes 36 hours in all.
var retry = trigger.RetryPolicy{Attempts: 18, Backoff: time.Second, MaxBackoff: 24 * time.Hour}

// Each webhook has two executors, so that its new events never queue behind its retries.
// The key of a delivery's task is the delivery's id, and the key of a page's task is the page's number.
func executor(webhookID int64) string     { return executorPrefix + key(webhookID) }
func pageExecutor(webhookID int64) string { return executor(webhookID) + pagesSuffix }
func key(id int64) string                 { return strconv.FormatInt(id, 10) }

func keys(ids []int64) []string {
	all := make([]string, len(ids))
	for i, id := range ids {
		all[i] = key(id)
	}
	return all
}

// tasksOf returns the tasks of a webhook's deliveries, due now.
func tasksOf(webhookID int64, deliveryIDs []int64) []trigger.Task {
	tasks := make([]trigger.Task, len(deliveryIDs))
	for i, id := range deliveryIDs {
		tasks[i] = trigger.Task{Executor: executor(webhookID), Key: key(id)}
	}
	return tasks
}

// IsExecutor reports whether an executor belongs to a webhook.
func IsExecutor(name string) bool { return strings.HasPrefix(name, executorPrefix) }

// SendsPages reports whether each task of a webhook's executor is a page of deliveries, rather than one delivery.
func SendsPages(executor string) bool { return strings.HasSuffix(executor, pagesSuffix) }

// IDOf returns the id of the webhook that an executor belongs to, or 0.
func IDOf(executor string) int64 {
	if !IsExecutor(executor) {
		return 0
	}
	id, _ := strconv.ParseInt(strings.TrimSuffix(executor[len(executorPrefix):], pagesSuffix), 10, 64) // Anything but a number gives 0.
	return id
}

// Hold reports whether an executor's webhook exists, and keeps it from being deleted until tx ends.
func Hold(tx *gorm.DB, executor string) (exists bool, err error) {
	found, err := database.FindIn[row](database.Shared.Rows(tx, "webhooks").Where("NOT deleted"), "id", []int64{IDOf(executor)})
	return len(found) > 0, err
}

// register makes this node's senders and executors match a list of webhooks.
func (s *Service) register(hooks []row) {
	s.mu.Lock()
	defer s.mu.Unlock()
	present := make(map[int64]*sender, len(hooks))
	for _, r := range hooks {
		x, known := s.senders[r.ID]
		if !known {
			x = s.newSender(r.ID)
		}
		x.calls.fix(int(r.Concurrency))
		present[r.ID] = x
		switch {
		case known:
		case r.bot() != nil:
			s.tasks.Register(executor(r.ID), trigger.External{Run: x.deliver, Retry: chatRetry})
		default:
			s.tasks.Register(executor(r.ID), trigger.External{Run: x.deliver, Workers: deliveryWorkers, Retry: retry})
			s.tasks.Register(pageExecutor(r.ID), trigger.External{Run: x.deliverPage, Workers: pageWorkers, Retry: trigger.RetryPolicy{Attempts: trigger.Forever}})
		}
	}
	for id := range s.senders {
		if present[id] == nil {
			s.tasks.Unregister(executor(id))
			s.tasks.Unregister(pageExecutor(id))
		}
	}
	s.senders = present
}
