package config_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pintuan/pintuan/config"
)

func TestComposePassesOnEverySettingThatItDoesNotFix(t *testing.T) {
	text, err := os.ReadFile("../compose.yaml")
	require.NoError(t, err)
	var compose struct {
		Services map[string]struct{ Environment map[string]string }
	}
	require.NoError(t, yaml.Unmarshal(text, &compose))
	fixed := []string{"config", "listen", "sqlite-path", "namespace", "mysql-dsn", "rabbitmq-url", "redis-url", "admin-key"}
	var unset []string
	for field := range reflect.TypeFor[config.Config]().Fields() {
		if setting := field.Tag.Get("name"); !slices.Contains(fixed, setting) {
			name := strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))
			assert.Equal(t, "${"+name+":-}", compose.Services["pintuan"].Environment["PINTUAN_"+name])
			unset = append(unset, "PINTUAN_"+name+"=")
		}
	}
	defaults, err := config.Load(nil, nil)
	require.NoError(t, err)
	got, err := config.Load(nil, unset)
	require.NoError(t, err)
	assert.Equal(t, defaults, got, "what .env leaves out arrives empty")
}
