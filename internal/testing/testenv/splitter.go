package testenv

import (
	"bytes"
	"io"
	"net"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Splitting says which reads a [Splitter] sends to the replica. A locking read never goes there.
type Splitting struct {
	// Every is 1 to send all such reads, n to send every nth, and 0 to send none.
	Every int64
	// BeforeWrite also sends a transaction's reads until it has written, and AfterWrite those that follow.
	BeforeWrite, AfterWrite bool
	// ShowsClient has the list of processes show the client's address, in place of the proxy's.
	ShowsClient bool
	// RelaysID greets the client with the id of the proxy's connection to the primary, in place of its own.
	RelaysID bool
}

// Splitter is a proxy that speaks MySQL's protocol, and splits reads from writes.
// It knows only accounts with no password, and statements that are not prepared.
type Splitter struct {
	// Addr is the host and port for the client.
	Addr string

	splitting atomic.Pointer[Splitting]
	reads     atomic.Int64
}

// NewSplitter stands before a primary and its replica on loopback until the test ends.
func NewSplitter(t testing.TB, primary, replica string, splitting Splitting) *Splitter {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	s := &Splitter{Addr: l.Addr().String()}
	s.Set(splitting)
	go func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			go func() { _ = s.serve(client, primary, replica) }() // the client sees its connection close
		}
	}()
	return s
}

// Set changes the splitting, on open connections too.
func (s *Splitter) Set(splitting Splitting) { s.splitting.Store(&splitting) }

// A packet starts with its length in three bytes, and its number in one.
const packetHeader = 4

func readPacket(from io.Reader) ([]byte, error) {
	packet := make([]byte, packetHeader)
	if _, err := io.ReadFull(from, packet); err != nil {
		return nil, err
	}
	packet = append(packet, make([]byte, int(packet[0])|int(packet[1])<<8|int(packet[2])<<16)...)
	_, err := io.ReadFull(from, packet[packetHeader:])
	return packet, err
}

func (s *Splitter) serve(client net.Conn, primaryAddr, replicaAddr string) error {
	defer client.Close()
	primary, err := net.Dial("tcp", primaryAddr)
	if err != nil {
		return err
	}
	defer primary.Close()
	replica, err := net.Dial("tcp", replicaAddr)
	if err != nil {
		return err
	}
	defer replica.Close()

	greeting, err := readPacket(primary)
	if err != nil {
		return err
	}
	if !s.splitting.Load().RelaysID {
		_, id, _ := bytes.Cut(greeting[packetHeader:], []byte{0}) // which follows the version
		id[3]++
	}
	if _, err := client.Write(greeting); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(client, primary) // until either closes
		_ = client.Close()
	}()
	// The client hears the replica only for a read. Whatever else it says is one packet, as its greeting is.
	var unheard atomic.Int64
	unheard.Store(1)
	go func() {
		defer client.Close()
		for {
			packet, err := readPacket(replica)
			if err != nil {
				return
			}
			if unheard.Load() > 0 {
				unheard.Add(-1)
			} else if _, err := client.Write(packet); err != nil {
				return
			}
		}
	}()

	var tx transaction
	for login := true; ; login = false {
		packet, err := readPacket(client)
		if err != nil {
			return err
		}
		to := io.Writer(primary)
		if command := packet[packetHeader:]; login || isSetting.Match(command) {
			unheard.Add(1)
			to = io.MultiWriter(replica, primary)
		} else if s.splits(&tx, command) {
			to = replica
		}
		if s.splitting.Load().ShowsClient {
			packet = showClient(packet, client.RemoteAddr())
		}
		if _, err := to.Write(packet); err != nil {
			return err
		}
	}
}

// A command that is a statement starts with the byte 3.
var (
	isSetting = regexp.MustCompile(`(?i)^\x03SET (SESSION|NAMES)\b`)
	isBegin   = regexp.MustCompile(`(?i)^\x03(START TRANSACTION|BEGIN)\b`)
	isEnd     = regexp.MustCompile(`(?i)^\x03(COMMIT|ROLLBACK)$`)
	isSelect  = regexp.MustCompile(`(?i)^\x03[\s(]*(SELECT|WITH)\b`)
	isLocking = regexp.MustCompile(`(?i)FOR UPDATE|FOR SHARE|LOCK IN SHARE MODE`)
)

type transaction struct{ open, wrote bool }

// splits follows a connection's transaction, and reports whether a command goes to the replica.
func (s *Splitter) splits(tx *transaction, command []byte) bool {
	switch {
	case isBegin.Match(command), isEnd.Match(command):
		*tx = transaction{open: isBegin.Match(command)}
	case !isSelect.Match(command):
		tx.wrote = true
	case !isLocking.Match(command):
		rule := s.splitting.Load()
		may := !tx.open || rule.BeforeWrite && !tx.wrote || rule.AfterWrite && tx.wrote
		return may && rule.Every > 0 && s.reads.Add(1)%rule.Every == 0
	}
	return false
}

func showClient(packet []byte, client net.Addr) []byte {
	const list = "information_schema.processlist"
	packet = bytes.Replace(packet, []byte(list), []byte("(SELECT id, '"+client.String()+"' AS host FROM "+list+") shown"), 1)
	size := len(packet) - packetHeader
	packet[0], packet[1], packet[2] = byte(size), byte(size>>8), byte(size>>16)
	return packet
}
