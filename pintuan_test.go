package pintuan_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan"
	"github.com/pintuan/pintuan/config"
)

func TestOpenNamesEachSettingThatIsBadOrLacksItsDefault(t *testing.T) {
	_, err := pintuan.Open(t.Context(), config.Config{AdminKey: "short"})
	require.ErrorContains(t, err, "Retention is not set")
	require.ErrorContains(t, err, "AdminKey must have 24 characters")
}
