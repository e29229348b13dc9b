// Go2048 is the 2048 puzzle for the terminal.
//
// Slide the tiles with the arrow keys. Equal neighbours merge, and every move
// that changes the board deals a new 2. Make a 2048 before the board fills up.
// The score is the largest tile.
//
// Usage:
//
//	go2048 [flags]
//
// U undoes a move, R restarts and Esc quits. Every move is saved: on the next
// start, C continues the game. "go2048 -h" lists all the keys and flags.
//
// Data goes one way. Bytes become keys in keys.go, controller.go applies them
// to the game in board.go, and render.go turns that into a frame.
package main

import (
	"cmp"
	"fmt"
	"os"

	"golang.org/x/term"
)

var stdin, stdout = int(os.Stdin.Fd()), int(os.Stdout.Fd())

func main() {
	opts, err := parseFlags(os.Args[1:], term.IsTerminal(stdin))
	if err != nil {
		fmt.Fprintf(os.Stderr, "go2048: %v\n\n%s", err, flagHelp)
		os.Exit(2)
	}
	if err := run(opts); err != nil && err != errQuit && !isClosed(err) {
		fmt.Fprintf(os.Stderr, "go2048: %v\n", err)
		os.Exit(1)
	}
}

func run(opts options) error {
	if opts.printOnly != "" {
		_, err := fmt.Print(opts.printOnly)
		return err
	}
	restoreCodes, obeysCodes := enableCodes()
	defer restoreCodes()
	t := newTerminal(obeysCodes && os.Getenv("TERM") != "dumb")

	var saves *store
	if opts.save {
		saves = openStore(saveFolder())
	}
	p := program{
		terminal:   t,
		decoder:    decoder{doubleByte: doubleByteLocale()},
		controller: newController(opts.rules, opts.seed, saves),
		style:      opts.style(t.display),
	}
	if opts.resume {
		p.controller.press(keyContinue)
	}

	if err := t.enterRawMode(); err != nil {
		return err
	}
	defer p.leave()
	return p.loop()
}

// enterRawMode makes stdin deliver each key at once, unechoed, and takes over
// the screen. It is called again whenever a shell may have had the terminal.
func (t *terminal) enterRawMode() error {
	if !t.keyboard {
		return nil
	}
	previous, err := term.MakeRaw(stdin)
	if err != nil {
		return fmt.Errorf("cannot put the terminal into raw mode: %w", err)
	}
	t.original, t.taken = cmp.Or(t.original, previous), true
	if t.fullScreen {
		os.Stdout.WriteString(takeScreen) // if this fails, so will the first frame
		t.measure()
	}
	return nil
}

// restore undoes enterRawMode. It fails only if the terminal has gone, and
// then there is nobody to tell.
func (t *terminal) restore() {
	if !t.taken {
		return
	}
	if t.fullScreen {
		os.Stdout.WriteString(giveScreenBack)
	}
	term.Restore(stdin, t.original)
	t.taken = false
}

// A program joins the stages that lead from a byte to a frame.
type program struct {
	terminal   *terminal
	decoder    decoder
	controller *controller
	style      style
	stale      bool // the event in hand has outdated the frame
}

// loop plays until a quit key, a signal or the end of input.
func (p *program) loop() error {
	err := p.draw()
	for err == nil {
		err = p.handle(p.terminal.next(p.decoder.wait()))
		if err == nil && p.stale && p.terminal.fullScreen {
			err = p.draw() // a burst of keys shares one frame
		}
	}
	return err
}

func (p *program) handle(e event) error {
	p.stale = e.redraw
	if e.silence {
		return p.press(p.decoder.silence())
	}
	for _, b := range e.input {
		if err := p.press(p.decoder.feed(b)); err != nil {
			return err
		}
	}
	return e.err
}

// press takes the keys that concern the terminal, and passes on the rest.
func (p *program) press(k key) error {
	hidden := p.terminal.window.tooSmall()
	answers := p.controller.asking && !hidden // any key answers the restart question
	switch {
	case k == noKey:
	case k == keyQuit && !answers:
		return errQuit
	case k == keySuspend && !answers:
		p.stale = true
		return p.terminal.suspend()
	case hidden || p.controller.press(k): // a hidden board takes no keys
		p.stale = true
		if !p.terminal.fullScreen {
			return p.draw() // a bot counts on a frame for each key
		}
	}
	return nil
}

func (p *program) draw() error {
	t, v := p.terminal, p.controller.view
	if t.fullScreen {
		_, err := os.Stdout.WriteString(p.style.screenFrame(v, t.window))
		return err
	}
	if err := t.print(os.Stdout, p.style.plainFrame(v)); err != nil {
		return err
	}
	if !t.keyboard && v.game.ended() {
		return errQuit // "yes wasd | go2048" must come to an end
	}
	return t.print(os.Stderr, p.style.plainNotices(v))
}

// leave gives the terminal back, with the final board beneath the shell's text.
func (p *program) leave() {
	t := p.terminal
	t.restore()
	p.controller.save() // saving may work again, or another copy may have taken the file
	if t.fullScreen {
		t.print(os.Stdout, p.style.finalFrame(p.controller.view))
	}
	t.print(os.Stderr, p.style.farewell(p.controller.view))
}
