package storefront_test

import (
	"math/rand"
	"reflect"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/storefront"
)

// fill gives every exported field a random value. It leaves some pointers nil and some numbers 0.
func fill(random *rand.Rand, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fill(random, value)
			}
		}
	case reflect.Pointer:
		if random.Intn(3) > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			fill(random, v.Elem())
		}
	case reflect.Slice:
		n := 1 + random.Intn(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(random, v.Index(i))
		}
	case reflect.String:
		texts := []string{"tea", "龙井 🍵", `"`, `\`, "<&>", "\n", "\x01", "\x7f", "\u2028", "\u2029", "\ufffd", "\xff"}
		v.SetString("a" + texts[random.Intn(len(texts))] + texts[random.Intn(2)])
	case reflect.Bool:
		v.SetBool(random.Intn(2) == 0)
	default:
		v.SetInt(random.Int63n(1<<42) * random.Int63n(3))
	}
}

func TestOffersAreWrittenAsPackageJSONWouldWriteThem(t *testing.T) {
	random := rand.New(rand.NewSource(11))
	for range 200 {
		var offers storefront.Offers
		fill(random, reflect.ValueOf(&offers).Elem())
		var want strings.Builder
		require.NoError(t, huma.DefaultJSONFormat.Marshal(&want, offers))
		require.Equal(t, want.String(), string(offers.AppendJSON(nil))+"\n")
	}
}
