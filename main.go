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
// First, openTerminal (terminal.go) puts stdin into raw mode. Then the main loop, in this
// file, repeats three steps for each key. This is what they do when the player presses Up:
//
//  1. Read. The terminal sends the arrow escape sequence ESC [ A. The loop calls
//     terminal.nextKey, which leads through readKeys and listener.wait to
//     listener.waitOn (terminal_unix.go). That waits for the bytes and reads them from
//     stdin. The decoder (keys.go) turns them into keyUp, which nextKey returns.
//  2. Move. session.move (session.go) calls game.move (board.go), which slides the tiles
//     of the fixed [4][4]int array and compares the array with a backup copy. If they
//     differ, it spawns a tile, and the session saves the move.
//  3. Draw. terminal.draw has the renderer (render.go) make a frame, and writes it to
//     stdout. That redraws the box-drawing grid over the previous frame. The frame's
//     clear-screen codes do not blank the whole screen. They erase only the old text that
//     is left: to the right of each new line, and below the last one.
//
// You can skip the other files on a first reading:
//
//   - save.go writes and reads the file of one saved game.
//   - saveformat.go turns a game into the text of that file, and the text back into a game.
//   - store.go opens the save folder and lists the saved games.
//   - best.go reads the file of best scores, and adds new best scores to it.
//   - files.go has the basic file operations that save.go, store.go and best.go use.
//   - browse.go steps through the saved games, for the C key and -continue.
//   - flags.go reads the command line and the environment.
//   - textrows.go chooses the rows of text that go with the grid, and makes them fit.
//   - words.go has the text on the screen, in English and Chinese.
//   - keyprotocols.go decodes rarer forms of keys, such as the Windows console's key events.
//   - terminal_windows.go replaces terminal_unix.go on Windows. There, consoleReader.read
//     reads the keys.
//
// # Terms
//
// A frame is one complete drawing of the game: the grid and its text. In
// full-screen mode, used when stdin and stdout are both terminals, each frame
// replaces the one before. In plain mode, used for pipes and for TERM=dumb, frames
// are printed one after another. A bot is a program that plays the game, usually
// through pipes. A notice is a line that tells the player about saved games or best
// scores, such as "No saved game". A hint is a line that explains the game, such as its
// aim. To archive a game is to move its file to the subfolder "old", where ended and
// discarded games are kept. A new game is one that was started in this run and not loaded
// from a file, even if it has moves by now. A phrase is one piece of text in both languages.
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
	t, err := openTerminal(opts, s.beforeSuspend)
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
			if s.store == nil {
				continue // saving is off, so C is an unused key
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
