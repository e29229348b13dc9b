// Go2048 is the 2048 puzzle for the terminal. It is a port of a small console game
// written in C, which the comments call "the original".
//
// Slide the tiles with the arrow keys. Equal tiles that meet merge into one, and
// every move that changes the board spawns a new tile. Make a 2048 tile to win. The
// game is over when no tile can move.
//
// Usage:
//
//	go2048 [flags]
//
// Press U to undo, R to restart and Esc to quit. Every move is saved. To continue a
// game later, start the program and press C. "go2048 -h" lists all the keys and
// flags.
//
// # Reading the source
//
// At the start, openTerminal (terminal.go) puts stdin into raw mode. When the player then
// presses Up, the terminal sends the arrow escape sequence ESC [ A. In full-screen mode
// (see Terms below), these functions handle it, in this order:
//
//  1. Read. The function loop, in this file, calls terminal.nextKey (terminal.go). That
//     calls step, which calls waitForEvent, which gets the three bytes from
//     listener.wait and waitOn (terminal_unix.go).
//  2. Decode. waitForEvent calls decoder.decode (keys.go), which gives each byte to
//     feed. ESC goes on to feedFirst, [ to feedAfterEsc, and A to feedSequence, endCSI
//     and sequenceKey. The result, keyUp, is queued in pendingKeys. nextKey calls step
//     again to take it from there, and returns it to loop.
//  3. Move. loop calls session.move (session.go), which calls game.move (board.go). That
//     slides the tiles of the fixed [4][4]int array with board.slide, and compares the
//     array with a backup copy. If they differ, spawn adds a tile.
//  4. Save. If the board changed, session.move calls afterChange, which calls save.
//     gameFile.saveIn (save.go) then creates the game's file, or appends to it.
//  5. Redraw. loop passes session.view to terminal.draw, which only records that view.
//     The screen changes in the next call of nextKey, before it waits. There step calls
//     renderer.screenFrame (render.go) and terminal.write, to redraw the box-drawing
//     grid. Clear-screen codes erase whatever is left of the previous drawing.
//
// You can skip the other files on a first reading:
//
//   - keyprotocols.go decodes rarer forms of keys, such as Windows key events.
//   - store.go lists the saved games and keeps the best scores.
//   - flags.go reads the command line and the environment.
//   - words.go has the text on the screen, in English and Chinese.
//   - terminal_windows.go takes the place of terminal_unix.go on Windows.
//
// # Terms
//
// A frame is one complete drawing of the game: the grid and its text. In
// full-screen mode, used when stdin and stdout are both terminals, each frame
// replaces the one before. In plain mode, used for pipes and for TERM=dumb, frames
// are printed one after another. A bot is a program that plays through pipes. A
// notice is a line that tells the player about saved games, such as "No saved
// game".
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

// run plays until the player quits, or prints the help or the version if the flags
// ask for that.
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
	defer t.close() // deferred, so that even a panic restores the terminal
	loop(s, t)
	t.printFinalBoard(s.quit())
	return t.err
}

// A userInterface is the part of a terminal that the loop uses. Tests supply a fake one.
type userInterface interface {
	draw(view)
	nextKey() key
	suspend()
}

// loop runs the game: it reads a key, acts on it and redraws, until the player
// quits.
func loop(s *session, ui userInterface) {
	ui.draw(s.view())
	// A person can still undo or restart after the game has ended. With piped input
	// the loop stops there, so that "yes wasd | go2048" does not run forever.
	for s.interactive || !s.game.ended() {
		switch ui.nextKey() {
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
				ui.draw(s.restartPrompt())
				answer = ui.nextKey()
			}
			if answer == keyYes {
				s.restart()
			}
		case keyNextGame:
			if !s.canBrowse() {
				continue
			}
			s.showNextGame()
		case keyRedraw: // nothing to do but draw the frame below
		case keySuspend:
			ui.suspend()
			continue
		case keyQuit:
			return
		default:
			continue // draw nothing: bots count frames, and expect none for an unused key
		}
		ui.draw(s.view())
	}
}
