package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/config"
)

func file(t *testing.T, yaml string) string {
	path := filepath.Join(t.TempDir(), "pintuan.yaml")
	require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
	return path
}

func TestAFlagBeatsAVariableWhichBeatsTheFile(t *testing.T) {
	path := file(t, "\ufefflisten: :1\r\nsqlite_path: file.db\r\nSweep-Interval: 3s\r\nmysql_dsn:\r\n")
	cfg, err := config.Load(map[string]string{"listen": ":3"}, []string{
		"PINTUAN_CONFIG=" + path, "PINTUAN_LISTEN=:2", "PINTUAN_SQLITE_PATH=env.db", "PINTUAN_SWEEP_INTERVAL=", "PINTUAN_REVIEW_MERCHANTS=true", "PINTUAN_MYSQL_CONNECTIONS=020", "HOME=/",
		"PINTUAN_SERVICE_HOST=x", "PINTUAN_PORT=tcp://x:80", "PINTUAN_PORT_80_TCP_ADDR=x",
	})
	require.NoError(t, err)
	require.True(t, cfg.ReviewMerchants)
	require.Equal(t, 20, cfg.MySQLConnections)
	require.Equal(t, ":3", cfg.Listen)
	require.Equal(t, "env.db", cfg.SQLitePath)
	require.Equal(t, 3*time.Second, cfg.SweepInterval)
	require.Equal(t, 720*time.Hour, cfg.Retention)
}

func TestABadSettingIsNamedAndItsValueIsNot(t *testing.T) {
	for _, variable := range []string{
		"PINTUAN_LISTEN=9090", "PINTUAN_LISTEN=host:99999", "PINTUAN_SWEEP_INTERVAL=25h", "PINTUAN_SWEEP_INTERVAL=-1s",
		"PINTUAN_RETENTION=30d", "PINTUAN_ADMIN_KEY=hunter2", "PINTUAN_MYSQL_DSN=root:hunter2@db:3306/shop",
		"PINTUAN_MYSQL_DSN=root:hunter2@tcp(db)/", "PINTUAN_MYSQL_DNS=hunter2", "PINTUAN_PORT=9090", "PINTUAN_SQLITE_PATH=:memory:",
		"PINTUAN_RABBITMQ_URL=redis://:hunter2@mq", "PINTUAN_RABBITMQ_URL=amqp://me:12/hunter2@mq", "PINTUAN_RABBITMQ_URL=amqp:mq",
		"PINTUAN_REDIS_URL=cache:6379", "PINTUAN_REDIS_URL=redis://:hunter2@cache/first", "PINTUAN_REDIS_URL=redis://:12#hunter2@cache",
		"PINTUAN_NAMESPACE=my shop", "PINTUAN_NAMESPACE=amq", "PINTUAN_REVIEW_MERCHANTS=perhaps", "PINTUAN_MYSQL_CONNECTIONS=many", "PINTUAN_TIME_ZONE=Beijing",
		"PINTUAN_PUBLIC_URL=shop.test", "PINTUAN_PUBLIC_URL=https://me:hunter2@shop.test", "PINTUAN_XXL_ACCESS_TOKEN=hunter2\n",
	} {
		name, value, _ := strings.Cut(variable, "=")
		_, err := config.Load(nil, []string{variable})
		require.ErrorContains(t, err, name)
		require.NotContains(t, err.Error(), value)
	}
	for yaml, cause := range map[string]string{
		"lisen: hunter2": "lisen in", "retention: [hunter2]": "retention on line 1", "hunter2": "must hold lines", "a: 1\na: 2": "already defined",
	} {
		_, err := config.Load(map[string]string{"config": file(t, yaml)}, nil)
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestXXLJobsWellKnownTokenIsRefusedWithTheReason(t *testing.T) {
	_, err := config.Load(nil, []string{"PINTUAN_XXL_ACCESS_TOKEN=default_token"})
	require.ErrorContains(t, err, "everyone knows")
}
