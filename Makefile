GOLANGCI := .tools/golangci-lint-v2.13.2
OASDIFF := .tools/oasdiff-v1.39.0

.PHONY: build run run-full demo deps quick test test-waiting test-rest test-mysql lint interop failover soak bench dist

build:
	go build -o bin/pintuan ./cmd/pintuan

# Serves from .run/, with an admin key that is kept there for the next time.
run: build .run/admin.key
	@test -e .run/pintuan.db || { bin/pintuan migrate --sqlite-path .run/pintuan.db && \
		bin/pintuan user create --name admin --role admin --password-stdin --sqlite-path .run/pintuan.db <.run/admin.key; }
	@echo "Admin key, and first console password of the user admin: $$(cat .run/admin.key) (also in .run/admin.key)"
	@PINTUAN_ADMIN_KEY=$$(cat .run/admin.key) exec bin/pintuan serve --sqlite-path .run/pintuan.db

# The same, on a private MariaDB, RabbitMQ and Redis.
run-full: build .run/admin.key
	@scripts/install mysql rabbitmq redis
	go build -o bin/stack ./internal/testing/stack
	@PINTUAN_ADMIN_KEY=$$(cat .run/admin.key) exec bin/stack .run/full

# Tells a group-buy, a platform sale and a tiered team as they happen, then leaves the console and a storefront running.
demo:
	go build -o bin/ ./cmd/pintuan ./examples/shop ./examples/demo
	@exec bin/demo

.run/admin.key:
	@mkdir -p .run && umask 077 && od -An -N16 -tx1 /dev/urandom | tr -d ' \n' >$@

deps:
	@scripts/install mysql sqlite rabbitmq redis chromium libreoffice promtool systemd

# Tests keep their files and their servers' data in memory, if the machine has 8 GB of room there.
# On a slow disk, the servers' writes would hold up every test.
IN_MEMORY = $(shell grep -qs '/dev/shm.*noexec' /proc/mounts || df -Pk /dev/shm 2>/dev/null | awk 'NR == 2 && $$4 > 8000000 { print "TMPDIR=/dev/shm" }')

# Runs the tests that need no server and little time, on SQLite.
quick:
	$(IN_MEMORY) go test -vet=off -short ./...

# The race detector does not watch SQLite, which is C turned into Go, or a few packages that only compute.
# Watching them would take most of the time. Don't list a package that uses a sync.Map: the linker may give
# everyone its unwatched copy, and false reports follow. checkptr is off because our code has no unsafe pointer.
UNWATCHED := modernc.org/sqlite/lib modernc.org/libc modernc.org/memory golang.org/x/crypto/blowfish regexp regexp/syntax compress/flate
RACE := GOFLAGS="$$(go env GOFLAGS) -race -gcflags=all=-d=checkptr=0 $(foreach p,$(UNWATCHED),-gcflags=$(p)=-race=false)" GORACE=atexit_sleep_ms=0

# These packages mostly wait for real time to pass. They all run at once, and the
# other packages use the cores meanwhile.
WAITING := ./e2e ./trigger ./trigger/rabbitmq ./trigger/redis ./examples/demo ./internal/web/console
GOTEST := go test -vet=off -timeout 30m

# The tests of upgrades run these releases, which are built from the git history.
RELEASES := 50151c6 8c5c5a6
NO_HISTORY = $(shell git rev-list --no-walk --quiet $(RELEASES) -- 2>/dev/null || echo yes)

# Everything is compiled before any server starts, so that no test waits for a core behind the compiler.
test: deps
	$(if $(NO_HISTORY),,scripts/build-release $(RELEASES))
	$(RACE) go list -export -test ./... >/dev/null
	$(IN_MEMORY) $(RACE) go run ./internal/testing/withservers $(MAKE) -s -k -j2 test-waiting test-rest
	$(if $(NO_HISTORY),@echo "WARNING: the tests that run earlier releases were skipped. This clone lacks the commits $(RELEASES).")

test-waiting:
	$(GOTEST) -p $(words $(WAITING)) $(if $(NO_HISTORY),-skip 'OfThe(First|Last)Release') $(WAITING)

test-rest:
	nice -n 5 $(GOTEST) $$(go list ./... | grep -vxF "$$(go list $(WAITING))")

# The tests of the database again, on MySQL 8.4 in place of MariaDB.
ON_MYSQL := ./executors ./promotion ./trigger ./internal/app ./internal/auth ./internal/database ./internal/events ./internal/invariants ./internal/jobs/... \
	./internal/notify/webhook ./internal/orders ./internal/reports ./internal/restore ./internal/sheet ./internal/storefront \
	./internal/testing/compat ./internal/testing/manual ./internal/web/api

test-mysql:
	@scripts/install mysql-8.4 rabbitmq redis
	$(IN_MEMORY) TEST_PREFER_MYSQL=1 PATH="$(CURDIR)/.tools/mysql-8.4/bin:$$PATH" go run ./internal/testing/withservers $(GOTEST) -skip /sqlite $(ON_MYSQL)

# Java programs on XXL-JOB's own library and on a generated client, against the built service.
interop:
	@scripts/install mysql java maven
	go test -tags interop -run Interop -count 1 -timeout 20m ./e2e

# The soak's load and audit while real clusters fail over. As in: make failover SOAK='-rounds 3 -targets'
failover:
	@scripts/install mysql rabbitmq redis
	go test -tags soak -run Failover -v -count 1 -timeout 30m ./e2e $(SOAK)

# As in: make soak SOAK='-duration 10m -seed 7 -timers redis'
soak: deps
	go test -tags soak -run Soak -v -count 1 -timeout 0 ./e2e $(SOAK)

# As in: make bench ARGS='--scenario burst --runs 1'
bench:
	@scripts/install mysql rabbitmq redis postgresql java maven
	go -C bench run . $(ARGS)

dist:
	scripts/dist

lint: $(GOLANGCI) $(OASDIFF)
	go build ./...
	go vet ./...
	$(GOLANGCI) run
	GOOS=linux go -C bench vet ./...
	cd bench && GOOS=linux ../$(GOLANGCI) run
	for released in internal/testing/compat/testdata/*/openapi.json; do \
		$(OASDIFF) breaking --fail-on ERR --severity-levels internal/testing/compat/oasdiff-levels.txt $$released docs/openapi.json || exit; \
	done

$(GOLANGCI):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.13.2
	mv .tools/golangci-lint $@

$(OASDIFF):
	GOBIN=$(CURDIR)/.tools go install github.com/oasdiff/oasdiff@v1.39.0
	mv .tools/oasdiff $@
