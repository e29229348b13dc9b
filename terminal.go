package main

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

const (
	// On the alternate screen most terminals turn the wheel into arrows, and
	// kitty and tmux ignore the mode that stops it. Mouse reports can be dropped.
	enableMouseReports, disableMouseReports = "\x1b[?1000h\x1b[?1006h", "\x1b[?1006l\x1b[?1000l"

	// The alternate screen, a hidden cursor and bracketed paste. Colours are
	// reset first, or xterm would fill the screen with them and bring them back.
	enterFullScreen = resetColor + "\x1b[?1049h\x1b[?25l\x1b[?2004h"
	// The Linux console and vt220 may have no alternate screen. Erasing first
	// keeps the board from standing there twice.
	leaveFullScreen = disableMouseReports + cursorHome + eraseScreen + "\x1b[?2004l\x1b[?25h\x1b[?1049l"
)

var stdin, stdout = int(os.Stdin.Fd()), int(os.Stdout.Fd())

func stdinIsTerminal() bool { return term.IsTerminal(stdin) }

// errQuit ends the program as asked, and is no failure.
var errQuit = errors.New("quit")

// An event is the end of a wait. A zero event only calls for a look at the window.
type event struct {
	input    []byte
	timedOut bool // the time ran out
	resumed  bool // the program was stopped, and a shell may have had the terminal
	err      error
}

// A terminal is the program's stdin, stdout and signals, whatever they lead to.
type terminal struct {
	interactive bool  // stdin is a terminal
	fullScreen  bool  // so is stdout: frames overwrite each other, and don't follow on
	err         error // why play must end. From then on every key is keyQuit, and nothing is drawn

	savedModes     atomic.Pointer[term.State] // the modes that the program found
	inRawMode      bool                       // they are changed just now
	restoreConsole func()

	listener           *listener
	pendingKeys        []key
	awaitingFirstInput bool // stdin is no terminal, and no byte has come from it
	decoder            decoder
	lastStrayText      time.Time // when a character last meant nothing to the game

	renderer    renderer
	view        view
	window      windowSize
	needsRedraw bool // the full screen does not show the view yet
	boardHidden bool // the window was too small when the unread keys were pressed
}

func openTerminal(opts options) (t *terminal, err error) {
	restoreConsole, supportsEscapeCodes := setUpConsole()
	stdoutIsScreen := term.IsTerminal(stdout) && supportsEscapeCodes && os.Getenv("TERM") != "dumb"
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

// enterRawMode makes stdin deliver each key at once, unechoed, and takes over
// the screen. It is called again whenever a shell may have had the terminal.
func (t *terminal) enterRawMode() error {
	if !t.interactive {
		return nil
	}
	err := t.listener.awaitForeground()
	if err != nil {
		return err
	}
	previous, err := term.MakeRaw(stdin)
	if err != nil {
		return fmt.Errorf("this terminal refuses raw mode, which the game needs to read keys: %w%s", err, rawModeAdvice)
	}
	t.savedModes.CompareAndSwap(nil, previous)
	if t.fullScreen {
		t.write(os.Stdout, []byte(enterFullScreen))
		t.measureWindow()
	}
	if t.fullScreen && !underGNUScreen() { // which holds a lone Esc back while the mouse is taken
		t.write(os.Stdout, []byte(enableMouseReports))
	}
	t.inRawMode, t.needsRedraw = true, t.fullScreen
	return nil
}

// restore undoes enterRawMode. It fails only if the terminal has gone, and
// then there is nobody to tell.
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
		term.Restore(stdin, saved)
	}
}

// scheduleForcedExit follows a quit signal. The loop ends well before it, unless it is
// stuck on the disk or in a write that nobody reads. Then a new best waits
// until its game is opened.
func (t *terminal) scheduleForcedExit() {
	time.AfterFunc(time.Second, func() {
		if t.fullScreen && !inBackground() {
			go os.Stdout.WriteString(leaveFullScreen) // this write may be stuck too
			time.Sleep(100 * time.Millisecond)
		}
		t.restoreModes()
		t.restoreConsole()
		os.Exit(0)
	})
}

// printFinalBoard gives the screen back, with the final board beneath the shell's text.
func (t *terminal) printFinalBoard(v view) {
	t.restore()
	if t.fullScreen {
		t.write(os.Stdout, t.renderer.finalBoard(v))
		t.write(os.Stdout, t.renderer.rulesAndSeed(v.game))
	} else if t.interactive {
		t.write(os.Stderr, t.renderer.rulesAndSeed(v.game)) // stdout has frames alone
	}
	t.write(os.Stderr, t.renderer.plainNotices(v))
}

// close leaves the terminal as openTerminal found it.
func (t *terminal) close() {
	t.restore()
	t.restoreConsole()
}

// suspend hands the terminal to the shell until the program is continued.
func (t *terminal) suspend() {
	if t.interactive && hasJobControl {
		t.restore()
		t.recordError(t.listener.stopJob())
		if t.err == nil {
			t.recordError(t.enterRawMode())
		}
	}
}

// nextKey waits for a key that the game should act on.
func (t *terminal) nextKey() key {
	for t.err == nil {
		k, now := t.step(), time.Now()
		t.noteStrayText(k, now)
		switch {
		case k == noKey:
		case t.blockedByStrayText(k, now):
		case !t.boardHidden:
			return k
		// A board that the player cannot see takes no keys, and no answer.
		case k == keyQuit:
			t.recordError(errQuit)
		case k == keySuspend:
			t.suspend()
		default:
			t.needsRedraw = true
		}
	}
	return keyQuit
}

// noteStrayText notes a character that means nothing to the game, as Y does unasked.
func (t *terminal) noteStrayText(k key, now time.Time) {
	if t.fullScreen && !t.view.askingRestart && (k == keyText || k == keyYes) {
		t.lastStrayText = now
	}
}

// blockedByStrayText is true of R and C for a second after such a character, so that
// words meant for another window do not swap the game.
func (t *terminal) blockedByStrayText(k key, now time.Time) bool {
	return (k == keyRestart || k == keyNextGame) && now.Sub(t.lastStrayText) < time.Second
}

// step takes one step toward a key. It draws only when no input is left, so
// that a burst of keys shares one frame.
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

// waitForEvent takes in the next event, and returns the key that a silence completes.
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

// warnIfNoInput waits for the first byte of a pipe. A bot sends one at once. If none
// comes, a person may be there, in an IDE or behind ssh, who needs to know why
// keys do nothing.
func (t *terminal) warnIfNoInput() {
	e := t.listener.wait(2 * time.Second)
	t.recordError(e.err)
	t.pendingKeys = t.decoder.decode(e.input)
	nothingCame := e.timedOut || isClosed(e.err)
	if nothingCame {
		fmt.Fprintln(os.Stderr, t.renderer.translate(msgNoTerminal)) // not t.write: a failure here must not end play
	}
	t.awaitingFirstInput = len(e.input) == 0 && !nothingCame
}

func (t *terminal) measureWindow() {
	if t.fullScreen {
		before := t.window
		t.window.width, t.window.height, _ = term.GetSize(stdout) // zero, for unknown, on failure
		t.needsRedraw = t.needsRedraw || t.window != before
	}
}

// draw shows v: on the full screen before the next wait, and else at once, for
// a bot counts on a frame for each key.
func (t *terminal) draw(v view) {
	t.view, t.needsRedraw = v, t.fullScreen
	if t.fullScreen || t.err != nil {
		return
	}
	t.write(os.Stdout, t.renderer.plainFrame(v))
	t.write(os.Stderr, t.renderer.plainNotices(v))
}

func (t *terminal) write(file *os.File, text []byte) {
	if t.inRawMode && !t.fullScreen { // raw mode adds no \r, also for "go2048 | tee"
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	for len(text) > 0 {
		n, err := file.Write(text)
		if !errors.Is(err, syscall.EAGAIN) {
			t.recordError(err)
			return
		}
		// Another program has made the terminal non-blocking, and it is full.
		text = text[n:]
		time.Sleep(10 * time.Millisecond)
	}
}

// recordError keeps the first reason to stop playing. Nil is none.
func (t *terminal) recordError(err error) { t.err = cmp.Or(t.err, err) }
