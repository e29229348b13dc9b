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
// Data goes one way. terminal.go puts stdin into raw mode, keys.go decodes its
// bytes into keys, the loop below plays them on the [4][4]int in board.go, and
// render.go redraws the grid with clear-screen codes.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
)

func main() {
	opts, err := parseFlags(os.Args[1:], hasKeyboard())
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
	s := newSession(opts)
	t, err := openTerminal(opts)
	if err != nil {
		return err
	}
	defer func() { t.close(s.quit()) }()
	s.play(t)
	return t.err
}

// A console is what the loop needs of a terminal.
type console interface {
	draw(view)
	nextKey() key
	suspend()
}

// play is the game's loop.
func (s *session) play(c console) {
	c.draw(s.view())
	for {
		switch k := c.nextKey(); k {
		case keyUp, keyDown, keyLeft, keyRight:
			if s.game.move(keyDirections[k]) {
				s.save()
			}
		case keyUndo:
			if s.game.undo() {
				s.save()
			}
		case keyRestart:
			if !s.game.underWay() || s.ask(c) == keyYes {
				s.restart()
			}
		case keyContinue:
			if !s.takesC() {
				continue
			}
			s.showNextSaved()
		case keyRedraw: // the frame below is all that it asks for
		case keySuspend:
			c.suspend()
			continue
		case keyQuit:
			return
		default:
			continue // a bot counts frames, so an idle key gets none
		}
		c.draw(s.view())
	}
}

var keyDirections = map[key]direction{keyUp: up, keyDown: down, keyLeft: left, keyRight: right}

// A session is one run of the program: the game in view, and the saved ones.
type session struct {
	game        *game
	played      bool // a move or an undo has been made on the board in view
	notSaved    error
	rules       *ruleSet // of a new game; a continued one keeps its own
	store       *store   // nil where saving is off
	canContinue bool
	notices     []phrase
}

func newSession(opts options) *session {
	s := &session{rules: opts.rules}
	if opts.save {
		s.store = openStore(opts.folder)
	}
	s.begin(opts.seed)
	if opts.resume {
		s.showNextSaved()
	}
	return s
}

func (s *session) view() view {
	v := view{game: s.game, canContinue: s.canContinue, notSaved: s.notSaved, notices: s.notices}
	if s.store != nil {
		v.saving, v.best = true, s.store.bests[s.game.rules]
	}
	return v
}

// begin deals a new game.
func (s *session) begin(seed uint64) {
	s.game, s.played, s.notices = newGame(s.rules, seed), false, nil
	s.canContinue = s.store != nil && s.store.hasGames()
}

// ask puts the restart question, which any key answers.
func (s *session) ask(c console) key {
	question := s.view()
	question.asking = true
	c.draw(question)
	return c.nextKey()
}

func (s *session) restart() {
	if s.store != nil {
		s.store.discard()
	}
	s.begin(rand.Uint64())
}

func (s *session) takesC() bool { return s.store != nil && !s.played }

func (s *session) showNextSaved() {
	saved, skipped := s.store.openNext()
	s.notices, s.canContinue = skipped, saved != nil
	if saved == nil {
		s.notices = append(s.notices, sayNoSave)
		return
	}
	s.game = saved
}

// save follows each move and undo, before any frame shows it.
func (s *session) save() {
	s.played, s.canContinue, s.notices = true, false, nil
	if s.store != nil {
		s.notSaved = s.store.save(s.game)
	}
}

// quit returns the last view.
func (s *session) quit() view {
	if s.played {
		s.save() // saving may work again, or another copy may have taken the file
	}
	return s.view()
}
