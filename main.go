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
// U undoes, R restarts and Esc quits. Every move at a keyboard is saved, and on
// the next start C goes through the games, the last played first. "go2048 -h"
// lists all the keys and flags.
//
// Data goes one way. terminal.go puts stdin into raw mode, keys.go decodes its
// bytes into keys, the loop below plays them on the [4][4]int in board.go, and
// render.go redraws the grid with clear-screen codes.
//
// The rest can be skipped. session.go decides which game is in view, store.go
// and save.go keep games on disk, flags.go reads the command line, and words.go
// holds what the screen says.
package main

import (
	"fmt"
	"os"
)

func main() {
	opts, err := parseFlags(os.Args[1:], stdinIsTerminal())
	if err != nil {
		fmt.Fprintf(os.Stderr, "go2048: %v\n\n%s", err, flagHelp)
		os.Exit(2)
	}
	err = run(opts)
	if err != nil && err != errQuit && !isClosed(err) {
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
	defer t.close() // whatever panics
	loop(s, t)
	t.printFinalBoard(s.quit())
	return t.err
}

// A console is what the loop needs of a terminal.
type console interface {
	draw(view)
	nextKey() key
	suspend()
}

// loop is the game: get a key, play it, redraw.
func loop(s *session, c console) {
	c.draw(s.view())
	for s.interactive || !s.game.ended() { // "yes wasd | go2048" must come to an end
		switch c.nextKey() {
		case keyUp:
			s.move(up)
		case keyDown:
			s.move(down)
		case keyLeft:
			s.move(left)
		case keyRight:
			s.move(right)
		case keyUndo:
			s.undo()
		case keyRestart:
			answer := keyYes
			if s.game.inProgress() {
				c.draw(s.restartPrompt())
				answer = c.nextKey()
			}
			if answer == keyYes {
				s.restart()
			}
		case keyNextGame:
			if !s.canBrowse() {
				continue
			}
			s.showNextGame()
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
