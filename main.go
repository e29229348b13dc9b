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
				s.movesMade++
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
			if s.store == nil || s.movesMade >= movesThatEndC {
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

var keyDirections = [...]direction{keyUp: up, keyDown: down, keyLeft: left, keyRight: right}

// One habitual arrow must not shut C off, nor a stray C swap a game in full play.
const movesThatEndC = 5

// A sitting is a game, and what this run of the program has done with it.
type sitting struct {
	game      *game
	file      gameFile
	played    bool // by a move or an undo
	movesMade int  // in this run, with undone ones
	notSaved  error
}

// A session is one run of the program: the game in view, and the saved ones.
type session struct {
	sitting
	rules    *ruleSet // of a new game; a continued one keeps its own
	store    *store   // nil where saving is off
	helpForC phrase   // empty if C has no game to show
	notices  []phrase
	round    round
	fresh    sitting // the new game that the round began with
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
	if s.round.atOldGame() { // only C brings that back
		skipped := s.notices[:len(s.notices)-1]
		s.begin(opts.seed)
		s.notices = append(skipped, sayNoUnfinished)
	}
	return s
}

func (s *session) view() view {
	v := view{game: s.game, notSaved: s.notSaved, notices: s.notices}
	if s.store != nil {
		v.saving, v.best = true, s.store.best(s.game)
	}
	if s.movesMade < movesThatEndC {
		v.helpForC = s.helpForC
	}
	return v
}

// begin deals a new game.
func (s *session) begin(seed uint64) {
	*s = session{sitting: sitting{game: newGame(s.rules, seed)}, rules: s.rules, store: s.store}
	if s.store != nil && s.store.hasGames() {
		s.helpForC = helpContinue
	}
}

// ask puts the restart question, which any key answers.
func (s *session) ask(c console) key {
	question := s.view()
	question.asking = true
	c.draw(question)
	return c.nextKey()
}

func (s *session) restart() {
	if s.store != nil && len(s.game.log) > 0 {
		s.store.retire(s.game, &s.file)
	}
	s.begin(rand.Uint64())
}

// save follows each move and undo, before any frame shows it.
func (s *session) save() {
	s.played, s.notices = true, nil
	if s.store != nil {
		s.notSaved = s.store.save(s.game, &s.file)
	}
}

// leave is the last chance to store the game in view: saving may work again,
// or its file may have gone. But if another copy has taken the game on, saving
// would put a stale position in front.
func (s *session) leave() {
	if s.store == nil || len(s.game.log) == 0 {
		return
	}
	if s.played = s.played && !s.store.takenOn(s.game, &s.file); s.played {
		s.save()
	}
	s.file.close()
	s.store.keepBests(s.game)
}

// quit returns the last view, which says what became of the game.
func (s *session) quit() view {
	s.leave()
	s.helpForC, s.notices = phrase{}, nil
	if s.store != nil && s.played && s.notSaved == nil && s.game.underWay() {
		s.notices = []phrase{saySaved}
	}
	return s.view()
}

// showNextSaved takes one step in C's round, and says where it has led.
func (s *session) showNextSaved() {
	s.leave()
	inRound := s.round.place > 0
	if !inRound {
		s.fresh, s.round = s.sitting, s.store.newRound(s.file.path)
	}
	var label phrase
	switch g, file := s.round.next(); {
	case g != nil:
		s.sitting, s.helpForC, label = sitting{game: g, file: file}, helpNext, s.round.label(g)
	case inRound:
		s.sitting, s.helpForC, label = s.fresh, helpContinue, sayNewGame
	case s.played:
		s.helpForC, label = phrase{}, sayNoOtherSave
	default:
		s.helpForC, label = phrase{}, sayNoSave
	}
	s.notices, s.round.skipped = append(s.round.skipped, label), nil
}
