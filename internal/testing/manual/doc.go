// Package manual tests what operators are given: the commands of docs/operations.md and docs/backup.md, and the files of deploy.
package manual
