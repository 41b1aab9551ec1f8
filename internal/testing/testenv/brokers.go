package testenv

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/servers"
)

var (
	sharedRabbitMQ = sharedByRun(servers.RabbitMQVariable, servers.StartRabbitMQ, func(s servers.Server) *servers.RabbitMQ { return &servers.RabbitMQ{Server: s} })
	sharedRedis    = sharedByRun(servers.RedisVariable, servers.StartRedis, func(s servers.Server) *servers.Redis { return &servers.Redis{Server: s} })
)

// RabbitMQ returns the shared broker. A test takes a [Namespace] on it.
func RabbitMQ(t testing.TB) *servers.RabbitMQ { return sharedRabbitMQ(t) }

// Redis returns the shared Redis. A test takes a [Namespace] on it.
func Redis(t testing.TB) *servers.Redis { return sharedRedis(t) }

// Namespace returns a prefix of queues and keys that no other test has.
func Namespace() string { return "t" + rand.Text() }

// Own starts a server for one test, which is free to kill it.
func Own[S interface{ Kill() }](t testing.TB, start func(dir string) (S, error)) S {
	t.Helper()
	Slow(t)
	server, err := start(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(server.Kill)
	return server
}

// ProxiedURL returns a URL that reaches a broker through a proxy.
func ProxiedURL(t testing.TB, broker string) (string, *Proxy) {
	t.Helper()
	u, err := url.Parse(broker)
	require.NoError(t, err)
	p := NewProxy(t, u.Host)
	u.Host = p.Addr
	return u.String(), p
}

// OverTLS returns a URL that reaches a broker through a proxy that speaks TLS, and the
// file of a certificate that nothing trusts by default.
func OverTLS(t testing.TB, broker string) (secure, certificate string) {
	return overTLS(t, broker, tls.NoClientCert)
}

// OverMutualTLS is [OverTLS] with a proxy that wants a certificate. The file, which has its key too, will do.
func OverMutualTLS(t testing.TB, broker string) (secure, certificate string) {
	return overTLS(t, broker, tls.RequireAnyClientCert)
}

func overTLS(t testing.TB, broker string, clients tls.ClientAuthType) (secure, certificate string) {
	t.Helper()
	u, err := url.Parse(broker)
	require.NoError(t, err)
	lender := httptest.NewTLSServer(nil) // for its certificate, which is good for loopback
	lender.Close()
	certificate = filepath.Join(t.TempDir(), "ca.pem")
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})
	require.NoError(t, os.WriteFile(certificate, append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	l, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: lender.TLS.Certificates, ClientAuth: clients})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	server := u.Host
	go forward(l, func() string { return server })
	u.Scheme, u.Host = u.Scheme+"s", l.Addr().String()
	return u.String(), certificate
}

// forward stands in for toxiproxy, which takes no listener of ours.
func forward(l net.Listener, addr func() string) {
	pump := func(to, from net.Conn) {
		defer to.Close()
		_, _ = io.Copy(to, from) // until either end closes
	}
	for {
		client, err := l.Accept()
		if err != nil {
			return
		}
		if server, err := net.Dial("tcp", addr()); err == nil {
			go pump(server, client)
			go pump(client, server)
		} else {
			_ = client.Close()
		}
	}
}
