package rabbitmq

import (
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"
)

func TestACommaInAPasswordSplitsNothing(t *testing.T) {
	b, err := parseURLs("amqp://me:a,amqp,b@first/shop, amqps://me:a,amqp,b@second/shop")
	require.NoError(t, err)
	require.Len(t, b.urls, 2)
	for i, host := range []string{"first", "second"} {
		dialled, err := amqp.ParseURI(b.urls[i].String())
		require.NoError(t, err)
		require.Equal(t, []string{"a,amqp,b", host, "shop"}, []string{dialled.Password, dialled.Host, dialled.Vhost})
	}
}
