version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, intrange, misspell, modernize, nilerr, nolintlint, unconvert, unparam, usestdlibvars]
  settings:
    depguard: # app → web → reports, storefront, sheet, jobs, notify → orders → promotion → the basic packages → trigger
      rules:
        # The task engine knows nothing of the product.
        engine:
          files: ["**/trigger/**", "!**/timertest/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/pintuan/pintuan/trigger
          deny:
            - pkg: github.com/pintuan/pintuan/
        # The basic packages and promotion use only the basic packages and the engine.
        basics:
          files: ["**/internal/auth/**", "**/internal/batch/**", "**/internal/database/**", "**/internal/events/**", "**/internal/instant/**", "**/internal/loop/**", "**/internal/metadata/**", "**/internal/metrics/**", "**/internal/offerlog/**", "**/internal/problem/**", "**/promotion/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/pintuan/pintuan/internal/auth
            - github.com/pintuan/pintuan/internal/batch
            - github.com/pintuan/pintuan/internal/database
            - github.com/pintuan/pintuan/internal/events
            - github.com/pintuan/pintuan/internal/instant
            - github.com/pintuan/pintuan/internal/loop
            - github.com/pintuan/pintuan/internal/metadata
            - github.com/pintuan/pintuan/internal/metrics
            - github.com/pintuan/pintuan/internal/offerlog
            - github.com/pintuan/pintuan/internal/pricing
            - github.com/pintuan/pintuan/internal/problem
            - github.com/pintuan/pintuan/sql
            - github.com/pintuan/pintuan/trigger
          deny:
            - pkg: github.com/pintuan/pintuan/
        # Pricing is plain functions.
        pricing:
          files: ["**/internal/pricing/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/pintuan/pintuan/internal/instant
            - github.com/pintuan/pintuan/internal/problem
          deny:
            - pkg: github.com/pintuan/pintuan/
            - pkg: database/sql
            - pkg: gorm.io
        # The transactions use nothing that only reads or tells their results.
        transactions:
          files: ["**/executors/**", "**/internal/holds/**", "**/internal/invariants/**", "**/internal/nodes/**", "**/internal/orders/**", "**/internal/restore/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/internal/app
            - pkg: github.com/pintuan/pintuan/internal/erasure
            - pkg: github.com/pintuan/pintuan/internal/housekeeping
            - pkg: github.com/pintuan/pintuan/internal/jobs
            - pkg: github.com/pintuan/pintuan/internal/live
            - pkg: github.com/pintuan/pintuan/internal/notify
            - pkg: github.com/pintuan/pintuan/internal/reports
            - pkg: github.com/pintuan/pintuan/internal/sheet
            - pkg: github.com/pintuan/pintuan/internal/storefront
            - pkg: github.com/pintuan/pintuan/internal/web
        # The services know nothing of HTTP routes or of their wiring.
        services:
          files: ["**/internal/erasure/**", "**/internal/jobs/**", "**/internal/live/**", "**/internal/notify/**", "**/internal/reports/**", "**/internal/sheet/**", "**/internal/storefront/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/executors
            - pkg: github.com/pintuan/pintuan/internal/app
            - pkg: github.com/pintuan/pintuan/internal/housekeeping
            - pkg: github.com/pintuan/pintuan/internal/web
        # Schedules and delayed tasks call remote executors, and never the other way.
        remote:
          files: ["**/internal/jobs/remote/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/internal/jobs/schedule
            - pkg: github.com/pintuan/pintuan/internal/jobs/tasks
        # The API, the console and XXL-JOB share the engine and its middleware, and nothing else.
        web:
          files: ["**/internal/web/**", "!**/internal/web/console/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/internal/app
            - pkg: github.com/pintuan/pintuan/internal/web/api
            - pkg: github.com/pintuan/pintuan/internal/web/console
            - pkg: github.com/pintuan/pintuan/internal/web/xxl
        # The console calls the services itself, and never the API.
        console:
          files: ["**/internal/web/console/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/internal/app
            - pkg: github.com/pintuan/pintuan/internal/web/api
            - pkg: github.com/pintuan/pintuan/internal/web/xxl
        # What all pages share knows no area of the console.
        page:
          files: ["**/internal/web/console/page/**", "!$test"]
          deny:
            - pkg: github.com/pintuan/pintuan/internal/web/console
        # Only the web packages know the router.
        gin:
          files: ["$all", "!**/internal/web/**", "!**/cmd/**", "!$test"]
          deny:
            - pkg: github.com/gin-gonic/gin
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
