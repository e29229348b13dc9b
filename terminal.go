package main

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"
)

const (
	// The alternate screen, a hidden cursor and bracketed paste.
	takeScreen = "\x1b[?1049h\x1b[?25l\x1b[?2004h"
	// The Linux console and vt220 may have no alternate screen. Erasing first
	// keeps the board from standing there twice.
	giveScreenBack = cursorHome + eraseScreen + "\x1b[?2004l\x1b[?25h\x1b[?1049l"
)

// errQuit ends the program as asked, by a key or a signal.
var errQuit = errors.New("quit")

// A terminal is the program's stdin, stdout and signals, whatever they lead to.
type terminal struct {
	keyboard   bool // stdin is a terminal
	display    bool // stdout is a terminal that obeys escape codes
	fullScreen bool // both are: frames overwrite each other, and don't follow on

	original *term.State // the modes that the program found
	taken    bool        // they are changed just now
	window   windowSize  // what a full-screen frame must fit

	quit, resized, resumed <-chan os.Signal

	wantInput chan struct{}
	input     chan event
	reading   bool // input is asked for and has not come yet
	ticker    *time.Ticker
}

// An event is something that the program was waiting for.
type event struct {
	input   []byte
	silence bool // the wait ran out
	redraw  bool // the screen no longer shows the frame
	err     error
}

func newTerminal(obeysCodes bool) *terminal {
	t := &terminal{
		keyboard:  term.IsTerminal(stdin),
		display:   term.IsTerminal(stdout) && obeysCodes,
		quit:      notify(quitSignals),
		resized:   notify(resizeSignals),
		resumed:   notify(resumeSignals),
		wantInput: make(chan struct{}, 1),
		input:     make(chan event, 1),
		ticker:    time.NewTicker(time.Hour),
	}
	t.fullScreen = t.keyboard && t.display
	t.stopTicker()
	signal.Ignore(syscall.SIGPIPE) // it would kill the program in raw mode; a write error will do
	go t.readOnDemand()
	return t
}

func notify(signals []os.Signal) <-chan os.Signal {
	c := make(chan os.Signal, 1)
	for _, s := range signals {
		signal.Notify(c, s)
	}
	return c
}

// readOnDemand never reads ahead: a read left pending while suspended would
// compete with the shell for the keyboard.
func (t *terminal) readOnDemand() {
	buffer := make([]byte, 4096)
	for range t.wantInput {
		n, err := readInput(buffer)
		t.input <- event{input: buffer[:n], err: err}
	}
}

// next waits for input or a signal: at most for wait, unless that is 0.
func (t *terminal) next(wait time.Duration) event {
	defer t.measure() // after any event, for Windows sends no resize signal
	if !t.reading {
		t.reading = true
		t.wantInput <- struct{}{}
	}
	// Counting steps, a program that was held up does not take the time it lost
	// for silence, and so the start of an arrow for Esc.
	const steps = 4
	if wait > 0 {
		t.ticker.Reset(wait / steps)
		defer t.stopTicker()
	}
	for range steps {
		select {
		case e := <-t.input:
			t.reading = false
			return e
		case <-t.resized:
			return event{redraw: true}
		case <-t.resumed:
			return event{redraw: true, err: t.enterRawMode()}
		case <-t.quit:
			return event{err: errQuit}
		case <-t.ticker.C:
		}
	}
	return event{silence: true}
}

func (t *terminal) stopTicker() {
	t.ticker.Stop()
	received(t.ticker.C) // a tick left over would shorten the next wait
}

// received takes a value from c if one is waiting.
func received[T any](c <-chan T) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (t *terminal) measure() {
	if t.fullScreen {
		t.window.width, t.window.height, _ = term.GetSize(stdout) // zero, for unknown, on failure
	}
}

// print writes lines at once. A quit signal cuts it short, for a pipe that
// nobody reads can block it for ever.
func (t *terminal) print(w io.Writer, lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	newline := "\n"
	if t.taken {
		newline = "\r\n" // raw mode adds no \r, also for "go2048 | tee"
	}
	done := make(chan error, 1)
	go func() {
		_, err := io.WriteString(w, strings.Join(lines, newline)+newline)
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-t.quit:
		return errQuit
	}
}

// suspend hands the terminal to the shell until the program is continued.
func (t *terminal) suspend() error {
	if !t.keyboard || stopJob == nil {
		return nil
	}
	t.restore()
	stopJob()
	// The stop can come after stopJob returns, or never if no shell does job
	// control. Again steps are counted, so that time spent stopped is not.
	for step, resumed := 0, false; step < 20 && !resumed; step++ {
		resumed = received(t.resumed)
		time.Sleep(10 * time.Millisecond) // also for a signal that came with SIGCONT
	}
	if received(t.quit) { // "kill %1" continues a job only for it to end
		return errQuit
	}
	return t.enterRawMode()
}
