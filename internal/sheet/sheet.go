// Package sheet owns campaigns as spreadsheets: what the rows of a file that
// people have saved ask for, and the rows of one that they can edit. It never
// guesses: what could mean two things is refused.
package sheet
