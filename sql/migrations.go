// Package migrations holds the shop's schema, as numbered goose migrations for
// MySQL and SQLite. One that has been released is never edited.
package migrations

import "embed"

// Files has the folders "mysql" and "sqlite".
//
//go:embed mysql sqlite
var Files embed.FS
