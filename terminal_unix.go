//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

var (
	quitSignals   = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
	resizeSignals = []os.Signal{syscall.SIGWINCH}
	resumeSignals = []os.Signal{syscall.SIGCONT}
)

// stopJob stops the whole process group: under "go run" the shell waits for
// the go tool, and shows no prompt until that has stopped too. SIGTSTP is never
// caught, because Go would not give its default action back.
var stopJob = func() { syscall.Kill(0, syscall.SIGTSTP) }

// enableCodes has nothing to do: Unix terminals obey escape codes as they are.
func enableCodes() (restore func(), ok bool) { return func() {}, true }

func readInput(buffer []byte) (int, error) { return os.Stdin.Read(buffer) }

// isClosed reports whether err means that the terminal or pipe has gone.
func isClosed(err error) bool {
	return err == io.EOF || errors.Is(err, syscall.EIO) || errors.Is(err, syscall.EPIPE) ||
		errors.Is(err, syscall.ENXIO) // from a closed terminal on macOS and the BSDs
}

// systemLocale stands in for a locale that the environment does not name.
func systemLocale() string { return "" }

// saveFolder returns "" if the user has no home folder.
func saveFolder() string {
	// The XDG specification has a relative path ignored.
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "go2048")
	}
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Join(home, ".local", "state", "go2048")
	}
	return ""
}
