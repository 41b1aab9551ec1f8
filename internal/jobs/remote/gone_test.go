package remote_test

import (
	"fmt"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// deaf returns the URL of a socket that neither takes nor refuses a connection,
// like a host that has been switched off. Its queue of connections is full.
func deaf(t *testing.T) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Close(socket)) })
	require.NoError(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	require.NoError(t, syscall.Listen(socket, 1))
	bound, err := syscall.Getsockname(socket)
	require.NoError(t, err)
	for addr := fmt.Sprint("127.0.0.1:", bound.(*syscall.SockaddrInet4).Port); ; {
		conn, err := net.DialTimeout("tcp", addr, time.Second)
		if err != nil {
			return "http://" + addr
		}
		t.Cleanup(func() { require.NoError(t, conn.Close()) })
	}
}

func TestAHostThatHasGoneSilentCostsNoAttempt(t *testing.T) {
	testenv.Slow(t)
	r, other := oneRig(t), newInstance(t)
	r.put(remote.Settings{URLs: []string{deaf(t)}, MaxAttempts: 1}, other)
	r.add("k")
	r.At(0)
	require.Equal(t, trigger.Done, r.task("k").State)
	require.Equal(t, []string{"0/1 #1"}, other.shards())
}
