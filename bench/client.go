package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const adminKey = "an-admin-key-for-the-benchmark"

// client calls the product over HTTP.
type client struct {
	addr string
	http *http.Client
}

func newClient(addr string) client {
	return client{addr, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * buyers}}}
}

// send makes a request such as "GET /readyz".
func (c client) send(ctx context.Context, request string, body []byte) (status int, reply []byte, err error) {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(ctx, method, "http://"+c.addr+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	r.Header.Set("Authorization", "Bearer "+adminKey)
	response, err := c.http.Do(r)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// do is send that decodes the reply, whatever its status.
func (c client) do(ctx context.Context, request string, body []byte, into any) (status int, err error) {
	status, reply, err := c.send(ctx, request, body)
	if err != nil {
		return 0, err
	}
	return status, json.Unmarshal(reply, into)
}

// post requires a success of a route under /api/v1.
func post[Reply any](ctx context.Context, c client, path string, body []byte) (decoded Reply, err error) {
	status, reply, err := c.send(ctx, "POST /api/v1"+path, body)
	if err != nil {
		return decoded, err
	}
	if status/100 != 2 {
		return decoded, fmt.Errorf("POST %s: %d %.500s", path, status, reply)
	}
	return decoded, json.Unmarshal(reply, &decoded)
}
