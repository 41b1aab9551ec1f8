package redis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"strconv"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/pintuan/pintuan/trigger/internal/brokerurl"
)

// settings are what a URL says.
type settings struct {
	// seeds are the addresses to ask for the master.
	seeds []string
	// masterName is set if the seeds are sentinels.
	masterName       string
	master, sentinel redis.Options
}

// parseURL returns errors that are worded to follow "the URL". It hides the client's own errors, which may quote a password.
func parseURL(text string) (s settings, err error) {
	u, err := brokerurl.Parse(text, "redis", "rediss", "unix")
	if err != nil {
		return s, err
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return s, errors.New("has a parameter with a % or ; that is not percent-encoded")
	}
	u.RawQuery = ""
	if _, err := redis.ParseURL(u.String()); err != nil {
		return s, errors.New("has a path that is not a database's number")
	}
	rest := maps.Clone(query)
	for _, name := range []string{"addr", "master_name", "username", "password", "cacertfile", "certfile", "keyfile"} {
		rest.Del(name)
	}
	u.RawQuery = rest.Encode()
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return s, errors.New("has a parameter that is unknown, or whose value is wrong")
	}
	if err := addCertificates(options.TLSConfig, query); err != nil {
		return s, err
	}
	// The engine must hear of every failure. If a pop were retried silently, the wake-ups that the first try took would be
	// lost.
	options.MaxRetries, options.DialerRetries = -1, 1
	options.DialTimeout, options.ContextTimeoutEnabled = stepTimeout, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}

	s = settings{append([]string{options.Addr}, query["addr"]...), query.Get("master_name"), *options, *options}
	for _, addr := range query["addr"] {
		host, port, _ := net.SplitHostPort(addr) // both are empty after an error
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" {
			return s, errors.New("has an addr that is not a host and a port")
		}
	}
	if s.masterName == "" && (query.Has("master_name") || query.Has("username") || query.Has("password")) {
		return s, errors.New("lacks a master_name, which Sentinel and the parameters username and password need")
	}
	s.sentinel.DB = 0
	if query.Has("password") {
		s.master.Username, s.master.Password = "", query.Get("password")
	}
	s.master.Username = cmp.Or(query.Get("username"), s.master.Username)
	return s, nil
}

func addCertificates(config *tls.Config, query url.Values) error {
	authority, certificate, key := query.Get("cacertfile"), query.Get("certfile"), query.Get("keyfile")
	if config == nil && authority+certificate+key != "" {
		return errors.New("has a cacertfile, certfile or keyfile, which need the scheme rediss")
	}
	if authority != "" {
		text, err := os.ReadFile(authority)
		if err != nil {
			return fmt.Errorf("has a cacertfile that cannot be read (%w)", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return errors.New("has a cacertfile with no certificate in PEM")
		}
	}
	if certificate+key == "" {
		return nil
	}
	// The files are read for each connection, so that a renewed certificate needs no restart.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(certificate, key)
		return &pair, err
	}
	if _, err := config.GetClientCertificate(nil); err != nil {
		return fmt.Errorf("needs a certfile and a keyfile that make a pair (%w)", err)
	}
	return nil
}

// newClient returns a client of the server at addr, which need not be the one in the URL.
func newClient(options redis.Options, addr string) *redis.Client {
	if addr == options.Addr {
		return redis.NewClient(&options)
	}
	options.Network, options.Addr = "tcp", addr
	host, _, _ := net.SplitHostPort(addr)
	// Servers name each other by IP address, even if their certificates have only the name in the URL.
	if c := options.TLSConfig; c != nil && (net.ParseIP(host) == nil || net.ParseIP(c.ServerName) != nil) {
		options.TLSConfig = c.Clone()
		options.TLSConfig.ServerName = host
	}
	return redis.NewClient(&options)
}
