// Package e2e owns the tests of whole processes: the built binary, on real
// servers and in real time. With the build tag soak it also has the soak.
package e2e
