//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	hasJobControl = true
	rawModeAdvice = ""
)

// errInvalidCall is one of the errors that fsync gives on a file system that lacks it.
const errInvalidCall = unix.EINVAL

// A listener waits for stdin and for signals in one select. Nothing reads
// ahead, so nothing competes with the shell for keys while suspended.
type listener struct {
	signals int // a pipe that carries the number of each signal
	buffer  [4096]byte
}

// listen calls onQuit when a quit signal comes, whether or not anyone waits.
func listen(onQuit func()) (*listener, error) {
	var pipe [2]int
	err := unix.Pipe(pipe[:])
	if err != nil {
		return nil, os.NewSyscallError("pipe", err)
	}
	signal.Ignore(unix.SIGPIPE) // it would kill the program in raw mode; a write error will do
	caught := make(chan os.Signal, 16)
	signal.Notify(caught, unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGWINCH, unix.SIGCONT)
	go func() {
		for s := range caught {
			if s != unix.SIGWINCH && s != unix.SIGCONT {
				signal.Ignore(unix.SIGTTOU) // under "stty tostop", last words from the background would stop the job
				onQuit()
			}
			unix.Write(pipe[1], []byte{byte(s.(syscall.Signal))})
		}
	}()
	return &listener{signals: pipe[0]}, nil
}

// wait waits for input or a signal: at most for limit, unless that is 0.
func (l *listener) wait(limit time.Duration) event { return l.waitOn(limit, stdin, l.signals) }

// waitOn uses select because macOS cannot poll a terminal. Select reports input
// before a timeout, so a program that was held up takes no half arrow for Esc.
func (l *listener) waitOn(limit time.Duration, files ...int) event {
	var ready unix.FdSet
	for _, file := range files {
		ready.Set(file)
	}
	var timeout *unix.Timeval
	if limit > 0 {
		interval := unix.NsecToTimeval(limit.Nanoseconds())
		timeout = &interval
	}
	n, err := unix.Select(l.signals+1, &ready, nil, nil, timeout)
	switch {
	case err == unix.EINTR:
		return event{}
	case err != nil:
		return event{err: os.NewSyscallError("select", err)}
	case n == 0:
		return event{timedOut: true}
	case ready.IsSet(l.signals):
		return l.readSignal()
	}
	n, err = os.Stdin.Read(l.buffer[:])
	if errors.Is(err, unix.EAGAIN) { // another program made the terminal non-blocking, and read first
		return event{}
	}
	return event{input: l.buffer[:n], err: err}
}

func (l *listener) readSignal() event {
	var number [1]byte
	unix.Read(l.signals, number[:])
	switch syscall.Signal(number[0]) {
	case unix.SIGWINCH:
		return event{}
	case unix.SIGCONT:
		return event{resumed: true}
	}
	return event{err: errQuit}
}

// stopJob stops the whole process group: under "go run" the shell waits for
// the go tool, and shows no prompt until that has stopped too. SIGTSTP is never
// caught, because Go would not give its default action back.
func (l *listener) stopJob() error {
	unix.Kill(0, unix.SIGTSTP)
	// The stop can come after Kill returns, or never if no shell does job control.
	for {
		e := l.waitOn(200*time.Millisecond, l.signals)
		if e.resumed || e.timedOut || e.err != nil {
			return e.err
		}
	}
}

// inBackground reports whether another job has the terminal. Changing its modes
// then would stop the program before it saw the signal of a "kill %1".
func inBackground() bool {
	group, err := unix.IoctlGetInt(stdin, unix.TIOCGPGRP)
	foreground := int32(int64(group) | int64(group)>>32) // a big-endian system fills the upper half
	own, _ := unix.Getpgid(0)
	return err == nil && int(foreground) != own
}

// awaitForeground has to poll: bash's fg sends a running job no signal.
func (l *listener) awaitForeground() (err error) {
	for err == nil && inBackground() {
		err = l.waitOn(50*time.Millisecond, l.signals).err
	}
	return err
}

// setUpConsole has nothing to do: Unix terminals obey escape codes as they are.
func setUpConsole() (restore func(), supportsEscapeCodes bool) { return func() {}, true }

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
