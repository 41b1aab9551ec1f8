package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// releaseCommit is the release beside which the product is measured. Its own
// benchmark is its node's process, since that answers the same calls as [Child].
const releaseCommit = "8c5c5a6"

// buildRelease builds the release's programs, unless they are kept from an earlier time, and returns their folder.
func buildRelease(ctx context.Context) (dir string, err error) {
	if said, err := exec.CommandContext(ctx, "../scripts/build-release", "--bench", releaseCommit).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the release: %w\n%s", err, said)
	}
	flushDisk()
	return filepath.Abs("../.tools/" + releaseCommit)
}

// program is the one whose process the trial measures.
func (t *trial) program() (string, error) {
	if !t.ofRelease {
		return os.Executable()
	}
	dir, err := t.releaseDir()
	return filepath.Join(dir, "bench"), err
}

// checkByRelease runs the release's `pintuan check`, which knows the release's tables.
func (t *trial) checkByRelease(ctx context.Context) error {
	dir, err := t.releaseDir()
	if err != nil {
		return err
	}
	check := exec.CommandContext(ctx, filepath.Join(dir, "pintuan"), "check")
	check.Env = []string{"PINTUAN_MYSQL_DSN=" + t.mysqlDSN}
	if said, err := check.CombinedOutput(); err != nil {
		return fmt.Errorf("the release's check: %w\n%.1000s", err, said)
	}
	return nil
}
