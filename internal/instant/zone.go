package instant

import (
	"path"
	"regexp"
	"time"
	_ "time/tzdata" // so that zones work on a machine that has no zone files

	"github.com/pintuan/pintuan/internal/problem"
)

// Zone loads a zone by its IANA name. Its refusal names no field, so the caller must add one.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// "Local" may differ from node to node, and only a file system knows "Asia//Shanghai".
	if err != nil || name == "Local" || name != path.Clean(name) {
		return nil, errNoZone
	}
	return zone, nil
}

var errNoZone = problem.Value("must be an IANA name, such as Asia/Shanghai")

// hostSpecific matches the zone files that only some hosts have, such as localtime and right/UTC.
var hostSpecific = regexp.MustCompile(`(^|/)[^A-Z]|^SystemV/`)

// CheckNewZone refuses a name that is about to be stored, unless it means the same on every node.
func CheckNewZone(name string) error {
	if hostSpecific.MatchString(name) {
		return errNoZone
	}
	_, err := Zone(name)
	return err
}
