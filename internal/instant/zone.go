package instant

import (
	"path"
	"regexp"
	"time"
	_ "time/tzdata" // so that zones work on a machine that has no zone files

	"github.com/pintuan/pintuan/internal/problem"
)

// Zone loads the zone that has an IANA name. The refusal has no field.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// "Local" may differ from node to node, and only a file system knows "Asia//Shanghai".
	if err != nil || name == "Local" || name != path.Clean(name) {
		return nil, errNoZone
	}
	return zone, nil
}

var errNoZone = problem.Value("must be an IANA name, such as Asia/Shanghai")

// hostsOwn matches the files that some hosts have among their zones, such as localtime and right/UTC.
var hostsOwn = regexp.MustCompile(`(^|/)[^A-Z]|^SystemV/`)

// CheckNewZone refuses a name that is about to be stored, unless it means the same on every node.
func CheckNewZone(name string) error {
	if hostsOwn.MatchString(name) {
		return errNoZone
	}
	_, err := Zone(name)
	return err
}
