//go:build unix && !linux

package main

import (
	"os"

	"github.com/creack/pty"
)

// openPseudoTerminal opens a new pseudo-terminal and returns its two ends. The comment in
// pty_linux_test.go says why Linux has its own version, and when both files can be deleted.
func openPseudoTerminal() (master, slave *os.File, err error) { return pty.Open() }
