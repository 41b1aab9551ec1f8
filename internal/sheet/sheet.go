// Package sheet imports and exports campaigns as spreadsheets. An import never guesses: it refuses a value that could mean two things.
package sheet
