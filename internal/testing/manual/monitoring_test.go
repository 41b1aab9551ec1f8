package manual

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/redis"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type rule struct{ Alert, Expr string }

type group struct {
	Name  string
	Rules []rule
}

type ruleFile struct{ Groups []group }

// panels returns the dashboard's queries as rules.
func panels(t *testing.T) (rules []rule) {
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr, RefID string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, "deploy/grafana.json")), &dashboard))
	for _, p := range dashboard.Panels {
		for _, target := range p.Targets {
			rules = append(rules, rule{regexp.MustCompile(`\W`).ReplaceAllString(p.Title+target.RefID, ""), strings.ReplaceAll(target.Expr, "$__rate_interval", "1m")})
		}
	}
	require.NotEmpty(t, rules)
	return rules
}

func TestPrometheusTakesTheRulesAndTheDashboardsQueries(t *testing.T) {
	t.Parallel()
	queries, err := yaml.Marshal(ruleFile{[]group{{"dashboard", panels(t)}}})
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "alerts.yml"), []byte(read(t, "deploy/alerts.yml")), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "dashboard.yml"), queries, 0o600))
	run(t, dir, "promtool", "check", "rules", "--lint-fatal", "alerts.yml", "dashboard.yml")
}

func TestTheAlertsFireWhenTheyShouldAndForAsLong(t *testing.T) {
	t.Parallel()
	read(t, "deploy/alerts.yml") // which has go test forget its cached result when they change
	for _, file := range []string{"pages.yml", "warnings.yml"} {
		read(t, "internal/testing/manual/testdata/"+file)
		run(t, "testdata", "promtool", "test", "rules", file)
	}
}

// scrape returns the metrics of a node that has done a little of everything.
func scrape(t *testing.T) string {
	markers, err := redis.New(testenv.Redis(t).URL(), testenv.Namespace())
	require.NoError(t, err)
	defer markers.Close()
	clock := triggertest.NewClock(apptest.Epoch)
	n := apptest.Wire(t, testenv.SQLite(t), trigger.Options{Now: clock.Now, Markers: markers})
	n.Clock = clock
	failing := httptest.NewServer(http.NotFoundHandler())
	defer failing.Close()
	n.Do("POST /webhooks", map[string]any{"url": failing.URL, "events": []string{"order.paid"}}).Is(http.StatusCreated)
	n.Do("POST /webhooks", map[string]any{"url": failing.URL, "disabled": true}).Is(http.StatusCreated)

	p := n.Create(apptest.Campaign(apptest.T(time.Minute), apptest.T(time.Hour)))
	n.At(time.Minute)
	checkout := apptest.Checkout(p, 0)
	n.Pay(n.Place(checkout))
	n.Do("POST /orders", checkout).Is(http.StatusOK)
	n.At(time.Minute)
	require.NoError(t, n.Webhooks.Dispatch(t.Context()))
	n.At(time.Hour)
	n.Create(apptest.Campaign(apptest.T(2*time.Hour), apptest.T(3*time.Hour)))
	n.Jump(4 * time.Hour)
	for _, probe := range []string{"healthz", "readyz", "metrics"} {
		n.Do("GET //" + probe)
	}
	return n.Do("GET //metrics").Is(http.StatusOK).Body.String()
}

func TestTrafficIsCounted(t *testing.T) {
	t.Parallel()
	assert.Subset(t, strings.Split(scrape(t), "\n"), []string{
		`pintuan_http_requests_total{route="POST /api/v1/orders",status="201"} 1`,
		`pintuan_http_request_duration_seconds_count{route="POST /api/v1/orders/{order_no}/payments"} 1`,
		`pintuan_checkouts_total{outcome="placed"} 1`,
		`pintuan_checkouts_total{outcome="repeated"} 1`,
		`pintuan_payments_total{outcome="accepted"} 1`,
		`pintuan_orders_total{event="paid"} 1`,
		`pintuan_orders_total{event="confirmed"} 0`,
		`pintuan_refunds_total{event="requested"} 1`,
		`pintuan_webhook_attempts_total{status="retrying"} 1`,
		`pintuan_webhooks_disabled 1`,
		`pintuan_webhooks_failing 0`,
		`pintuan_deadline_hold 0`,
	})
}

var (
	selector = regexp.MustCompile(`(pintuan_\w+)(\{.*?\})?`)
	matcher  = regexp.MustCompile(`(\w+)(?:=|!=|=~|!~)"(.*?)"`)
	grouping = regexp.MustCompile(`by \((.*?)\)`)
)

func TestTheRulesAndTheDashboardAskOnlyForWhatANodeExposes(t *testing.T) {
	t.Parallel()
	exposed := map[string]map[string][]string{} // the values of each label of each metric
	for line := range strings.Lines(scrape(t)) {
		if name := selector.FindStringSubmatch(line); strings.HasPrefix(line, "pintuan_") {
			if exposed[name[1]] == nil {
				exposed[name[1]] = map[string][]string{}
			}
			for _, label := range matcher.FindAllStringSubmatch(line, -1) {
				exposed[name[1]][label[1]] = append(exposed[name[1]][label[1]], label[2])
			}
		}
	}
	var alerts ruleFile
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "deploy/alerts.yml")), &alerts))
	for _, r := range append(alerts.Groups[0].Rules, panels(t)...) {
		selectors := selector.FindAllStringSubmatch(r.Expr, -1)
		assert.NotEmpty(t, selectors, r.Alert)
		for _, s := range selectors {
			labels, ok := exposed[s[1]]
			assert.True(t, ok, "%s: no %s", r.Alert, s[1])
			for _, m := range matcher.FindAllStringSubmatch(s[2], -1) {
				assert.Contains(t, labels, m[1], r.Alert)
				if m[1] == "route" || m[1] == "executor" { // whose values are the likeliest to be renamed
					assert.True(t, slices.ContainsFunc(labels[m[1]], regexp.MustCompile("^("+m[2]+")$").MatchString), "%s: no %s", r.Alert, m[0])
				}
			}
			for _, by := range grouping.FindAllStringSubmatch(r.Expr, -1) {
				for label := range strings.SplitSeq(by[1], ", ") {
					assert.Contains(t, labels, label, r.Alert)
				}
			}
		}
	}
	for name := range exposed {
		assert.Contains(t, read(t, "docs/monitoring.md"), "`"+regexp.MustCompile(`^pintuan_|_(bucket|sum|count)$`).ReplaceAllString(name, "")+"`")
	}
}
