// Package config reads and checks the settings.
package config

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-sql-driver/mysql"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger/rabbitmq"
	"github.com/pintuan/pintuan/trigger/redis"
)

// Config holds the settings. For example, the one named "sqlite-path" is the flag --sqlite-path, the variable
// PINTUAN_SQLITE_PATH, and the key sqlite_path of a YAML file.
type Config struct {
	File             string        `name:"config" placeholder:"FILE" help:"A YAML file of settings."`
	Listen           string        `name:"listen" default:"127.0.0.1:8080" help:"The address to serve on."`
	SQLitePath       string        `name:"sqlite-path" default:"pintuan.db" help:"The embedded database, unless there is a MySQL DSN."`
	MySQLDSN         string        `name:"mysql-dsn" placeholder:"DSN" help:"MySQL or MariaDB, as in user:pass@tcp(host:3306)/db."`
	MySQLConnections int           `name:"mysql-connections" placeholder:"N" help:"The most connections of this node to MySQL. The default is 44, or fewer if the server allows no more."`
	RabbitMQURL      string        `name:"rabbitmq-url" placeholder:"URL" help:"RabbitMQ as the timer, as in amqp://user:pass@host:5672/vhost. Separate a cluster's nodes by commas."`
	RedisURL         string        `name:"redis-url" placeholder:"URL" help:"Redis as the timer, or for markers beside RabbitMQ, as in redis://:pass@host:6379/0."`
	Namespace        string        `name:"namespace" default:"pintuan" help:"The prefix of queues and keys, one for each database."`
	SweepInterval    time.Duration `name:"sweep-interval" default:"1s" help:"How often to look for tasks that the timer missed."`
	Retention        time.Duration `name:"retention" default:"720h" help:"How long to keep finished tasks, runs and deliveries."`
	EventRetention   time.Duration `name:"event-retention" placeholder:"DURATION" help:"How long to keep events. The default is for good."`
	ReviewMerchants  bool          `name:"review-merchants" help:"Have ops review every campaign that a merchant makes."`
	AdminKey         string        `name:"admin-key" placeholder:"KEY" help:"An admin key of 24 characters or more."`
	TimeZone         string        `name:"time-zone" placeholder:"ZONE" help:"The zone of new schedules and campaigns that name none, as in Asia/Shanghai. The default is UTC."`
	PublicURL        string        `name:"public-url" placeholder:"URL" help:"Where people open the console, for sign-in links and the links in chat alerts."`
	XXLAccessToken   string        `name:"xxl-access-token" placeholder:"TOKEN" help:"The accessToken of XXL-JOB's executors. With none, its routes do not exist."`
}

// check says what is wrong with one setting. It never repeats a value, which may be a secret.
func (c Config) check(name string) error {
	switch name {
	case "listen":
		_, port, err := net.SplitHostPort(c.Listen)
		if err == nil {
			_, err = strconv.ParseUint(port, 10, 16)
		}
		if err != nil {
			return errors.New("must be a host and a port, as in 127.0.0.1:8080")
		}
	case "sqlite-path":
		if c.SQLitePath == ":memory:" {
			return errors.New("must be a file")
		}
	case "mysql-dsn":
		if dsn, err := mysql.ParseDSN(c.MySQLDSN); err != nil || dsn.DBName == "" || !strings.HasPrefix(dsn.Net, "tcp") && dsn.Net != "unix" {
			return errors.New("must be as in user:pass@tcp(host:3306)/db")
		}
	case "mysql-connections":
		if c.MySQLConnections < database.LeastConnections || c.MySQLConnections > 1000 {
			return fmt.Errorf("must be from %d to 1000", database.LeastConnections)
		}
	case "rabbitmq-url":
		return usable(rabbitmq.New(c.RabbitMQURL, "check"))
	case "redis-url":
		return usable(redis.New(c.RedisURL, "check"))
	case "event-retention":
		return between(c.EventRetention, time.Second, 876000*time.Hour)
	case "namespace":
		if !namespace.MatchString(c.Namespace) || strings.HasPrefix(c.Namespace+".", "amq.") {
			return errors.New("must be up to 100 letters, digits and _ - . : and not RabbitMQ's own prefix")
		}
	case "sweep-interval":
		return between(c.SweepInterval, time.Millisecond, 24*time.Hour)
	case "retention":
		return between(c.Retention, time.Second, 876000*time.Hour)
	case "admin-key":
		if len([]rune(c.AdminKey)) < 24 || strings.ContainsFunc(c.AdminKey, unicode.IsSpace) {
			return errors.New("must have 24 characters or more, and no spaces")
		}
	case "time-zone":
		return instant.CheckNewZone(c.TimeZone)
	case "public-url":
		u, err := url.Parse(c.PublicURL)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || len(c.PublicURL) > 200 || u.User != nil || strings.ContainsAny(c.PublicURL, "?# <>") {
			return errors.New("must be as in https://pintuan.shop.example, in at most 200 bytes")
		}
	case "xxl-access-token":
		if c.XXLAccessToken == "default_token" {
			return errors.New("must not be default_token, which XXL-JOB ships with and everyone knows: whoever has the token can run code on every executor")
		}
		if strings.TrimSpace(c.XXLAccessToken) != c.XXLAccessToken || strings.ContainsFunc(c.XXLAccessToken, unicode.IsControl) {
			return errors.New("must have no space at either end and no line break, since it goes in a header")
		}
	}
	return nil
}

var namespace = regexp.MustCompile(`^[\w.:-]{1,100}$`)

// usable reports why a timer refused its URL. Making a timer connects to nothing.
func usable(timer io.Closer, err error) error {
	if err != nil {
		return fmt.Errorf("is wrong: %w", err)
	}
	return timer.Close()
}

func between(d, least, most time.Duration) error {
	if d < least || d > most {
		return fmt.Errorf("must be from %v to %.0fh", least, most.Hours())
	}
	return nil
}
