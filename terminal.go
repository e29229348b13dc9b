package main

// This file puts stdin into raw mode, waits for keys and shows frames.
//
// Normally a terminal echoes what you type, and gives it to the program only when you
// press Enter. Raw mode changes three things:
//
//   - Each key arrives at once, and is not echoed.
//   - Ctrl-C and Ctrl-Z arrive as the bytes 3 and 26, instead of ending or suspending
//     the program. The game must quit or suspend itself.
//   - In the output, \n only moves the cursor down, so a line must end in \r\n.
//
// Starting, playing and quitting come first in this file. On a first reading, you can
// stop at the comment "Rare cases".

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

var stdinFd, stdoutFd = int(os.Stdin.Fd()), int(os.Stdout.Fd())

func stdinIsTerminal() bool { return term.IsTerminal(stdinFd) }

// A terminal reads keys from stdin, draws frames on stdout and handles signals. It
// is also used when stdin or stdout is a pipe or a file.
type terminal struct {
	interactive bool  // stdin is a terminal
	fullScreen  bool  // frames replace each other: stdin is a terminal, and stdout is one that supports escape codes
	err         error // why the program must end; once it is set, nextKey returns keyQuit and no frame is drawn

	savedModes     atomic.Pointer[term.State] // the terminal's settings before raw mode, to restore on exit
	inRawMode      bool
	restoreConsole func() // undoes setUpConsole

	listener           *listener
	pendingKeys        []key // decoded, but not yet returned by nextKey
	awaitingFirstInput bool  // stdin is not a terminal, and nothing has been read from it yet
	decoder            decoder
	lastStrayText      time.Time // when the player last typed a printable character that is not a game key

	renderer    renderer
	view        view // the view most recently passed to draw
	window      windowSize
	needsRedraw bool // in full-screen mode, the screen does not show view yet
	boardHidden bool // the window was too small for the board when pendingKeys were typed
}

// openTerminal prepares stdin and stdout for the game. The caller must call close.
func openTerminal(opts options) (t *terminal, err error) {
	restoreConsole, supportsEscapeCodes := setUpConsole()
	stdoutIsScreen := term.IsTerminal(stdoutFd) && supportsEscapeCodes && os.Getenv("TERM") != "dumb"
	t = &terminal{interactive: opts.interactive, restoreConsole: restoreConsole}
	t.fullScreen = t.interactive && stdoutIsScreen
	t.awaitingFirstInput = !t.interactive
	t.decoder.doubleByte = doubleByteLocale()
	t.renderer.style = opts.style(stdoutIsScreen)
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
	// Mouse reporting stops the mouse wheel from playing moves. Leave it off in GNU
	// Screen, which would then delay the Esc key until the next key press.
	if t.fullScreen && !underGNUScreen() {
		t.write(os.Stdout, []byte(enableMouseReports))
	}
	t.inRawMode, t.needsRedraw = true, t.fullScreen
	return nil
}

// nextKey waits for the next key that the game should act on. It calls step until that
// gives a key, and normally returns that key. It discards a key in two rare cases: R or
// C typed just after text that was meant for another window, and most keys while the
// window is too small for the board.
func (t *terminal) nextKey() key {
	for t.err == nil {
		k, now := t.step(), time.Now()
		t.noteStrayText(k, now)
		switch {
		case k == noKey:
		case t.blockedByStrayText(k, now):
		case !t.boardHidden:
			return k
		// In the remaining cases, the window is too small to show the board. Only
		// quitting and suspending work, so that the player cannot change a game
		// without seeing it.
		case k == keyQuit:
			t.recordError(errQuit) // returning k would only cancel a restart prompt, if one is waiting
		case k == keySuspend:
			t.suspend()
		default:
			t.needsRedraw = true
		}
	}
	return keyQuit
}

// step does one piece of work for nextKey: it returns a pending key, redraws the
// screen, or waits for input. It returns noKey if it has no key yet. Pending keys
// come first, so a burst of keys causes only one redraw.
func (t *terminal) step() (k key) {
	switch {
	case len(t.pendingKeys) > 0:
		k, t.pendingKeys = t.pendingKeys[0], t.pendingKeys[1:]
	case t.needsRedraw:
		t.needsRedraw = false
		t.write(os.Stdout, t.renderer.screenFrame(t.view, t.window))
	case t.awaitingFirstInput:
		t.warnIfNoInput()
	default:
		k = t.waitForEvent()
	}
	return k
}

// An event is the result of waiting for input. An event with no field set means
// only that the window may have been resized.
type event struct {
	input    []byte
	timedOut bool // nothing arrived within the time limit
	resumed  bool // the program was suspended and is running again (SIGCONT)
	err      error
}

// waitForEvent waits for input, a signal or the decoder's timeout. Keys in the
// input go to t.pendingKeys. It returns noKey, unless the timeout completes a key
// such as Esc.
func (t *terminal) waitForEvent() key {
	wasHidden := t.window.tooSmall()
	e := t.listener.wait(t.decoder.timeout())
	t.recordError(e.err)
	t.measureWindow()
	t.pendingKeys, t.boardHidden = t.decoder.decode(e.input), wasHidden || t.window.tooSmall()
	switch {
	case e.resumed:
		t.recordError(t.enterRawMode())
	case e.timedOut:
		return t.decoder.afterTimeout()
	}
	return noKey
}

// draw shows v. In full-screen mode it only records v, and step writes the frame before
// the next wait for input. In plain mode it writes the frame at once, because a bot
// expects one frame for each key that the game acts on.
func (t *terminal) draw(v view) {
	t.view, t.needsRedraw = v, t.fullScreen
	if t.fullScreen || t.err != nil {
		return
	}
	t.write(os.Stdout, t.renderer.plainFrame(v))
	t.write(os.Stderr, t.renderer.plainNotices(v))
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

// printFinalBoard restores the terminal, and prints the last board, the seed and
// any notices where they stay visible after the program exits.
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

// restore undoes enterRawMode. It returns no error: it can fail only if the
// terminal has been closed, and then there is nowhere to show one.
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

func (t *terminal) restoreModes() {
	if saved := t.savedModes.Load(); saved != nil && !inBackground() {
		term.Restore(stdinFd, saved)
	}
}

// Rare cases
//
// The rest of this file handles resizing, stray text, Ctrl-Z, signals and piped input.
// It ends with the escape codes that start and end full-screen mode, and the
// terminals that need each of them.

func (t *terminal) measureWindow() {
	if t.fullScreen {
		before := t.window
		t.window.width, t.window.height, _ = term.GetSize(stdoutFd) // on failure the size is zero, which means unknown
		t.needsRedraw = t.needsRedraw || t.window != before
	}
}

// noteStrayText records the time if k is stray text: a printable character that is
// not a game key. Y counts too, because it has no use outside the restart prompt.
// While that prompt is showing, no key is stray text.
//
// It does this only in full-screen mode. In plain mode a bot may be playing, and the
// effect of its keys must not depend on how fast it sends them.
func (t *terminal) noteStrayText(k key, now time.Time) {
	if t.fullScreen && !t.view.askingRestart && (k == keyText || k == keyYes) {
		t.lastStrayText = now
	}
}

// blockedByStrayText reports whether k must be ignored. The R and C keys are
// ignored for one second after stray text, so that most words meant for another window
// do not restart or switch the game. A word that starts with R or C, such as "cd", gets through.
func (t *terminal) blockedByStrayText(k key, now time.Time) bool {
	return (k == keyRestart || k == keyNextGame) && now.Sub(t.lastStrayText) < time.Second
}

// suspend handles Ctrl-Z. It restores the terminal and stops the program, and
// returns when the shell resumes it.
func (t *terminal) suspend() {
	if t.interactive && hasJobControl {
		t.restore()
		t.recordError(t.listener.stopJob())
		if t.err == nil {
			t.recordError(t.enterRawMode())
		}
	}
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

// warnIfNoInput waits for the first input when stdin is not a terminal. It prints a
// hint if none comes within two seconds, or if the input is empty. The hint tells
// a person in an IDE, or using ssh without -t, why keys do nothing. Bots rarely see
// it, because they send their first key at once.
func (t *terminal) warnIfNoInput() {
	e := t.listener.wait(2 * time.Second)
	t.recordError(e.err)
	t.pendingKeys = t.decoder.decode(e.input)
	nothingCame := e.timedOut || isClosed(e.err)
	if nothingCame {
		// Do not use t.write here, because a failure to print the hint must not end
		// the game.
		fmt.Fprintln(os.Stderr, t.renderer.translate(msgNoTerminal))
	}
	t.awaitingFirstInput = len(e.input) == 0 && !nothingCame
}

const (
	// These codes turn mouse reporting on and off. The game turns it on only to stop
	// the mouse wheel from playing moves. Without reporting, most terminals send the
	// wheel as arrow keys. With reporting, they send it as mouse events, which the
	// decoder ignores. (xterm has a setting just for the wheel, mode 1007, but it
	// has no effect in kitty or tmux.)
	enableMouseReports, disableMouseReports = "\x1b[?1000h\x1b[?1006h", "\x1b[?1006l\x1b[?1000l"

	// enterFullScreen switches to the alternate screen, hides the cursor and asks
	// the terminal to mark pasted text. It first resets any colour that an earlier
	// program left on. Otherwise xterm would fill the screen with that colour, and
	// would turn the colour on again when the game exits.
	//
	// It also clears the screen, because GNU Screen has no alternate screen by
	// default. Clearing moves the shell's text to Screen's scrollback, whereas
	// drawing over that text would destroy it.
	enterFullScreen = resetColor + "\x1b[?1049h" + cursorHome + eraseScreen + "\x1b[?25l\x1b[?2004h"

	// leaveFullScreen undoes the codes above. It erases the screen first, because
	// the Linux console and vt220 may have no alternate screen. There the last
	// frame would stay visible above the board that is printed on exit.
	leaveFullScreen = disableMouseReports + cursorHome + eraseScreen + "\x1b[?2004l\x1b[?25h\x1b[?1049l"
)
