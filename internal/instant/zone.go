package instant

import (
	"path"
	"time"

	"github.com/pintuan/pintuan/internal/problem"
)

// Zone loads the zone that has an IANA name. The refusal has no field.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// "Local" may differ from node to node, and only a file system knows "Asia//Shanghai".
	if err != nil || name == "Local" || name != path.Clean(name) {
		return nil, problem.Value("must be an IANA name, such as Asia/Shanghai")
	}
	return zone, nil
}
