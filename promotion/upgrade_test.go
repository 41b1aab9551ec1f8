package promotion_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
	migrations "github.com/pintuan/pintuan/sql"
)

// upgrade forgets what earlier releases did not store, and has the migration work that out again.
func upgrade(t *testing.T, n *apptest.Node) {
	file, err := migrations.Files.ReadFile(n.DB.Name() + "/00012_campaign_defaults.sql")
	require.NoError(t, err)
	_, updates, _ := strings.Cut(string(file), "\nUPDATE ")
	script := "UPDATE promotions SET pay_grace_seconds = 0, paused_by_ops = FALSE;\nDELETE FROM flagged_skus;\n"
	if n.DB.Name() == "mysql" {
		script += "SET sql_safe_updates = 1;\nUPDATE " + updates + "SET sql_safe_updates = 0;\n"
	} else {
		script += "UPDATE " + updates
	}
	require.NoError(t, n.DB.Write(t.Context(), func(tx *gorm.DB) error {
		for statement := range strings.SplitSeq(strings.TrimSuffix(script, ";\n"), ";\n") {
			require.NoError(t, tx.Exec(statement).Error, statement)
		}
		return nil
	}))
}

func TestStoredCampaignsGetTheirGraceAndKeepWhatOpsHadDecided(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		after := func(c apptest.Client, actions ...promotion.Action) promotion.Promotion {
			p := merchant.Create(apptest.Campaign(at(0), at(hour)))
			for _, action := range actions {
				c.Act(p.ID, action).Is(http.StatusOK)
			}
			return n.Promotion(p.ID)
		}
		paused, terminated, rejected := after(n.Client, promotion.Pause), after(n.Client, promotion.Terminate), campaignsIn(n.Reject(after(merchant)))[0]
		merchant.Act(rejected.ID, promotion.Terminate).Is(http.StatusOK)
		ownPause, ownEnd, resumed := after(merchant, promotion.Pause), after(merchant, promotion.Terminate), after(n.Client, promotion.Pause, promotion.Resume)
		merchant.Act(resumed.ID, promotion.Pause).Is(http.StatusOK)
		forgiven := campaignsIn(n.Approve(campaignsIn(n.Reject(after(merchant)))...))[0]
		sale := n.CreateSale(apptest.Sale(promotion.GroupBuy, at(0), at(hour))).PlatformSale
		enrolled := edit(n, n.Create(apptest.Enrolment(sale)), promotion.Fields{PayTimeoutSeconds: new(int64(59))})
		n.ActOnSale(sale.ID, promotion.Pause).Is(http.StatusOK)
		upgrade(t, n)

		assert.Equal(t, [2]int64{60, 11}, [2]int64{n.Promotion(paused.ID).PayGraceSeconds, n.Promotion(enrolled.ID).PayGraceSeconds})
		assert.Equal(t, "time_zone", invalidField(repeat(n.Client, ownEnd, promotion.Repeat{Cron: "@daily", Count: 1})))
		merchant.Act(paused.ID, promotion.Resume).Refused(http.StatusConflict, "paused_by_ops")
		for _, p := range []promotion.Promotion{ownPause, resumed, forgiven} {
			merchant.Act(p.ID, promotion.Resume).Is(http.StatusOK)
		}
		n.At(30*day - ms)
		for want, campaigns := range map[promotion.Review][]promotion.Promotion{
			promotion.Pending: {paused, terminated, rejected}, promotion.Approved: {ownPause, ownEnd, resumed, forgiven, enrolled},
		} {
			for i, p := range campaigns {
				assert.Equal(t, want, merchant.Create(listAgain(p, 31*day)).Review, i)
			}
		}
		n.At(30 * day)
		assert.Equal(t, promotion.Approved, merchant.Create(listAgain(paused, 32*day)).Review)
	})
}

func TestKeptRepliesGainTheFieldsThatEarlierReleasesLacked(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		selling, original := apptest.Campaign(at(0), at(hour)), create(n, hour, 2*hour)
		selling.Name = new("茶 🍵")
		ask := func() []string {
			return []string{
				n.WithHeader("Idempotency-Key", "a").Do("POST /promotions", selling).Is(http.StatusCreated).Body.String(),
				n.WithHeader("Idempotency-Key", "b").Do(fmt.Sprintf("POST /promotions/%d/repeat", original.ID),
					promotion.Repeat{Cron: "@daily", Count: 2, TimeZone: "UTC"}).Is(http.StatusOK).Body.String(),
			}
		}
		first := ask()

		var kept []struct{ ID, Reply string }
		require.NoError(t, n.DB.Table("idempotent_replies").Select("id, reply").Scan(&kept).Error)
		for _, k := range kept {
			older := regexp.MustCompile(`,"state":"\w+"|,"skipped":\[]`).ReplaceAll([]byte(k.Reply), nil)
			require.NoError(t, n.DB.Table("idempotent_replies").Where("id = ?", k.ID).Update("reply", older).Error)
		}
		require.NotEqual(t, first, ask())
		upgrade(t, n)
		assert.Equal(t, first, ask())
	})
}
