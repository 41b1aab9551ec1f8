// Package chat turns events into messages for a team's chat, and into requests to the chat's bot.
package chat

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/notify/signed"
)

// A Bot is the protocol of one chat product. It posts plain text, with no markup.
type Bot interface {
	// Request returns the request that posts a text. secret is empty if the bot has none.
	Request(url, secret, text string, now time.Time) signed.Request
	// Refusal returns the error in a reply whose HTTP status is a success, if there is one.
	Refusal(reply []byte) error
	Traits() Traits
}

// Traits are the limits and abilities of a bot.
type Traits struct {
	// Signs is set if the bot can have a secret.
	Signs bool
	// Pace is the least time between two calls. It has a margin, because the network may bring two calls closer together.
	Pace time.Duration
}

// Bots holds every bot, by the name of its format.
var Bots = map[string]Bot{"dingtalk": dingTalk{}, "wecom": weCom{}, "feishu": feishu{}, "slack": slack{}}

func post[Body any](url string, body Body) signed.Request {
	encoded, _ := json.Marshal(body) // It cannot fail.
	return signed.Request{URL: url, Body: encoded}
}

func sign(key, message string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// refusal returns an error unless a reply has the code 0.
func refusal(reply []byte, code *int, message string) error {
	switch {
	case code == nil:
		return fmt.Errorf("the reply is not the bot's: %.200q", reply)
	case *code != 0:
		return fmt.Errorf("the bot refused with code %d: %s", *code, message)
	}
	return nil
}

// weCom takes 20 messages a minute. The key in its URL is its only secret.
type weCom struct{}

func (weCom) Traits() Traits { return Traits{Pace: 4 * time.Second} }

func (weCom) Request(url, _, text string, _ time.Time) signed.Request {
	type content struct {
		Content string `json:"content"`
	}
	return post(url, struct {
		Type string  `json:"msgtype"`
		Text content `json:"text"`
	}{"text", content{text}})
}

func (weCom) Refusal(reply []byte) error {
	var said struct {
		Code    *int   `json:"errcode"`
		Message string `json:"errmsg"`
	}
	_ = json.Unmarshal(reply, &said) // A reply that is not JSON has no code.
	return refusal(reply, said.Code, said.Message)
}

// dingTalk has the same bodies and replies as WeCom. It takes 20 messages a minute. If it gets more, it takes none for ten minutes.
type dingTalk struct{ weCom }

func (dingTalk) Traits() Traits { return Traits{Signs: true, Pace: 4 * time.Second} }

func (d dingTalk) Request(address, secret, text string, now time.Time) signed.Request {
	if u, err := url.Parse(address); err == nil && secret != "" {
		query, timestamp := u.Query(), strconv.FormatInt(now.UnixMilli(), 10)
		query.Set("timestamp", timestamp)
		query.Set("sign", sign(secret, timestamp+"\n"+secret))
		u.RawQuery = query.Encode()
		address = u.String()
	}
	return d.weCom.Request(address, "", text, now)
}

// feishu, which is called Lark outside China, takes 100 messages a minute and 5 a second.
type feishu struct{}

func (feishu) Traits() Traits { return Traits{Signs: true, Pace: time.Second} }

func (feishu) Request(url, secret, text string, now time.Time) signed.Request {
	var body struct {
		Timestamp string `json:"timestamp,omitempty"`
		Sign      string `json:"sign,omitempty"`
		Type      string `json:"msg_type"`
		Content   struct {
			Text string `json:"text"`
		} `json:"content"`
	}
	body.Type, body.Content.Text = "text", text
	if secret != "" {
		body.Timestamp = strconv.FormatInt(now.Unix(), 10)
		body.Sign = sign(body.Timestamp+"\n"+secret, "")
	}
	return post(url, body)
}

func (feishu) Refusal(reply []byte) error {
	var said struct {
		Code    *int   `json:"code"`
		Message string `json:"msg"`
	}
	_ = json.Unmarshal(reply, &said) // A reply that is not JSON has no code.
	return refusal(reply, said.Code, said.Message)
}

// slack is Slack's incoming webhook. It takes one message a second, and refuses with an HTTP status.
type slack struct{}

func (slack) Traits() Traits { return Traits{Pace: 1500 * time.Millisecond} }

func (slack) Request(url, _, text string, _ time.Time) signed.Request {
	return post(url, struct {
		Text   string `json:"text"`
		Markup bool   `json:"mrkdwn"`
		Unfurl bool   `json:"unfurl_links"`
	}{Text: strings.ReplaceAll(text, "&", "&amp;")})
}

func (slack) Refusal([]byte) error { return nil }
