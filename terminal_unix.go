//go:build unix

package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A listener waits for stdin and for signals with a single select call. It has no
// goroutine reading stdin, so it cannot take keys meant for the shell while the
// game is suspended.
type listener struct {
	signals int // the read end of a pipe that receives one byte, the signal's number, for each signal
	buffer  [4096]byte
}

// listen starts catching signals, and returns a listener that waits for them and for
// stdin. When a signal asks the program to end, onQuit is called from another goroutine,
// even if the main loop is busy.
func listen(onQuit func()) (*listener, error) {
	var pipe [2]int
	if err := unix.Pipe(pipe[:]); err != nil {
		return nil, os.NewSyscallError("pipe", err)
	}
	signal.Ignore(unix.SIGPIPE) // SIGPIPE would kill the program without restoring the terminal
	caught := make(chan os.Signal, 16)
	signal.Notify(caught, unix.SIGTERM, unix.SIGQUIT, unix.SIGWINCH, unix.SIGCONT)
	// A parent can start the program with SIGHUP or SIGINT ignored, as nohup does with
	// SIGHUP. Notify would turn such a signal back on, so check first.
	for _, s := range []os.Signal{unix.SIGHUP, unix.SIGINT} {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	go func() {
		for s := range caught {
			if s != unix.SIGWINCH && s != unix.SIGCONT {
				// With "stty tostop", a background job is stopped when it writes to
				// the terminal. Do not let that happen when we print the final
				// board.
				signal.Ignore(unix.SIGTTOU)
				onQuit()
			}
			unix.Write(pipe[1], []byte{byte(s.(syscall.Signal))})
		}
	}()
	return &listener{signals: pipe[0]}, nil
}

// wait waits for input or a signal, for at most limit. A limit of 0 means no limit.
func (l *listener) wait(limit time.Duration) event { return l.waitOn(limit, stdinFd, l.signals) }

// waitOn is like wait, but watches only the given file descriptors. It uses select
// because poll does not work with terminals on macOS.
//
// If the time is up but input is ready, select reports the input. So even if the
// program was delayed, it reads the rest of an arrow's sequence and does not
// mistake the first byte for the Esc key.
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
	if errors.Is(err, unix.EAGAIN) { // another program made the terminal non-blocking, and took the input first
		return event{}
	}
	return event{input: l.buffer[:n], err: err}
}

// Rare cases
//
// The rest of this file handles signals, Ctrl-Z and background jobs. It ends with the
// smaller things that differ from Windows.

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

// stopJob suspends the program, and returns when it is resumed. It stops the whole
// process group, because under "go run" the shell shows no prompt until the go tool
// has stopped too.
//
// The program must never catch SIGTSTP: after signal.Notify, Go does not restore
// that signal's default action, which is to stop the process.
func (l *listener) stopJob() error {
	unix.Kill(0, unix.SIGTSTP)
	// Kill can return before the process has stopped, so wait for SIGCONT, the
	// signal that resumes it. The wait has a time limit, because the process may not
	// stop at all: the system discards SIGTSTP if there is no shell that could
	// resume the process.
	for {
		e := l.waitOn(200*time.Millisecond, l.signals)
		if e.resumed || e.timedOut || e.err != nil {
			return e.err
		}
	}
}

// inBackground reports whether the program is a background job. A background job
// must not change the terminal's settings. The system would stop it for trying, and
// it could then not respond to "kill %1".
func inBackground() bool {
	group, err := unix.IoctlGetInt(stdinFd, unix.TIOCGPGRP)
	// The ioctl writes 32 bits into an int that may have 64. On a big-endian system
	// they land in the upper half.
	foreground := int32(int64(group) | int64(group)>>32)
	own, _ := unix.Getpgid(0)
	return err == nil && int(foreground) != own
}

// awaitForeground waits until the program is the foreground job. It has to check
// repeatedly, because bash's fg command sends no signal to a job that is already
// running.
func (l *listener) awaitForeground() (err error) {
	for err == nil && inBackground() {
		err = l.waitOn(50*time.Millisecond, l.signals).err
	}
	return err
}

const (
	hasJobControl = true
	rawModeAdvice = ""
)

// errInvalidCall is one of the errors that File.Sync gives if the file system does
// not support it.
const errInvalidCall = unix.EINVAL

// setUpConsole does nothing on Unix, where terminals support escape codes without
// any set-up.
func setUpConsole() (restore func(), supportsEscapeCodes bool) { return func() {}, true }

// isClosed reports whether err means that the input has ended, or that the terminal, pipe or socket
// has been closed. A closed terminal gives the error EIO, but so does a file on a failing disk.
// So isClosed returns false for a failed read or write of a regular file. Reaching the end of
// such a file (io.EOF) is not a failure, and returns true.
func isClosed(err error) bool {
	var failure *fs.PathError
	if errors.As(err, &failure) && streamIsRegularFile[failure.Path] {
		return false
	}
	return err == io.EOF || errors.Is(err, syscall.EIO) || errors.Is(err, syscall.EPIPE) ||
		errors.Is(err, syscall.ECONNRESET) || // from a socket that a bot closed without reading every frame
		errors.Is(err, syscall.ENOTCONN) || // from a socket that is being closed, on macOS and FreeBSD
		errors.Is(err, syscall.ENXIO) // from a closed terminal on macOS and the BSDs
}

// streamIsRegularFile says whether stdin, stdout and stderr are regular files. Its keys are their
// names, such as "/dev/stdout". It is filled in when the program starts, because once a read or
// write has failed, Stat may fail too. For example, if the server of an sshfs mount stops, Read,
// Write and Stat all give ENOTCONN, the same error as a closed socket.
var streamIsRegularFile = map[string]bool{
	os.Stdin.Name():  countsAsRegularFile(os.Stdin),
	os.Stdout.Name(): countsAsRegularFile(os.Stdout),
	os.Stderr.Name(): countsAsRegularFile(os.Stderr),
}

// countsAsRegularFile reports whether stream is a regular file. It also returns true if Stat
// fails, because the stream may be a file on a disk or mount that has already failed.
func countsAsRegularFile(stream *os.File) bool {
	info, err := stream.Stat()
	return err != nil || info.Mode().IsRegular()
}

// systemLocale returns the locale to use if no environment variable names one. Unix
// has no other source for it.
func systemLocale() string { return "" }

// saveFolder returns the folder for saved games, or "" if the user has no home
// folder.
func saveFolder() string {
	// The XDG specification says to ignore a relative path.
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "go2048")
	}
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Join(home, ".local", "state", "go2048")
	}
	return ""
}
