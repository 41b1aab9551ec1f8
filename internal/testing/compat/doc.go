// Package compat holds the tests of what a release promises: that later ones run
// on its database, and that the HTTP API changes only on purpose.
package compat
