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
	takeMouse, giveMouseBack = "\x1b[?1000h\x1b[?1006h", "\x1b[?1006l\x1b[?1000l"

	// The alternate screen, a hidden cursor and bracketed paste. Colours are
	// reset first, or xterm would fill the screen with them and bring them back.
	takeScreen = resetColor + "\x1b[?1049h\x1b[?25l\x1b[?2004h"
	// The Linux console and vt220 may have no alternate screen. Erasing first
	// keeps the board from standing there twice.
	giveScreenBack = giveMouseBack + cursorHome + eraseScreen + "\x1b[?2004l\x1b[?25h\x1b[?1049l"
)

var stdin, stdout = int(os.Stdin.Fd()), int(os.Stdout.Fd())

func hasKeyboard() bool { return term.IsTerminal(stdin) }

// errQuit ends the program as asked, and is no failure.
var errQuit = errors.New("quit")

// An event is the end of a wait. A zero event only calls for a look at the window.
type event struct {
	input   []byte
	silence bool // the time ran out
	resumed bool // the program was stopped, and a shell may have had the terminal
	err     error
}

// A terminal is the program's stdin, stdout and signals, whatever they lead to.
type terminal struct {
	keyboard   bool  // stdin is a terminal
	fullScreen bool  // so is stdout: frames overwrite each other, and don't follow on
	err        error // why play must end. From then on every key is keyQuit, and nothing is drawn

	original       atomic.Pointer[term.State] // the modes that the program found
	raw            bool                       // they are changed just now
	restoreConsole func()

	listener *listener
	unread   []key
	unheard  bool // stdin is no terminal, and no byte has come from it
	decoder  decoder
	lastText time.Time // when a character last meant nothing to the game

	renderer renderer
	view     view
	window   windowSize
	stale    bool // the full screen does not show the view yet
	hidden   bool // the window was too small when the unread keys were pressed
}

func openTerminal(opts options) (t *terminal, err error) {
	restoreConsole, obeysCodes := setUpConsole()
	display := term.IsTerminal(stdout) && obeysCodes && os.Getenv("TERM") != "dumb"
	t = &terminal{keyboard: opts.keyboard, restoreConsole: restoreConsole}
	t.fullScreen = t.keyboard && display
	t.unheard = !t.keyboard
	t.decoder.doubleByte = doubleByteLocale()
	t.renderer.style = opts.style(display)
	t.listener, err = listen(t.exitSoon)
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
	if !t.keyboard {
		return nil
	}
	if err := t.listener.awaitForeground(); err != nil {
		return err
	}
	previous, err := term.MakeRaw(stdin)
	if err != nil {
		return fmt.Errorf("this terminal refuses raw mode, which the game needs to read keys: %w%s", err, rawModeAdvice)
	}
	t.original.CompareAndSwap(nil, previous)
	if t.fullScreen {
		t.write(os.Stdout, []byte(takeScreen))
		t.measure()
	}
	if t.fullScreen && !underGNUScreen() { // which holds a lone Esc back while the mouse is taken
		t.write(os.Stdout, []byte(takeMouse))
	}
	t.raw, t.stale = true, t.fullScreen
	return nil
}

// restore undoes enterRawMode. It fails only if the terminal has gone, and
// then there is nobody to tell.
func (t *terminal) restore() {
	if !t.raw {
		return
	}
	if t.fullScreen {
		t.write(os.Stdout, []byte(giveScreenBack))
	}
	t.restoreModes()
	t.raw = false
}

func (t *terminal) restoreModes() {
	if original := t.original.Load(); original != nil && !inBackground() {
		term.Restore(stdin, original)
	}
}

// exitSoon follows a quit signal. The loop ends well before it, unless it is
// stuck on the disk or in a write that nobody reads. Then a new best waits
// until its game is opened.
func (t *terminal) exitSoon() {
	time.AfterFunc(time.Second, func() {
		if t.fullScreen && !inBackground() {
			go os.Stdout.WriteString(giveScreenBack) // this write may be stuck too
			time.Sleep(100 * time.Millisecond)
		}
		t.restoreModes()
		t.restoreConsole()
		os.Exit(0)
	})
}

// leaveBehind gives the screen back, with the final board beneath the shell's text.
func (t *terminal) leaveBehind(v view) {
	t.restore()
	if t.fullScreen {
		t.write(os.Stdout, t.renderer.finalBoard(v))
		t.write(os.Stdout, t.renderer.recipe(v.game))
	} else if t.keyboard {
		t.write(os.Stderr, t.renderer.recipe(v.game)) // stdout has frames alone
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
	if t.keyboard && hasJobControl {
		t.restore()
		t.end(t.listener.stopJob())
		if t.err == nil {
			t.end(t.enterRawMode())
		}
	}
}

// nextKey waits for a key that the game should act on.
func (t *terminal) nextKey() key {
	for t.err == nil {
		k, now := t.decode(), time.Now()
		t.noteText(k, now)
		switch {
		case k == noKey:
		case t.holdsBack(k, now):
		case !t.hidden:
			return k
		// A board that the player cannot see takes no keys, and no answer.
		case k == keyQuit:
			t.end(errQuit)
		case k == keySuspend:
			t.suspend()
		default:
			t.stale = true
		}
	}
	return keyQuit
}

// noteText notes a character that means nothing to the game, as Y does unasked.
func (t *terminal) noteText(k key, now time.Time) {
	if t.fullScreen && !t.view.asking && (k == keyText || k == keyYes) {
		t.lastText = now
	}
}

// holdsBack is true of R and C for a second after such a character, so that
// words meant for another window do not swap the game.
func (t *terminal) holdsBack(k key, now time.Time) bool {
	return (k == keyRestart || k == keyContinue) && now.Sub(t.lastText) < time.Second
}

// decode takes one step toward a key. It draws only when no input is left, so
// that a burst of keys shares one frame.
func (t *terminal) decode() (k key) {
	switch {
	case len(t.unread) > 0:
		k, t.unread = t.unread[0], t.unread[1:]
	case t.stale:
		t.stale = false
		t.write(os.Stdout, t.renderer.screenFrame(t.view, t.window))
	case t.unheard:
		t.greetPipe()
	default:
		k = t.wait()
	}
	return k
}

// wait takes in the next event, and returns the key that a silence completes.
func (t *terminal) wait() key {
	wasHidden := t.window.tooSmall()
	e := t.listener.wait(t.decoder.patience())
	t.end(e.err)
	t.measure()
	t.unread, t.hidden = t.decoder.decode(e.input), wasHidden || t.window.tooSmall()
	switch {
	case e.resumed:
		t.end(t.enterRawMode())
	case e.silence:
		return t.decoder.silence()
	}
	return noKey
}

// greetPipe waits for the first byte of a pipe. A bot sends one at once. If none
// comes, a person may be there, in an IDE or behind ssh, who needs to know why
// keys do nothing.
func (t *terminal) greetPipe() {
	e := t.listener.wait(2 * time.Second)
	t.end(e.err)
	t.unread = t.decoder.decode(e.input)
	nothingCame := e.silence || isClosed(e.err)
	if nothingCame {
		fmt.Fprintln(os.Stderr, t.renderer.say(sayNoTerminal)) // not t.write: a failure here must not end play
	}
	t.unheard = len(e.input) == 0 && !nothingCame
}

func (t *terminal) measure() {
	if t.fullScreen {
		before := t.window
		t.window.width, t.window.height, _ = term.GetSize(stdout) // zero, for unknown, on failure
		t.stale = t.stale || t.window != before
	}
}

// draw shows v: on the full screen before the next wait, and else at once, for
// a bot counts on a frame for each key.
func (t *terminal) draw(v view) {
	t.view, t.stale = v, t.fullScreen
	if t.fullScreen || t.err != nil {
		return
	}
	t.write(os.Stdout, t.renderer.plainFrame(v))
	t.write(os.Stderr, t.renderer.plainNotices(v))
}

func (t *terminal) write(file *os.File, text []byte) {
	if t.raw && !t.fullScreen { // raw mode adds no \r, also for "go2048 | tee"
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	for len(text) > 0 {
		n, err := file.Write(text)
		if !errors.Is(err, syscall.EAGAIN) {
			t.end(err)
			return
		}
		// Another program has made the terminal non-blocking, and it is full.
		text = text[n:]
		time.Sleep(10 * time.Millisecond)
	}
}

// end keeps the first reason to stop playing. Nil is none.
func (t *terminal) end(err error) { t.err = cmp.Or(t.err, err) }
