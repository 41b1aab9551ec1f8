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
	addr, key string
	http      *http.Client
	// idle has the connections of [client.post].
	idle chan *connection
}

func newClient(addr, key string) client {
	const connections = 512
	return client{addr, key, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}, make(chan *connection, connections)}
}

// send makes a request such as "GET /readyz". A body of bytes goes as it is, and any other as JSON.
func (c client) send(ctx context.Context, request string, body any) (status int, reply []byte, err error) {
	content, raw := body.([]byte)
	if !raw && body != nil {
		if content, err = json.Marshal(body); err != nil {
			return 0, nil, err
		}
	}
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(ctx, method, "http://"+c.addr+path, bytes.NewReader(content))
	if err != nil {
		return 0, nil, err
	}
	r.Header.Set("Authorization", "Bearer "+c.key)
	response, err := c.http.Do(r)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// ask requires a success of a route under /api/v1, and decodes it.
func ask[Reply any](ctx context.Context, c client, request string, body any) (decoded Reply, err error) {
	status, reply, err := c.send(ctx, strings.Replace(request, " ", " /api/v1", 1), body)
	if err != nil {
		return decoded, err
	}
	if status/100 != 2 {
		return decoded, fmt.Errorf("%s: %d %.500s", request, status, reply)
	}
	err = json.Unmarshal(reply, &decoded)
	return decoded, err
}
