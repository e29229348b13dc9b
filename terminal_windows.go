package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

const rawModeAdvice = "\nUse Windows Terminal, or turn off \"Use legacy console\" in this window's properties."

// A listener reads stdin in a goroutine: key releases would wake a wait on the
// console itself, and the read that followed would block.
type listener struct{ events chan event }

// listen calls onQuit when a quit signal comes, whether or not anyone waits.
func listen(onQuit func()) (*listener, error) {
	l := &listener{events: make(chan event)}
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		<-caught
		onQuit()
		l.events <- event{err: errQuit}
	}()
	go l.read()
	return l, nil
}

func (l *listener) read() {
	var buffer [4096]byte
	for {
		n, err := os.Stdin.Read(buffer[:])
		// The console reports Ctrl-Z as the end of input even in raw mode, and reads on.
		if err == io.EOF && hasKeyboard() {
			buffer[0], n, err = 'Z'&ctrl, 1, nil
		}
		l.events <- event{input: bytes.Clone(buffer[:n]), err: err}
	}
}

// wait waits for input or a signal: at most for limit, unless that is 0.
func (l *listener) wait(limit time.Duration) event {
	if limit == 0 {
		return <-l.events
	}
	// If the program was held up, the reader needs a moment more for the rest of an arrow.
	for _, interval := range []time.Duration{limit, 10 * time.Millisecond} {
		select {
		case e := <-l.events:
			return e
		case <-time.After(interval):
		}
	}
	return event{silence: true}
}

// Windows has no job control.
const hasJobControl = false

func (l *listener) stopJob() error         { return nil }
func (l *listener) awaitForeground() error { return nil }
func inBackground() bool                   { return false }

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
