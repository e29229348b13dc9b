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

// errInvalidCall is one of the errors that File.Sync gives if the file system does
// not support it.
const errInvalidCall = windows.ERROR_INVALID_FUNCTION

// A listener waits for stdin and for signals. It reads stdin in a goroutine,
// because Windows cannot wait on a pipe with a timeout.
type listener struct {
	events      chan event
	startReader sync.Once // starts the goroutine at the first wait, when raw mode is already on
}

// listen starts catching signals. When one asks the program to end, onQuit is
// called from another goroutine, even if the main loop is busy.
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

// wait waits for input or a signal. It times out after limit plus 10 ms, or never if limit
// is 0.
func (l *listener) wait(limit time.Duration) event {
	l.startReader.Do(func() { go l.read() })
	if limit == 0 {
		return <-l.events
	}
	// After the limit, wait 10 ms more. If the whole program was delayed, the
	// reading goroutine needs that time to deliver the rest of an arrow's sequence,
	// which would otherwise be mistaken for the Esc key.
	for _, interval := range []time.Duration{limit, 10 * time.Millisecond} {
		select {
		case e := <-l.events:
			return e
		case <-time.After(interval):
		}
	}
	return event{timedOut: true}
}

// An inputRecord has the layout of INPUT_RECORD in the Windows API. Its keyEvent is
// valid only if kind is keyRecord.
type inputRecord struct {
	kind uint16
	keyEvent
}

// These are values of inputRecord.kind.
const (
	keyRecord    = 0x1
	resizeRecord = 0x4
)

var (
	kernel32         = windows.NewLazySystemDLL("kernel32.dll")
	readConsoleInput = kernel32.NewProc("ReadConsoleInputW")
)

// A consoleReader reads the console's events and turns them into the bytes that a
// terminal would send. os.Stdin.Read is not used, because it treats Ctrl-Z as the
// end of input and does not report resizing.
type consoleReader struct {
	translator keyEventTranslator
}

// read waits for a key press or a resize.
func (c *consoleReader) read() event {
	for {
		// Read only once input is ready. Under Wine, a read that is still waiting
		// when the program exits would take keys meant for the next program.
		windows.WaitForSingleObject(windows.Handle(stdinFd), windows.INFINITE)
		var records [128]inputRecord
		var count uint32
		ok, _, err := readConsoleInput.Call(uintptr(stdinFd),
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
			input = append(input, c.translator.translate(record.keyEvent)...)
		}
	}
	return input, resized
}

// hasJobControl is false because Windows cannot suspend a program with Ctrl-Z. The
// three functions below therefore do nothing.
const hasJobControl = false

func (l *listener) stopJob() error         { return nil }
func (l *listener) awaitForeground() error { return nil }
func inBackground() bool                   { return false }

// setUpConsole turns on two things that term.MakeRaw does not: resize events, and
// support for escape codes in the output. It returns a function that undoes both.
func setUpConsole() (restore func(), supportsEscapeCodes bool) {
	restoreInput, _ := addMode(stdinFd, windows.ENABLE_WINDOW_INPUT)
	const escapeCodeModes = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING
	restoreOutput, supportsEscapeCodes := addMode(stdoutFd, escapeCodeModes)
	return func() {
		restoreInput()
		restoreOutput()
	}, supportsEscapeCodes
}

func addMode(file int, flags uint32) (restore func(), ok bool) {
	console := windows.Handle(file)
	var mode uint32
	if err := windows.GetConsoleMode(console, &mode); err != nil {
		return func() {}, false
	}
	err := windows.SetConsoleMode(console, mode|flags)
	return func() { windows.SetConsoleMode(console, mode) }, err == nil
}

// isClosed reports whether err means that the console or pipe has been closed.
func isClosed(err error) bool {
	return err == io.EOF || errors.Is(err, windows.ERROR_BROKEN_PIPE) ||
		errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_PIPE_NOT_CONNECTED)
}

// systemLocale returns the user's display language. It is used if no environment
// variable names a locale.
func systemLocale() string {
	languages, err := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME)
	if err != nil || len(languages) == 0 {
		return ""
	}
	return languages[0]
}

// saveFolder returns the folder for saved games, or "" if LocalAppData is not set.
func saveFolder() string {
	if local := os.Getenv("LocalAppData"); local != "" {
		return filepath.Join(local, "go2048")
	}
	return ""
}
