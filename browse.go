package main

// This file handles the C key and the -continue flag. Both step through the saved games,
// which the code calls browsing.

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"
)

// onePressLimit is the number of moves after which the C key must be pressed twice to
// switch games. There is a limit so that pressing C by accident cannot switch games in
// the middle of play. It is more than 1 because people often press an arrow or two by
// habit before they press C.
const onePressLimit = 5

// needsTwoPresses reports whether the player has made so many moves in the current game
// that C must be pressed twice to leave it.
func (g openGame) needsTwoPresses() bool { return g.movesMade >= onePressLimit }

// isBrowsing reports whether the player is still stepping through the saved games: the game
// was loaded from a file, and has had fewer than onePressLimit moves since. The C key then
// shows the next game in g.browser. Otherwise C lists the saved games afresh.
func (g openGame) isBrowsing() bool { return g.wasLoaded && !g.needsTwoPresses() }

// browseHelp returns the help line for the C key. It returns an empty phrase while saving
// fails, and when there is no other game to show.
func (s *session) browseHelp() phrase {
	switch {
	case s.saveFailed():
		return phrase{}
	case s.isBrowsing():
		return helpNext
	case s.otherGames == savedInMain:
		return helpContinue
	case s.otherGames == savedInOldOnly:
		return helpShowOld
	}
	return phrase{}
}

// showNextGame handles the C key. It switches to the next saved game, with a notice
// that says which game that is. In a game that needs two presses, the first press only
// shows a notice.
func (s *session) showNextGame() {
	if s.needsTwoPresses() && !s.awaitingSecondC {
		s.handleFirstC()
		return
	}
	s.awaitingSecondC = false
	s.retryPreviousSave()
	s.closeGame() // its notice is not needed, because the next game replaces all notices
	if s.saveFailed() {
		return // stay on this game, because switching would lose the unsaved moves
	}
	if s.store.best.isBeatenBy(s.game) {
		s.store.best.save(s.game)
	}
	if s.isBrowsing() {
		s.browseFurther()
	} else {
		s.startBrowsing()
	}
}

// handleFirstC handles the first of two presses of the C key. The screen then asks for the
// second press, or says that there is no game to switch to. In that second case it also names
// any folder that could not be read, because the player may have games there.
func (s *session) handleFirstC() {
	s.checkOtherGames()
	if s.otherGames == savedNowhere {
		skippedFolders := newBrowser(s.store, s.openGame).problems
		s.notices = orderNotices(msgNoOtherSave, skippedFolders)
		return
	}
	s.notices = nil
	s.awaitingSecondC = true
}

// startBrowsing lists the other saved games and switches to the first one, or says that
// there is none. It handles the C key in two cases:
//
//   - The current game is a new game with fewer than onePressLimit moves. If it has a file and
//     there is a game to switch to, the new game is archived: see archiveBarelyStartedGame.
//   - The player has pressed C twice, after onePressLimit moves or more. The current game may
//     be new or loaded, and it is not archived.
func (s *session) startBrowsing() {
	b := newBrowser(s.store, s.openGame)
	first := b.next(len(b.games))
	found := !b.isStart(first)
	if found && !s.needsTwoPresses() {
		s.archiveBarelyStartedGame(b)
	}
	fallbackLabel := msgNoSave
	if s.shouldSave() { // the current game is a saved game too
		fallbackLabel = msgNoOtherSave
	}
	s.browseTo(b, first, fallbackLabel)
	if !found {
		// Hide the help for C. The folders may have other game files, but none could be read.
		s.otherGames = savedNowhere
	}
}

// archiveBarelyStartedGame moves b.start to "old". It is called when the player leaves a new
// game with the C key after only a few moves, which were probably made by habit. -continue
// should not open such a game instead of the one that the player cares about.
func (s *session) archiveBarelyStartedGame(b *browser) {
	if !b.start.file.unchanged() {
		return // the game has no file yet, or its file was removed or changed by another process
	}
	notices := b.start.archive(s.store)
	b.problems = append(b.problems, notices...)
	// If C returns to this game later, closeGame must not save it again, because that would
	// take it out of "old".
	s.gameToSaveAgain = nil
}

// browseFurther handles the C key in a loaded game that does not need two presses. It
// switches to the next game in the list. After the last one, it switches back to the game
// that browsing started from.
func (s *session) browseFurther() {
	b := s.browser
	fallbackLabel := msgStartedFrom
	// A player who reads "New game" expects a starting board, so b.start must have no moves.
	if !b.start.wasLoaded && b.start.game.moves == 0 {
		fallbackLabel = msgNewGame
	}
	s.browseTo(b, b.next(len(b.games)), fallbackLabel)
}

// continueLatest handles the -continue flag. It switches to the unfinished game
// that was played most recently, or says that there is none.
func (s *session) continueLatest() {
	b := newBrowser(s.store, s.openGame)
	latest := b.next(b.inMainFolder)
	for latest.wasLoaded && latest.game.ended() {
		latest = b.next(b.inMainFolder)
	}
	fallbackLabel := msgNoSave
	if s.otherGames != savedNowhere {
		fallbackLabel = msgNoUnfinished
	}
	s.browseTo(b, latest, fallbackLabel)
}

// browseTo makes g the current game. It replaces the notices with a label, which is a notice
// that says which game g is, and with any problems that b has met.
//
// Normally g is a saved game, and the label gives its place in the list. If there was no
// saved game left to show, g is the game that browsing started from, and the label is
// fallbackLabel.
func (s *session) browseTo(b *browser, g openGame, fallbackLabel phrase) {
	label := fallbackLabel
	if !b.isStart(g) {
		label = b.label(g.file.lastPlayed())
	}
	s.switchTo(g)
	s.notices = orderNotices(label, b.problems)
	b.problems = nil
}

// orderNotices returns label and problems in the order in which to show them. A short window
// may have room for only the first notice, which is normally the label.
//
// But if the label says that no game was found, the problems come first. A player whose disk is
// unplugged must not see only "No saved game", and think that the games are lost.
func orderNotices(label phrase, problems []phrase) []phrase {
	switch label {
	case msgNoSave, msgNoOtherSave, msgNoUnfinished:
		return append(problems, label)
	}
	return append([]phrase{label}, problems...)
}

// A browser steps through the saved games: first those in the main save folder, then
// those in the "old" subfolder.
//
// The games in the main folder are normally unfinished. But an ended game can be there
// too, if the user moved it there or if archiving it failed.
type browser struct {
	start        openGame // the game that browsing started from, shown again after the last saved game
	games        []listedGame
	inMainFolder int      // games[:inMainFolder] are in the main folder, and the rest are in "old"
	visited      int      // how many entries of the games slice have been shown or skipped
	problems     []phrase // notices waiting to be shown, such as one about an unreadable file
}

// newBrowser lists the games in the store, apart from start. For each folder that it cannot
// read, it adds a notice to the browser's problems.
func newBrowser(from *store, start openGame) *browser {
	// If start was loaded by an earlier browser, drop that browser. Otherwise each browser
	// would keep the one before it in memory, with the game that it started from.
	start.browser = nil
	b := &browser{start: start}
	b.addFolder(from.dir)
	b.inMainFolder = len(b.games)
	b.addFolder(from.oldDir)
	return b
}

func (b *browser) addFolder(dir string) {
	games, err := listGames(dir)
	b.noteSkipped(dir, err)
	games = slices.DeleteFunc(games, func(g listedGame) bool { return g.path == b.start.file.path })
	b.games = append(b.games, games...)
}

// next loads the next readable game from b.games[:limit]. If none is left, it
// returns b.start. It does not change any file.
func (b *browser) next(limit int) openGame {
	for b.visited < limit {
		path := b.games[b.visited].path
		b.visited++
		g, file, err := readSave(path)
		if err == nil {
			return openGame{game: g, file: file, wasLoaded: true, browser: b}
		}
		b.noteSkipped(path, err)
	}
	return b.start
}

// isStart reports whether g is the game that browsing started from.
func (b *browser) isStart(g openGame) bool { return g.game == b.start.game }

// noteSkipped adds a notice that path could not be read, unless err is nil. A missing
// folder or file is normal, and gets no notice. A folder does not exist until a game is saved
// in it. A file is removed when another go2048 process continues its game: see gameFile.
func (b *browser) noteSkipped(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		b.problems = append(b.problems, msgSkipped.with(filepath.Base(path), causeOf(err)))
	}
}

// label returns a notice such as "Saved game 2 of 16, 2026-12-24 21:07" for the
// game that was just loaded.
func (b *browser) label(lastPlayed time.Time) phrase {
	date := lastPlayed.Format("2006-01-02 15:04")
	if b.visited <= b.inMainFolder {
		return msgSavedGame.with(b.visited, b.inMainFolder, date)
	}
	return msgOldGame.with(b.visited-b.inMainFolder, len(b.games)-b.inMainFolder, date)
}
