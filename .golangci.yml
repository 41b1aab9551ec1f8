version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, intrange, misspell, modernize, nilerr, nolintlint, unconvert, unparam, usestdlibvars]
  settings:
    depguard: # web → sheet, jobs, notify, orders → promotion → trigger
      rules:
        trigger:
          files: ["**/trigger/**", "!**/timertest/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/internal
            - pkg: github.com/pintuan/pintuan/promotion
            - pkg: github.com/pintuan/pintuan/executors
        promotion-and-below:
          files: ["**/promotion/**", "**/internal/auth/**", "**/internal/database/**", "**/internal/events/**", "**/internal/instant/**", "**/internal/metrics/**", "**/internal/problem/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/internal/sheet
            - pkg: github.com/pintuan/pintuan/internal/jobs
            - pkg: github.com/pintuan/pintuan/internal/notify
            - pkg: github.com/pintuan/pintuan/internal/orders
            - pkg: github.com/pintuan/pintuan/internal/web
            - pkg: github.com/pintuan/pintuan/internal/app
            - pkg: github.com/pintuan/pintuan/internal/serve
            - pkg: github.com/pintuan/pintuan/executors
        services:
          files: ["**/internal/sheet/**", "**/internal/jobs/**", "**/internal/notify/**", "**/internal/orders/**", "**/internal/holds/**", "**/internal/nodes/**", "**/internal/restore/**", "**/internal/search/**", "**/executors/**", "**/internal/invariants/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/internal/web
            - pkg: github.com/pintuan/pintuan/internal/app
            - pkg: github.com/pintuan/pintuan/internal/serve
        remote:
          files: ["**/internal/jobs/remote/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/internal/jobs/schedule
            - pkg: github.com/pintuan/pintuan/internal/jobs/tasks
        web:
          files: ["**/internal/web/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/internal/web/api
            - pkg: github.com/pintuan/pintuan/internal/web/console
            - pkg: github.com/pintuan/pintuan/internal/app
            - pkg: github.com/pintuan/pintuan/internal/serve
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/pintuan/pintuan]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  build-tags: [soak, interop]
  allow-parallel-runners: true
