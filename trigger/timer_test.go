package trigger_test

import (
	"testing"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/timertest"
)

func TestTheMemoryTimerConforms(t *testing.T) {
	testenv.Slow(t)
	timertest.Conformance(t, func(*testing.T, string) trigger.Timer { return nil })
}
