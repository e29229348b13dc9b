package main

// This file puts stdin into raw mode, waits for keys and shows frames.
//
// Normally a terminal echoes what you type, and gives it to the program only when you
// press Enter. For raw mode, term.MakeRaw turns off several of the terminal's flags.
// These are the ones that matter to the game, by their Unix names:
//
//   - Without ICANON, each key arrives at once, instead of after Enter.
//   - Without ECHO, typed keys do not appear on the screen.
//   - Without ISIG, Ctrl-C and Ctrl-Z arrive as the bytes 3 and 26, instead of ending or
//     suspending the program. The game must quit or suspend itself.
//   - Without IXON, Ctrl-S arrives as a byte, instead of pausing the output.
//   - Without OPOST, writing \n only moves the cursor down, so a line must end in \r\n.
//
// The code for starting, playing and quitting comes first in this file. On a first reading,
// you can skip the last part, which has the heading "Rare cases".

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/term"
)

var (
	stdinFd  = int(os.Stdin.Fd())
	stdoutFd = int(os.Stdout.Fd())
)

func stdinIsTerminal() bool { return term.IsTerminal(stdinFd) }

// A terminal reads keys from stdin, draws frames on stdout and handles signals. It
// is also used when stdin or stdout is a pipe or a file.
type terminal struct {
	interactive bool  // stdin is a terminal
	fullScreen  bool  // frames replace each other: stdin is a terminal, and stdout is one that supports escape codes
	err         error // why the program must end; once it is set, nextKey returns keyQuit and no frame is drawn

	savedModes     atomic.Pointer[term.State] // the terminal's settings before raw mode; atomic because a forced exit reads them from another goroutine
	inRawMode      bool
	restoreConsole func() // undoes setUpConsole
	beforeSuspend  func() // called just before Ctrl-Z stops the program

	listener           *listener
	pendingKeys        []key // decoded, but not yet returned by nextKey
	awaitingFirstInput bool  // stdin is not a terminal, nothing has been read from it, and warnIfNoInput has not warned yet
	decoder            decoder
	lastStrayText      time.Time // when the player last typed a printable character that is not a game key

	renderer    renderer
	view        view // the view most recently passed to draw, kept for redrawing
	window      windowSize
	needsRedraw bool // the full screen is out of date, for example after a resize
	boardHidden bool // the window was too small to show the board when pendingKeys were typed
}

// openTerminal prepares stdin and stdout for the game. The caller must call close.
// The terminal calls beforeSuspend each time Ctrl-Z is about to stop the program.
func openTerminal(opts options, beforeSuspend func()) (t *terminal, err error) {
	restoreConsole, supportsEscapeCodes := setUpConsole()
	stdoutIsScreen := term.IsTerminal(stdoutFd) && supportsEscapeCodes && os.Getenv("TERM") != "dumb"
	t = &terminal{
		interactive:        opts.interactive,
		fullScreen:         opts.interactive && stdoutIsScreen,
		restoreConsole:     restoreConsole,
		beforeSuspend:      beforeSuspend,
		awaitingFirstInput: !opts.interactive,
		decoder:            decoder{doubleByte: doubleByteLocale()},
		renderer:           renderer{style: opts.style(stdoutIsScreen)},
	}
	t.listener, err = listen(t.scheduleForcedExit)
	if err == nil {
		err = t.enterRawMode()
	}
	if err != nil {
		restoreConsole()
		return nil, err
	}
	return t, nil
}

// enterRawMode puts stdin into raw mode. In full-screen mode it also switches to the
// alternate screen, a second screen that leaves the shell's text untouched. It is
// called again after the program was suspended, because the shell may have changed
// the terminal's settings.
func (t *terminal) enterRawMode() error {
	if !t.interactive {
		return nil
	}
	if err := t.listener.awaitForeground(); err != nil {
		return err
	}
	previous, err := term.MakeRaw(stdinFd)
	if err != nil {
		return fmt.Errorf("this terminal refuses raw mode, which the game needs to read keys: %w%s", err, rawModeAdvice)
	}
	t.savedModes.CompareAndSwap(nil, previous)
	if t.fullScreen {
		t.write(os.Stdout, []byte(enterFullScreen))
		t.measureWindow()
	}
	// Most terminals send the mouse wheel as arrow keys, so scrolling would play moves.
	// With mouse reporting on, they send mouse events instead, which the decoder ignores.
	// Leave reporting off in GNU Screen, because there it delays the Esc key until the
	// next key press.
	if t.fullScreen && !underGNUScreen() {
		t.write(os.Stdout, []byte(enableMouseReports))
	}
	t.inRawMode = true
	t.needsRedraw = t.fullScreen
	return nil
}

// nextKey returns the next key that the game should act on, and waits for one if
// necessary. It returns keyQuit if the program must end.
func (t *terminal) nextKey() key {
	for t.err == nil {
		if len(t.pendingKeys) == 0 {
			t.readKeys()
			continue
		}
		k := t.pendingKeys[0]
		t.pendingKeys = t.pendingKeys[1:]
		if !t.intercept(k, time.Now()) { // in ordinary play, no key is intercepted
			return k
		}
	}
	return keyQuit
}

// An event is the result of waiting for input. An event with no field set means
// only that the window may have been resized.
type event struct {
	input    []byte
	timedOut bool // nothing arrived within the time limit
	resumed  bool // the program was suspended and is running again (SIGCONT)
	err      error
}

// readKeys waits for one event, and decodes its input into t.pendingKeys. Some events,
// such as a resize, give no keys. Before it waits, it redraws the screen if that is out
// of date. After the wait, it measures the window, and turns raw mode on again if the
// program was suspended.
func (t *terminal) readKeys() {
	if t.needsRedraw {
		t.draw(t.view)
	}
	if t.err != nil { // drawing failed, so do not wait
		return
	}

	limit := t.decoder.timeout()
	if t.awaitingFirstInput {
		limit = firstInputTimeout
	}
	e := t.listener.wait(limit)
	t.recordError(e.err)
	if e.timedOut {
		t.pendingKeys = t.decoder.afterTimeout() // this is how a lone ESC becomes the Esc key
	} else {
		t.pendingKeys = t.decoder.decode(e.input)
	}

	// Find out whether the player could see the board while typing these keys. If the
	// window was resized during the wait, both the old and the new size must show it.
	wasTooSmall := t.window.tooSmall()
	t.measureWindow()
	t.boardHidden = wasTooSmall || t.window.tooSmall()
	if e.resumed {
		t.recordError(t.enterRawMode())
	}
	if t.awaitingFirstInput {
		t.warnIfNoInput(e)
	}
}

// draw writes the frame for v. In full-screen mode it skips the frame if more keys are
// already waiting, so that a burst of keys is drawn only once. In plain mode it never
// skips, because a bot expects one frame for each key that the game acts on.
func (t *terminal) draw(v view) {
	if t.err != nil {
		return
	}
	t.view = v
	switch {
	case !t.fullScreen:
		t.write(os.Stdout, t.renderer.plainFrame(v))
		t.write(os.Stderr, t.renderer.plainNotices(v))
	case len(t.pendingKeys) == 0:
		t.write(os.Stdout, t.renderer.screenFrame(v, t.window))
		t.needsRedraw = false
	default:
		t.needsRedraw = true // if none of the waiting keys draws a frame, readKeys draws this one
	}
}

// measureWindow updates t.window in full-screen mode, and asks for a redraw if the size
// has changed.
func (t *terminal) measureWindow() {
	if !t.fullScreen {
		return
	}
	width, height, _ := term.GetSize(stdoutFd) // on failure the size is zero, which means unknown
	if size := (windowSize{width, height}); size != t.window {
		t.window = size
		t.needsRedraw = true
	}
}

// write writes all of text to file. An error is recorded in t.err, which ends the
// game.
func (t *terminal) write(file *os.File, text []byte) {
	// In raw mode the terminal does not turn \n into \r\n, so do it here. That is
	// also needed for a pipe that ends at the terminal, as in "go2048 | tee".
	// Full-screen frames are left alone, because their lines already end in \r\n.
	if t.inRawMode && !t.fullScreen {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	for len(text) > 0 {
		n, err := file.Write(text)
		if !errors.Is(err, syscall.EAGAIN) {
			t.recordError(err)
			return
		}
		// Another program has made the terminal non-blocking, and its buffer is
		// full. Wait a moment, then write the rest.
		text = text[n:]
		time.Sleep(10 * time.Millisecond)
	}
}

// errQuit means that the player or a signal asked the program to end. It is not a
// failure.
var errQuit = errors.New("quit")

// recordError stores err as the reason to end the program, unless there already is
// one. A nil err changes nothing.
func (t *terminal) recordError(err error) { t.err = cmp.Or(t.err, err) }

// printFinalBoard restores the terminal, and prints what should stay visible after the
// program exits: the board in full-screen mode, the seed unless stdin is a pipe or a
// file, and any notices.
func (t *terminal) printFinalBoard(v view) {
	t.restore()
	if t.fullScreen {
		t.write(os.Stdout, t.renderer.finalBoard(v, t.window))
	} else if t.interactive {
		t.write(os.Stderr, t.renderer.plainText(t.renderer.rulesAndSeed(v.game))) // in plain mode, stdout carries only frames
	}
	t.write(os.Stderr, t.renderer.plainNotices(v))
}

// close leaves the terminal as openTerminal found it.
func (t *terminal) close() {
	t.restore()
	t.restoreConsole()
}

// restore undoes enterRawMode. A failed write is recorded in t.err. A failure to restore
// the settings is ignored, because it means that the terminal has been closed.
func (t *terminal) restore() {
	if !t.inRawMode {
		return
	}
	if t.fullScreen {
		t.write(os.Stdout, []byte(leaveFullScreen))
	}
	t.restoreModes()
	t.inRawMode = false
}

// restoreModes puts back the terminal's settings from before raw mode. It does nothing in
// a background job, because the terminal then belongs to the shell.
func (t *terminal) restoreModes() {
	if saved := t.savedModes.Load(); saved != nil && !inBackground() {
		term.Restore(stdinFd, saved)
	}
}

const (
	// enterFullScreen switches to the alternate screen, hides the cursor and asks
	// the terminal to mark pasted text. It first resets any colour that an earlier
	// program left on. Otherwise xterm would fill the screen with that colour, and
	// would turn the colour on again when the game exits.
	//
	// It also clears the screen, because GNU Screen has no alternate screen by
	// default. Clearing moves the shell's text to Screen's scrollback, whereas
	// drawing over that text would destroy it.
	enterFullScreen = resetColor + "\x1b[?1049h" + cursorHome + eraseScreen + "\x1b[?25l\x1b[?2004h"

	// leaveFullScreen undoes enterFullScreen and enableMouseReports. It erases the
	// screen first, because the Linux console and vt220 may have no alternate screen.
	// There the last frame would stay visible above the board that is printed on exit.
	leaveFullScreen = disableMouseReports + cursorHome + eraseScreen + "\x1b[?2004l\x1b[?25h\x1b[?1049l"

	// These codes turn mouse reporting on and off. The game uses it only to stop the
	// mouse wheel from playing moves. xterm has a setting just for that, mode 1007, but
	// it has no effect in kitty or tmux.
	enableMouseReports  = "\x1b[?1000h\x1b[?1006h"
	disableMouseReports = "\x1b[?1006l\x1b[?1000l"
)

// Rare cases
//
// The rest of this file handles four things that do not happen in ordinary play:
//
//   - A key must be ignored, because it was probably meant for another window, or because
//     the window is too small to show the board (intercept).
//   - The player presses Ctrl-Z (suspend).
//   - A signal asks the program to end while it is stuck (scheduleForcedExit).
//   - Stdin is not a terminal, and no input arrives (warnIfNoInput).

// intercept reports whether k, which arrived at the time now, must be kept from the
// game. That happens only in full-screen mode, in two cases:
//
//   - R and C are ignored for one second after stray text, which is a printable
//     character that is not a game key. Then most words meant for another window do
//     not restart or switch the game. A word that starts with R or C, such as "cd",
//     still gets through.
//   - While the window is too small to show the board, the game gets no keys, so that
//     the player cannot change a board that is hidden. Quitting and suspending still
//     work, because intercept does them itself.
func (t *terminal) intercept(k key, now time.Time) bool {
	if !t.fullScreen {
		return false // a bot may be playing, and the effect of its keys must not depend on its speed
	}

	// Y has no use outside the restart prompt, so it is stray text too. An answer to
	// that prompt is never stray text.
	if (k == keyText || k == keyYes) && !t.view.askingRestart {
		t.lastStrayText = now
	}
	if (k == keyRestart || k == keyNextGame) && now.Sub(t.lastStrayText) < time.Second {
		return true
	}

	if !t.boardHidden {
		return false
	}
	switch k {
	case keyQuit:
		// End the program here, instead of passing the key on. At the restart prompt,
		// the game would take a quit key to mean "cancel".
		t.recordError(errQuit)
	case keySuspend:
		t.suspend()
	default:
		t.needsRedraw = true
	}
	return true
}

// suspend handles Ctrl-Z. It restores the terminal and stops the program, and
// returns when the shell resumes it.
//
// In most programs Ctrl-Z means undo, so a player may not expect the game to vanish.
// Before it stops, suspend prints a line that says how to return and how to undo.
func (t *terminal) suspend() {
	if !t.interactive || !hasJobControl {
		return
	}
	t.beforeSuspend()
	t.restore()
	t.advise(msgSuspended)
	t.recordError(t.listener.stopJob())
	if t.err == nil {
		t.recordError(t.enterRawMode())
	}
}

// advise prints advice for the player on stderr. It does not use t.write, because a
// failure to print advice must not end the game.
func (t *terminal) advise(advice phrase) {
	fmt.Fprintln(os.Stderr, t.renderer.translate(advice))
}

// scheduleForcedExit makes sure that the program exits about a second after a
// signal such as SIGTERM. Normally the main loop ends long before that. But it can
// be stuck, waiting for the disk or writing output that nobody reads.
//
// A forced exit does not write a new best score. That score is recovered when its
// game is next opened.
func (t *terminal) scheduleForcedExit() {
	time.AfterFunc(time.Second, func() {
		if t.fullScreen && !inBackground() {
			go os.Stdout.WriteString(leaveFullScreen) // in a goroutine, because this write may block too
			time.Sleep(100 * time.Millisecond)
		}
		t.restoreModes()
		t.restoreConsole()
		os.Exit(0)
	})
}

// firstInputTimeout is how long to wait before warning that stdin is not a terminal.
const firstInputTimeout = 2 * time.Second

// warnIfNoInput warns that stdin is not a terminal, if e is a timeout or the end of stdin. It is
// called while t.awaitingFirstInput is true, and sets that to false once it has warned or input
// has arrived. The warning tells a person in an IDE, or using ssh without -t, why keys do nothing.
// Bots rarely see it, because they send their first key at once.
func (t *terminal) warnIfNoInput(e event) {
	switch {
	case e.timedOut || isClosed(e.err):
		t.advise(msgNoTerminal)
		t.awaitingFirstInput = false
	case len(e.input) > 0:
		t.awaitingFirstInput = false
	}
}
