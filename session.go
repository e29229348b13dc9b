package main

import (
	"cmp"
	"errors"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"
)

// browseMoveLimit is the number of moves after which the C key, which browses the
// saved games, stops working. There is a limit so that pressing C by accident
// cannot switch games in the middle of play. It is more than 1 because people often
// press an arrow or two by habit before they press C.
const browseMoveLimit = 5

// An openGame is a game in memory, together with its file and a record of what the
// player has done with it since it was started or loaded.
type openGame struct {
	game        *game
	file        gameFile
	browser     *browser // the list of saved games that this game was loaded from; nil if it was not loaded from a file
	saveOnClose bool     // closeGame must save the game, in case its file has been lost; set by each move or undo
	movesMade   int      // moves made since the game was started or loaded, including undone ones
	saveErr     error    // why the last save failed; nil if it did not fail
}

// wasLoaded reports whether the game was loaded from a file, by the C key or by
// -continue. Otherwise it was started as a new game in this run.
func (g openGame) wasLoaded() bool { return g.browser != nil }

// A session is one run of the program. It holds the current game, which is the one
// on the screen, and decides when to save it and which game replaces it.
type session struct {
	openGame
	interactive   bool      // stdin is a terminal
	beforeRestart *openGame // the game from before the last restart, kept until the next move or undo; or nil
	rulesFlag     *ruleSet  // the rules that the -rules flag chose for new games; nil if it was not given
	store         *store    // nil if saving is off
	hasOtherSaves bool      // at the last check, there was a saved game other than the current one
	notices       []phrase
}

func newSession(opts options) *session {
	s := &session{interactive: opts.interactive, rulesFlag: opts.rules}
	if opts.save {
		s.store = openStore(opts.saveDir)
	}
	s.switchTo(openGame{game: newGame(cmp.Or(s.rulesFlag, originalRules), opts.seed)})
	if opts.continueLatest {
		s.continueLatest()
	}
	return s
}

// switchTo makes next the current game, and checks whether any other game is saved.
func (s *session) switchTo(next openGame) {
	s.openGame = next
	s.hasOtherSaves = s.store != nil && s.store.hasGameBesides(s.file.path)
}

func (s *session) view() view {
	v := view{game: s.game, saveErr: s.saveErr, notices: s.notices, browseHelp: s.browseHelp(), canUndoRestart: s.canUndoRestart()}
	if s.store != nil {
		v.savingOn, v.bestScore = true, s.store.bestScore(s.game)
	}
	v.previousSaveErr = s.previousSaveErr()
	return v
}

// restartPrompt returns the view that asks the player to confirm a restart.
func (s *session) restartPrompt() view {
	v := s.view()
	v.askingRestart = true
	return v
}

func (s *session) move(edge direction) {
	if s.game.move(edge) {
		s.movesMade++
		s.afterChange()
	}
}

func (s *session) undo() {
	if s.canUndoRestart() {
		s.undoRestart()
	} else if s.game.undo() {
		s.afterChange()
	}
}

// afterChange saves the game after a move or an undo, and drops the notices and the
// chance to undo a restart. It runs before the next frame is drawn, so a move is
// saved before the player sees it.
func (s *session) afterChange() {
	s.retryPreviousSave()
	s.beforeRestart = nil
	s.saveOnClose = true
	s.notices = s.save()
}

// shouldSave reports whether the current game belongs in a file: saving is on, and
// at least one move has been made.
func (s *session) shouldSave() bool { return s.store != nil && len(s.game.log) > 0 }

// save writes the current game to the save folder, or archives it if it has ended.
// It returns any notice from archive.
func (s *session) save() (notices []phrase) {
	if !s.shouldSave() {
		return nil
	}
	if s.game.ended() {
		return s.archive(s.store)
	}
	s.saveErr = s.file.saveIn(s.store.dir, s.game)
	return nil
}

// restart archives the current game and starts a new one. The new game has the same
// rules, unless the -rules flag chose others.
func (s *session) restart() {
	s.notices = nil
	if s.shouldSave() {
		s.notices = s.archive(s.store)
	}
	// Remember the current game, so that the U key can bring it back. After two
	// restarts in a row, keep the first game and not the unplayed board between
	// them.
	if len(s.game.log) > 0 || s.beforeRestart == nil {
		previous := s.openGame
		s.beforeRestart = &previous
	}
	s.switchTo(openGame{game: newGame(cmp.Or(s.rulesFlag, s.game.rules), rand.Uint64())})
}

// canUndoRestart reports whether the U key would bring back the game from before a
// restart. It is always false for piped input, so that bots can rely on U to undo
// only moves.
func (s *session) canUndoRestart() bool {
	return s.interactive && s.beforeRestart != nil && !s.wasLoaded()
}

func (s *session) undoRestart() {
	s.switchTo(*s.beforeRestart)
	s.beforeRestart = nil
	s.notices = s.save()
}

// previousSaveErr returns why the game from before a restart is not saved. It returns
// nil if that game is saved, or if there is no such game.
func (s *session) previousSaveErr() error {
	if s.beforeRestart == nil {
		return nil
	}
	return s.beforeRestart.saveErr
}

// retryPreviousSave tries once more to save the game from before a restart, if restart
// could not save it. That game's last moves exist only in memory, so this must be called
// before anything that gives the game up: a move, the C key, or quitting.
func (s *session) retryPreviousSave() {
	if s.previousSaveErr() != nil {
		// Drop any notice, because the player would take it to be about the current game.
		s.beforeRestart.archive(s.store)
	}
}

// archive moves the game to the "old" subfolder, which holds ended and discarded
// games. It also closes the game's file and writes the best scores.
//
// If the game cannot go to "old", archive saves it in the main save folder instead, and
// returns a notice that says so. If that fails too, it sets g.saveErr and returns no notice.
func (g *openGame) archive(st *store) (notices []phrase) {
	g.saveErr = g.file.saveIn(st.oldDir, g.game)
	if oldErr := g.saveErr; oldErr != nil {
		g.saveErr = g.file.saveIn(st.dir, g.game)
		if g.saveErr == nil {
			notices = []phrase{msgNotMoved.with(oldFolder, causeOf(oldErr))}
		}
	}
	g.file.close()
	st.saveBestScores(g.game)
	return notices
}

// closeGame is called before the player quits or switches games. It closes the
// current game's file. First it saves the game once more, in case the last save
// failed or someone has deleted the file.
//
// It does not save if another go2048 process has played the same game further. Our
// version is then out of date. Saving it would make it the most recent file, so
// -continue would open it instead of the version with more moves.
func (s *session) closeGame() (notices []phrase) {
	if s.saveOnClose && s.store.continuedElsewhere(s.game, &s.file) {
		s.saveOnClose, s.saveErr = false, nil
	}
	if s.saveOnClose || s.saveErr != nil {
		notices = s.save()
	}
	s.file.close()
	return notices
}

// quit closes the current game and returns the view to print on exit, which says
// whether the game was saved.
func (s *session) quit() view {
	s.retryPreviousSave()
	s.notices = nil
	if s.shouldSave() {
		s.notices = s.closeGame()
		s.store.saveBestScores(s.game)
		if s.saveOnClose && s.saveErr == nil && s.game.inProgress() {
			s.notices = []phrase{msgSaved}
		}
	}
	last := s.view()
	last.browseHelp = phrase{}
	return last
}

// canBrowse reports whether the C key works at the moment.
func (s *session) canBrowse() bool { return s.store != nil && s.movesMade < browseMoveLimit }

// saveFailed reports whether the last attempt to save failed, for the current game or
// for the game from before a restart.
func (s *session) saveFailed() bool { return s.saveErr != nil || s.previousSaveErr() != nil }

// browseHelp returns the help line for the C key, or an empty phrase if that key
// would not switch to another game.
func (s *session) browseHelp() phrase {
	switch {
	case !s.canBrowse() || s.saveFailed():
		return phrase{}
	case s.wasLoaded():
		return helpNext
	case s.hasOtherSaves:
		return helpContinue
	}
	return phrase{}
}

// showNextGame handles the C key. It switches to the next saved game, and adds a
// notice that says which game that is.
func (s *session) showNextGame() {
	s.retryPreviousSave()
	s.closeGame()
	if s.saveFailed() {
		return // stay on this game, because switching would lose the unsaved moves
	}
	if s.store.isNewBest(s.game) {
		s.store.saveBestScores(s.game)
	}
	if s.wasLoaded() {
		s.browseFurther()
	} else {
		s.startBrowsing()
	}
}

// startBrowsing handles the first press of the C key. It lists the saved games and
// switches to the first one, or says that there is none.
func (s *session) startBrowsing() {
	b := newBrowser(s.store, s.openGame)
	first := b.next(len(b.games))
	s.hasOtherSaves = first.wasLoaded()
	switch {
	case first.wasLoaded():
		s.notices = nil
		s.archiveNewGame() // this adds a notice if it fails
		// The browser returns to b.start after the last saved game. Update it,
		// because archiving has changed the path of that game's file.
		b.start = s.openGame
		s.openGame = first
		s.notices = append(b.takeNotices(b.label(s.file.lastPlayed())), s.notices...)
	case s.shouldSave():
		s.notices = b.takeNotices(msgNoOtherSave)
	default:
		s.notices = b.takeNotices(msgNoSave)
	}
}

// browseFurther handles each later press of the C key. It switches to the next game
// in the list. After the last one, it switches back to the game that the player
// started from.
func (s *session) browseFurther() {
	b := s.browser
	s.openGame, s.hasOtherSaves = b.next(len(b.games)), true
	switch {
	case s.wasLoaded():
		s.notices = b.takeNotices(b.label(s.file.lastPlayed()))
	case s.game.moves == 0:
		s.notices = b.takeNotices(msgNewGame)
	default:
		s.notices = b.takeNotices(msgStartedFrom)
	}
}

// archiveNewGame archives a barely started game when the player leaves it with the
// C key. Its few moves were probably made by habit. If it stayed among the
// unfinished games, -continue would open it instead of the game that the player
// cares about.
func (s *session) archiveNewGame() {
	// There is nothing to archive if the game has no file yet, or if another
	// process has continued it and removed the file.
	if s.file.unchanged() {
		s.notices = s.archive(s.store)
		s.saveOnClose = false // saving it again would put it back among the unfinished games
	}
}

// continueLatest handles the -continue flag. It switches to the unfinished game
// that was played most recently, if there is one.
func (s *session) continueLatest() {
	b := newBrowser(s.store, s.openGame)
	s.openGame = b.next(b.unfinishedCount)
	// Skip ended games. One can be in the main save folder if the user moved it
	// there, or if archiving it failed.
	for s.wasLoaded() && s.game.ended() {
		s.openGame = b.next(b.unfinishedCount)
	}
	switch {
	case s.wasLoaded():
		s.notices = b.takeNotices(b.label(s.file.lastPlayed()))
	case s.hasOtherSaves:
		s.notices = b.takeNotices(msgNoUnfinished)
	default:
		s.notices = b.takeNotices(msgNoSave)
	}
}

// A browser steps through the saved games, one for each press of the C key: first
// the unfinished games, then the old ones.
type browser struct {
	start           openGame // the game that the player started from, shown again after the last saved game
	games           []listedGame
	unfinishedCount int      // games[:unfinishedCount] are unfinished, and the rest are old
	visited         int      // how many of games have been shown or skipped
	skipped         []phrase // notices about unreadable files, waiting to be shown
}

func newBrowser(from *store, start openGame) *browser {
	b := &browser{start: start}
	b.addFolder(from.dir)
	b.unfinishedCount = len(b.games)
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
			return openGame{game: g, file: file, browser: b}
		}
		b.noteSkipped(path, err)
	}
	return b.start
}

// noteSkipped adds a notice that path could not be read, unless err is nil. A
// missing file gets no notice: that is normal when another process has continued
// its game.
func (b *browser) noteSkipped(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		b.skipped = append(b.skipped, msgSkipped.with(filepath.Base(path), causeOf(err)))
	}
}

// takeNotices returns label followed by the notices about skipped files, and clears
// those notices.
func (b *browser) takeNotices(label phrase) []phrase {
	notices := append([]phrase{label}, b.skipped...)
	b.skipped = nil
	return notices
}

// label returns a notice such as "Saved game 2 of 16, 2026-12-24 21:07" for the
// game that was just loaded.
func (b *browser) label(lastPlayed time.Time) phrase {
	date := lastPlayed.Format("2006-01-02 15:04")
	if b.visited <= b.unfinishedCount {
		return msgSavedGame.with(b.visited, b.unfinishedCount, date)
	}
	return msgOldGame.with(b.visited-b.unfinishedCount, len(b.games)-b.unfinishedCount, date)
}
