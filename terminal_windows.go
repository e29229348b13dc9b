package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// Windows has no resize signal and no job control.
var (
	quitSignals   = []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	resizeSignals []os.Signal
	resumeSignals []os.Signal
	stopJob       func()
)

// enableCodes makes the console obey escape codes: term.MakeRaw sets up input only.
func enableCodes() (restore func(), ok bool) {
	console := windows.Handle(os.Stdout.Fd())
	var mode uint32
	if windows.GetConsoleMode(console, &mode) != nil ||
		windows.SetConsoleMode(console, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) != nil {
		return func() {}, false
	}
	return func() { windows.SetConsoleMode(console, mode) }, true
}

func readInput(buffer []byte) (int, error) {
	n, err := os.Stdin.Read(buffer)
	// The console reports Ctrl-Z as the end of input even in raw mode, and reads on.
	if err == io.EOF && term.IsTerminal(int(os.Stdin.Fd())) {
		buffer[0] = 'Z' & ctrl
		return 1, nil
	}
	return n, err
}

// isClosed reports whether err means that the console or pipe has gone.
func isClosed(err error) bool {
	return err == io.EOF || errors.Is(err, windows.ERROR_BROKEN_PIPE) ||
		errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_PIPE_NOT_CONNECTED)
}

// systemLocale stands in for a locale that the environment does not name.
func systemLocale() string {
	languages, err := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME)
	if err != nil || len(languages) == 0 {
		return ""
	}
	return languages[0]
}

// saveFolder returns "" if the user has no home folder.
func saveFolder() string {
	if local := os.Getenv("LocalAppData"); local != "" {
		return filepath.Join(local, "go2048")
	}
	return ""
}
