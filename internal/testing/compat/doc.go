// Package compat holds the tests of what a release promises: that later ones run
// on its database, and that its Go API and its HTTP API stay.
package compat
