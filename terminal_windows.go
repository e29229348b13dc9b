package main

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const rawModeAdvice = "\nUse Windows Terminal, or turn off \"Use legacy console\" in this window's properties."

// errInvalidCall is one of the errors that File.Sync gives on a file system that cannot flush.
const errInvalidCall = windows.ERROR_INVALID_FUNCTION

// A listener reads stdin in a goroutine, for Windows cannot wait on a pipe.
type listener struct {
	events      chan event
	startReader sync.Once // from the first wait, which follows raw mode
}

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
	return l, nil
}

func (l *listener) read() {
	next := readPipe
	if stdinIsTerminal() {
		next = new(consoleReader).read
	}
	for {
		l.events <- next()
	}
}

func readPipe() event {
	buffer := make([]byte, 4096)
	n, err := os.Stdin.Read(buffer)
	return event{input: buffer[:n], err: err}
}

// wait waits for input or a signal: at most for limit, unless that is 0.
func (l *listener) wait(limit time.Duration) event {
	l.startReader.Do(func() { go l.read() })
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
	return event{timedOut: true}
}

// An inputRecord is the console's INPUT_RECORD, with the fields of a key event.
type inputRecord struct {
	kind uint16
	keyEvent
}

const keyRecord, resizeRecord = 0x1, 0x4

var (
	kernel32         = windows.NewLazySystemDLL("kernel32.dll")
	readConsoleInput = kernel32.NewProc("ReadConsoleInputW")
)

// A consoleReader turns the console's events into the bytes that a terminal
// would send. os.Stdin.Read would take Ctrl-Z for the end, and tell of no resize.
type consoleReader struct {
	events keyEventTranslator
}

// read waits for a key or a resize.
func (c *consoleReader) read() event {
	for {
		// Under Wine a read that is pending at exit would swallow the next program's keys.
		windows.WaitForSingleObject(windows.Handle(stdin), windows.INFINITE)
		var records [128]inputRecord
		var count uint32
		ok, _, err := readConsoleInput.Call(uintptr(stdin),
			uintptr(unsafe.Pointer(&records[0])), uintptr(len(records)), uintptr(unsafe.Pointer(&count)))
		if ok == 0 {
			return event{err: os.NewSyscallError("ReadConsoleInput", err)}
		}
		input, resized := c.translate(records[:count])
		if len(input) > 0 || resized {
			return event{input: input}
		}
	}
}

func (c *consoleReader) translate(records []inputRecord) (input []byte, resized bool) {
	for _, record := range records {
		switch {
		case record.kind == resizeRecord:
			resized = true
		case record.kind == keyRecord:
			input = append(input, c.events.translate(record.keyEvent)...)
		}
	}
	return input, resized
}

// Windows has no job control.
const hasJobControl = false

func (l *listener) stopJob() error         { return nil }
func (l *listener) awaitForeground() error { return nil }
func inBackground() bool                   { return false }

// setUpConsole adds what term.MakeRaw leaves out: resize events, and output
// that obeys escape codes.
func setUpConsole() (restore func(), supportsEscapeCodes bool) {
	restoreInput, _ := addMode(stdin, windows.ENABLE_WINDOW_INPUT)
	restoreOutput, supportsEscapeCodes := addMode(stdout, windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	return func() {
		restoreInput()
		restoreOutput()
	}, supportsEscapeCodes
}

func addMode(file int, flags uint32) (restore func(), ok bool) {
	console := windows.Handle(file)
	var mode uint32
	err := windows.GetConsoleMode(console, &mode)
	if err != nil {
		return func() {}, false
	}
	err = windows.SetConsoleMode(console, mode|flags)
	return func() { windows.SetConsoleMode(console, mode) }, err == nil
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
