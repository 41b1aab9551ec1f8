package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// client calls pintuan with a key of the shop role.
type client struct{ url, key string }

// refusal is a 4xx reply from pintuan. Unlike other failures, it has certainly changed nothing.
type refusal struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
	// Errors has the code and the field of each cause. In a cart, Row says which item it is about, counting from 1.
	Errors []struct {
		Code  string `json:"code"`
		Field string `json:"field,omitempty"`
		Row   int    `json:"row,omitempty"`
	} `json:"errors"`
}

// aboutTheKey has the statuses that turn the shop's key away. They are no fault of the buyer's, and say nothing of whether an earlier try has worked.
var aboutTheKey = []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}

func (r *refusal) Error() string { return r.Code + ": " + r.Detail }

func (c client) get(ctx context.Context, path string, reply any) error {
	return c.send(ctx, http.MethodGet, path, nil, reply)
}

func (c client) post(ctx context.Context, path string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return c.send(ctx, http.MethodPost, path, body, reply)
}

// send repeats a request until it has an answer, for up to five seconds. A lost
// reply does no harm: each request that a shop makes is safe to repeat.
func (c client) send(ctx context.Context, method, path string, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for wait := 100 * time.Millisecond; ; wait *= 2 {
		err := c.try(ctx, method, path, body, reply)
		if _, refused := errors.AsType[*refusal](err); refused || err == nil {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return err
		}
	}
}

func (c client) try(ctx context.Context, method, path string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, c.url+"/api/v1"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	switch status := response.StatusCode; {
	case status/100 == 2:
		return json.NewDecoder(response.Body).Decode(reply)
	case status/100 == 4 && !slices.Contains(aboutTheKey, status):
		no := &refusal{Status: status}
		if err := json.NewDecoder(response.Body).Decode(no); err != nil {
			return err
		}
		return no
	default:
		return fmt.Errorf("pintuan answered %s", response.Status)
	}
}
