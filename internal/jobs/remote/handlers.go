package remote

import (
	"strings"
	"unicode"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
)

// handler is a handler's name that delayed tasks use, or runs on serial instances. It has a table of its own, because the engine's tasks have no such field.
type handler struct {
	ID     int64
	Name   string
	TaskID int64 `gorm:"->"`
}

func (handler) TableName() string { return "remote_handlers" }

type taskHandler struct {
	TaskID    int64 `gorm:"primaryKey;autoIncrement:false"`
	HandlerID int64
}

// TrimHandler removes the spaces and the invisible characters that pasting leaves around a handler's name.
func TrimHandler(name string) string {
	return strings.TrimFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

// SetHandler sets the handler of a task. The caller must hold the task's lock.
func SetHandler(tx *gorm.DB, taskID int64, name string) error {
	var h handler
	if err := tx.Where("name = ?", name).Find(&h).Error; err != nil {
		return err
	}
	if h.ID != 0 {
		return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&taskHandler{taskID, h.ID}).Error
	}
	if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&handler{Name: name}).Error; err != nil {
		return err
	}
	return SetHandler(tx, taskID, name)
}

func handlersOf(db *gorm.DB, taskIDs ...int64) ([]handler, error) {
	return database.FindIn[handler](db.Table("task_handlers").Select("id, name, task_id").Joins("JOIN remote_handlers ON id = handler_id"), "task_id", taskIDs)
}

// Handlers returns the handler of each of the tasks that has one, by task id.
func Handlers(db *gorm.DB, tasks ...trigger.Task) (map[int64]string, error) {
	ids := make([]int64, len(tasks))
	for i, task := range tasks {
		ids[i] = task.ID
	}
	found, err := handlersOf(db, ids...)
	names := map[int64]string{}
	for _, h := range found {
		names[h.TaskID] = h.Name
	}
	return names, err
}

func delayedJob(db *gorm.DB, task trigger.Task) (Job, error) {
	job := Job{Name: task.Key}
	found, err := handlersOf(db, task.ID)
	for _, h := range found {
		job.Handler, job.handlerID = h.Name, h.ID
	}
	return job, err
}
