package webhook

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// masked leaves a bot's URL only its host, since whoever has the rest can post.
func masked(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + u.Host + "/..."
}

func host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Host
}

// public returns a call's failure as a task, an event or a chat may show it. It leaves
// out the body of a refusal, which may quote the URL or its password in any encoding.
func public(failure error, status int, address string) error {
	switch {
	case failure == nil:
		return nil
	case status != 0 && status/100 != 2:
		return fmt.Errorf("HTTP %d", status)
	}
	return errors.New(withoutSecrets(failure.Error(), address))
}

// withoutSecrets takes out of an error what could be a token in a URL, as a gateway's refusal may quote that.
func withoutSecrets(text, address string) string {
	const shortest = 8
	parts := strings.FieldsFunc(address, func(r rune) bool { return strings.ContainsRune("/?&=", r) })
	for _, part := range parts[min(len(parts), 2):] {
		plain, err := url.QueryUnescape(part)
		if len(part) >= shortest && err == nil {
			text = strings.NewReplacer(part, "...", plain, "...").Replace(text)
		}
	}
	return text
}
