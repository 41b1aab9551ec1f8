package webhook

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// masked cuts a bot's URL down to its host, because anyone who has the whole URL can post to the chat.
func masked(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + u.Host + "/..."
}

// safeToShow returns a call's failure as a task, an event or a chat may show it.
// It leaves out the body of a refusal, which may quote the URL or its password in any encoding.
func safeToShow(failure error, status int, address string) error {
	switch {
	case failure == nil:
		return nil
	case status != 0 && status/100 != 2:
		return fmt.Errorf("HTTP %d", status)
	}
	return errors.New(withoutSecrets(failure.Error(), address))
}

// withoutSecrets removes from a text the parts of a URL that could be tokens. A gateway's refusal may quote them.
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
