// Package signed owns the calls that the service makes to other programs: POSTs
// of JSON, signed as in Standard Webhooks.
package signed

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/pintuan/pintuan/internal/problem"
)

const (
	maxURL   = 2000
	maxReply = 1024 // bytes kept of a reply; the rest is not read

	// A host that has gone refuses nothing. Without a bound of its own, waiting
	// for it would use up the call's time, and no other instance would be tried.
	connectTimeout = 5 * time.Second
)

// NewSecret makes a signing secret.
func NewSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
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

// Client makes calls. It follows no redirect.
type Client struct{ http *http.Client }

// NewClient returns a client with connections of its own.
func NewClient() Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost, transport.MaxResponseHeaderBytes = 32, 64<<10
	transport.DialContext = (&net.Dialer{Timeout: connectTimeout}).DialContext
	return Client{&http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Call is one POST.
type Call struct {
	URL, Secret string
	// ID is the webhook-id header, by which the receiver knows a repeat.
	ID      string
	Body    []byte
	Timeout time.Duration
}

// Post makes a call, and returns the reply's status, or 0 if none came. Any but
// 2xx is an error. No error holds the URL, which may have a token in it.
func (c Client) Post(ctx context.Context, call Call) (status int, err error) {
	signer, err := webhooks.NewWebhook(call.Secret)
	if err != nil {
		return 0, err
	}
	now := time.Now() // not the engine's clock: the receiver compares it with its own
	signature, err := signer.Sign(call.ID, now, call.Body)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, call.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, call.URL, bytes.NewReader(call.Body))
	if err != nil {
		return 0, withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "pintuan")
	request.Header.Set(webhooks.HeaderWebhookID, call.ID)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)

	reply, err := c.http.Do(request)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return 0, fmt.Errorf("no reply within %v", call.Timeout)
	} else if err != nil {
		return 0, withoutURL(err)
	}
	defer reply.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(reply.Body, maxReply)) // the status has decided
	if reply.StatusCode/100 != 2 {
		err = errors.New(strings.TrimSpace(fmt.Sprintf("HTTP %d %s", reply.StatusCode, bytes.ToValidUTF8(said, nil))))
	}
	return reply.StatusCode, err
}

func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
