version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, intrange, misspell, modernize, nilerr, nolintlint, unconvert, unparam, usestdlibvars]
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
  build-tags: [soak]
  allow-parallel-runners: true
