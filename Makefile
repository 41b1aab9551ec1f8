GOLANGCI := .tools/golangci-lint-v2.13.2

.PHONY: build run deps test lint

build:
	go build -o bin/pintuan ./cmd/pintuan

# Serves from .run/, with an admin key that is kept there for the next time.
run: build .run/admin.key
	@echo "Admin key: $$(cat .run/admin.key) (also in .run/admin.key)"
	@PINTUAN_ADMIN_KEY=$$(cat .run/admin.key) exec bin/pintuan serve --sqlite-path .run/pintuan.db

.run/admin.key:
	@mkdir -p .run && umask 077 && od -An -N16 -tx1 /dev/urandom | tr -d ' \n' >$@

deps:
	@scripts/install mysql rabbitmq redis chromium

test: deps
	go test -race -timeout 30m ./...

lint: $(GOLANGCI)
	go build ./...
	go vet ./...
	$(GOLANGCI) run

$(GOLANGCI):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.13.2
	mv .tools/golangci-lint $@
