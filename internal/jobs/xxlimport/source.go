// Package xxlimport makes executors and schedules from the groups and jobs in the database of XXL-JOB's admin.
package xxlimport

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// Source holds the groups and jobs of XXL-JOB's admin.
type Source struct {
	groups []group
	jobs   []job
}

type group struct {
	ID          int64
	AppName     string
	AddressType int // 0 if instances register themselves, 1 if they are entered
	AddressList string
}

type job struct {
	ID, JobGroup                                int64
	JobDesc, AlarmEmail, GlueType, ChildJobid   string
	ScheduleType, ScheduleConf, MisfireStrategy string
	JobCron                                     string // up to 2.2, in place of the three above
	ExecutorHandler, ExecutorParam              string
	ExecutorRouteStrategy                       string
	ExecutorBlockStrategy                       string
	ExecutorTimeout, ExecutorFailRetryCount     int64
	TriggerStatus                               int // 1 while it is running
}

// Read reads the admin's database in one read-only snapshot.
func Read(ctx context.Context, dsn string) (source Source, err error) {
	if parsed, err := mysql.ParseDSN(dsn); err != nil || parsed.DBName == "" || !strings.HasPrefix(parsed.Net, "tcp") && parsed.Net != "unix" {
		return source, errors.New("it must be as in user:pass@tcp(host:3306)/xxl_job, which is not the form of a JDBC URL")
	}
	db, err := database.Open(ctx, dsn, "")
	if err != nil {
		return source, err
	}
	err = db.Snapshot(ctx, func(tx *gorm.DB) error {
		if err := tx.Raw("SELECT trigger_status FROM xxl_job_info LIMIT 1").Scan(new([]string)).Error; err != nil {
			return fmt.Errorf("it must be the database of XXL-JOB 2.2 or later: %w", err)
		}
		return errors.Join(tx.Table("xxl_job_group").Order("id").Find(&source.groups).Error, tx.Table("xxl_job_info").Order("id").Find(&source.jobs).Error)
	})
	return source, errors.Join(err, db.Close())
}

// split reads a list that someone has typed into the admin, with any commas or spaces between the items.
func split(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",， \t\r\n", r) })
}
