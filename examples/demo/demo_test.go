package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestTheDemoTellsItsStoryAndLeavesTheServiceRunning(t *testing.T) {
	bin, temp := testenv.Build(t, "cmd/pintuan", "examples/shop"), t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("PINTUAN_MYSQL_DSN", "a setting of the user's, which the demo must not see")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	output, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := run(ctx, bin, out)
		out.CloseWithError(err)
		ended <- err
	}()
	var told strings.Builder
	lines := bufio.NewScanner(output)
	for lines.Scan() && !strings.Contains(lines.Text(), "Ctrl-C") {
		told.WriteString(lines.Text() + "\n")
	}
	require.NoError(t, lines.Err(), told.String())

	require.Regexp(t, "(?s)"+strings.Join([]string{
		"promotion.opened", "promotion.updated", "team.succeeded #1", `refund.succeeded order-2 \(after_sale\)`, `order.cancelled order-5 \(timeout\)`,
		`refund.succeeded order-5 \(late_payment\)`, "promotion.closed", "team.failed #2", `refund.succeeded order-4 \(team_failed\)`,
		"Sold 3 units and earned 43.80 CNY, after 3 refunds of 45.70",
		"under a tenth", "platform_sale.created", "promotion.rejected", "promotion.approved", "promotion.announced", "59.00, upcoming",
		`promotion.opened "Gaiwan rush"`, "59.00, selling", "order.confirmed order-6", "59.00, paused", "59.00, selling",
		"opens a team of 4, and pays 16.90 for a seat in team #3", "any team of 4, and pays 21.90 for a seat in team #3", "team.succeeded #3", "team.forming #4", `with the password \S{12}`,
	}, ".*"), told.String())
	require.Equal(t, 8, strings.Count(told.String(), "packs"))
	require.Equal(t, 3, strings.Count(told.String(), " of payment "))
	require.Contains(t, told.String(), "gives the courier")

	ready := func() bool {
		reply, err := http.Get(regexp.MustCompile(`this: (http://\S+)`).FindStringSubmatch(told.String())[1] + "/readyz")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	}
	require.True(t, ready())
	interrupt()
	require.NoError(t, output.Close())
	require.ErrorIs(t, testenv.Receive(t, ended), context.Canceled)
	require.False(t, ready())
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	require.Empty(t, left)
}
