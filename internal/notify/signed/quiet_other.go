//go:build !unix

package signed

import "syscall"

// Here a socket cannot be read without waiting, so a [Pool] leaves every request to net/http's client.
const canCheckSockets = false

func isQuiet(syscall.Conn) bool { return false }
