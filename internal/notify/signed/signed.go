// Package signed makes the service's calls to other programs. Each is a POST of JSON,
// signed as in Standard Webhooks unless the receiver has its own way to check the sender.
package signed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/pintuan/pintuan/internal/problem"
)

const (
	maxURL   = 2000
	maxReply = 1024 // bytes kept of a reply
	// maxSkipped is how many more bytes of a reply are read, so that its connection can be used again.
	maxSkipped   = 16 << 10
	maxHeaders   = 64 << 10
	secretPrefix = "whsec_"

	idleTimeout = time.Minute
	// briefIdle is shorter than the time for which any server keeps an idle connection.
	briefIdle = 500 * time.Millisecond
	// A connection that was closed while it was idle fails a request within closedWithin. After that, the receiver was at work on the request.
	closedWithin = 3 * time.Second

	// A host that is switched off does not refuse a connection. Without connectTimeout,
	// waiting for it would use up the call's time, and no other instance would be tried.
	connectTimeout = 5 * time.Second
)

// NewSecret makes a signing secret.
func NewSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// CheckURL says what is wrong with a field that holds a URL to call.
func CheckURL(field, address string) (causes problem.List) {
	causes.Text(field, address, maxURL)
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		causes.Add(problem.Field(field, "must be an http or https URL"))
	} else if _, err := strconv.ParseUint(u.Port(), 10, 16); errors.Is(err, strconv.ErrRange) {
		causes.Add(problem.Field(field, "must have a port of at most 65535"))
	}
	return causes
}

// Host returns the host and port of a URL. They are safe to show, whereas the rest may hold a token.
func Host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Host
}

// Client makes calls. It follows no redirect.
//
// A receiver may close an idle connection just as a request is sent on it. A signed request is then sent again, since its
// receiver recognises a repeat. Any other could take effect twice, so it uses no connection that has been idle for long.
type Client struct{ lasting, brief *http.Client }

// NewClient returns a client with connections of its own.
func NewClient() Client { return newClient(32) }

func newClient(idlePerHost int) Client {
	return Client{newHTTPClient(idlePerHost, idleTimeout), newHTTPClient(idlePerHost, briefIdle)}
}

func newHTTPClient(idlePerHost int, idleFor time.Duration) *http.Client {
	return &http.Client{
		Transport: &http.Transport{ // The default transport is not cloned, because an embedding program may have replaced it.
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: 10 * time.Second,
			ForceAttemptHTTP2: true, MaxIdleConns: max(idlePerHost, 100), MaxIdleConnsPerHost: idlePerHost,
			MaxResponseHeaderBytes: maxHeaders, IdleConnTimeout: idleFor,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Request is a POST of JSON.
type Request struct {
	URL     string
	Header  http.Header
	Body    []byte
	Timeout time.Duration
	// MaxReply is how many bytes of the reply are kept. The default is 1,024.
	MaxReply int64
	// Secrets each add a signature. A request with none is not signed.
	Secrets []string
	// ID is a signed request's webhook-id header, by which the receiver recognises a repeat.
	ID string
}

// signature returns the values of the headers webhook-timestamp and webhook-signature.
func (r Request) signature() (timestamp, signature string, err error) {
	timestamp = strconv.FormatInt(time.Now().Unix(), 10) // The receiver compares the time with its own clock, so the engine's clock will not do.
	signatures := make([]string, len(r.Secrets))
	for i, secret := range r.Secrets {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix))
		if err != nil || len(key) == 0 {
			return "", "", errors.New("the signing secret is unreadable")
		}
		mac := hmac.New(sha256.New, key) // The standard's own library would copy the body three times.
		mac.Write([]byte(r.ID + "." + timestamp + "."))
		mac.Write(r.Body)
		signatures[i] = "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	return timestamp, strings.Join(signatures, " "), nil
}

func setCommon(header http.Header) {
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "pintuan")
}

// Reply is a response, with the start of its body. Its status is 0 if no response came.
type Reply struct {
	Status int
	Body   []byte
	// RetryAfter is the wait that the receiver asks for, if any.
	RetryAfter time.Duration
}

// NoReply is the error of a request that got no response.
type NoReply struct{ error }

// Connected reports whether the request may have arrived.
func (n NoReply) Connected() bool {
	op, ok := errors.AsType[*net.OpError](n.error)
	return !ok || op.Op != "dial"
}

// Post sends a request. Any status but 2xx is an error. No error contains the URL, which may hold a token.
func (c Client) Post(ctx context.Context, r Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	if len(r.Secrets) == 0 {
		return r.post(ctx, c.brief)
	}
	var reused, answered atomic.Bool
	began := time.Now()
	reply, err := r.post(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { reused.Store(info.Reused) }, GotFirstResponseByte: func() { answered.Store(true) },
	}), c.lasting)
	// A server may answer 408 just before it closes an idle connection.
	closed := err != nil && !answered.Load() || reply.Status == http.StatusRequestTimeout
	if !closed || !reused.Load() || time.Since(began) > closedWithin || ctx.Err() != nil {
		return reply, err
	}
	again, againErr := r.post(ctx, c.brief) // The other lasting connections may have been closed too.
	if noReply, ok := errors.AsType[NoReply](againErr); ok && !noReply.Connected() {
		return reply, err // The receiver has gone, perhaps after it got the first request.
	}
	return again, againErr
}

func (r Request) post(ctx context.Context, client *http.Client) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return Reply{}, withoutURL(err)
	}
	maps.Copy(request.Header, r.Header)
	setCommon(request.Header)
	if len(r.Secrets) > 0 {
		timestamp, signature, err := r.signature()
		if err != nil {
			return Reply{}, err
		}
		request.Header.Set(webhooks.HeaderWebhookID, r.ID)
		request.Header.Set(webhooks.HeaderWebhookTimestamp, timestamp)
		request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	}

	response, err := client.Do(request)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return Reply{}, r.timedOut()
	} else if err != nil {
		return Reply{}, NoReply{withoutURL(err)}
	}
	defer response.Body.Close()
	reply, _, err := r.read(response)
	return reply, err
}

func (r Request) timedOut() error { return NoReply{fmt.Errorf("no reply within %v", r.Timeout)} }

// read reads a response, and reports whether it has reached the end. The status counts even if the body breaks off.
func (r Request) read(response *http.Response) (reply Reply, ended bool, err error) {
	reply = Reply{Status: response.StatusCode, RetryAfter: retryAfter(response.Header.Get("Retry-After"))}
	if ended = response.Body == http.NoBody; !ended {
		kept := cmp.Or(r.MaxReply, maxReply)
		body, err := io.ReadAll(io.LimitReader(response.Body, kept+maxSkipped))
		reply.Body, ended = body[:min(int64(len(body)), kept)], err == nil && int64(len(body)) < kept+maxSkipped
	}
	if reply.Status/100 != 2 {
		said := bytes.ToValidUTF8(reply.Body[:min(len(reply.Body), maxReply)], nil)
		err = errors.New(strings.TrimSpace(fmt.Sprintf("HTTP %d %s", reply.Status, said)))
	}
	return reply, ended, err
}

// retryAfter reads a Retry-After header, which has seconds or a date. It returns a day at most.
func retryAfter(header string) time.Duration {
	if header == "" {
		return 0
	}
	seconds, _ := strconv.ParseInt(header, 10, 32) // Anything but a number gives 0, and an overflow gives the largest value.
	wait := time.Duration(seconds) * time.Second
	if at, err := http.ParseTime(header); err == nil {
		wait = time.Until(at)
	}
	return min(max(wait, 0), 24*time.Hour)
}

func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
