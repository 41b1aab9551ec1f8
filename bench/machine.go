package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
)

// machine describes the hardware and the versions of what runs on it. It leaves
// out a server that is not installed, which then was not measured either.
func machine() string {
	cpus, _ := os.ReadFile("/proc/cpuinfo")
	model := runtime.GOARCH
	if found := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpus); found != nil {
		model = string(found[1])
	}
	var system syscall.Sysinfo_t
	_ = syscall.Sysinfo(&system) // it fails only on a bad pointer

	versions := []string{runtime.Version()}
	for _, server := range []struct{ name, command string }{
		{"MySQL", "mysqld --version"}, {"RabbitMQ", "dpkg-query --show rabbitmq-server"},
		{"Redis", "redis-server --version"}, {"PostgreSQL", "/usr/lib/postgresql/*/bin/postgres --version"},
	} {
		said, _ := exec.Command("sh", "-c", "PATH=$PATH:/usr/sbin; "+server.command).Output()
		if strings.Contains(string(said), "MariaDB") {
			server.name = "MariaDB"
		}
		if version := regexp.MustCompile(`\d+(\.\d+)+`).Find(said); version != nil {
			versions = append(versions, server.name+" "+string(version))
		}
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if name := map[string]string{"github.com/hibiken/asynq": "asynq", "github.com/riverqueue/river": "River"}[module.Path]; name != "" {
				versions = append(versions, name+" "+module.Version)
			}
		}
	}
	return fmt.Sprintf("%d cores (%s) and %.0f GiB, with %s", runtime.NumCPU(), model, float64(system.Totalram)/(1<<30), strings.Join(versions, ", "))
}
