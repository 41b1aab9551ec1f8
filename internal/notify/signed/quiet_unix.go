//go:build unix

package signed

import (
	"errors"
	"syscall"
)

const canCheckSockets = true

// isQuiet reports whether a socket is open and has nothing to read. It does not wait.
func isQuiet(socket syscall.Conn) (quiet bool) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // If this fails, the socket is closed.
			_, err := syscall.Read(int(fd), make([]byte, 1))
			quiet = errors.Is(err, syscall.EAGAIN)
		})
	}
	return quiet
}
