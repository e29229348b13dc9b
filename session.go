package main

import (
	"cmp"
	"math/rand/v2"
)

// An openGame is a game that is open: the game in memory, its file, and a record of what
// the player has done with it since it was started or loaded.
type openGame struct {
	game      *game
	file      gameFile
	wasLoaded bool  // the game was loaded from a file, by the C key or -continue; false for a new game
	movesMade int   // moves made since the game was started or loaded, including undone ones
	saveErr   error // why the last save failed; nil if it did not fail

	// browser has the list of saved games that this game was loaded from, so that the C key can
	// show the next one (browse.go). It is used only while isBrowsing is true, and may be nil otherwise.
	browser *browser
}

// A session is one run of the program. It holds the current game, which is the one
// on the screen, and decides when to save it and which game replaces it.
type session struct {
	openGame
	interactive bool       // stdin is a terminal
	rulesFlag   *ruleSet   // the rules that the -rules flag chose for new games; nil if it was not given
	store       *store     // nil if saving is off
	otherGames  whereSaved // which folder has other saved games; checkOtherGames updates it
	notices     []phrase

	// awaitingSecondC is true after the first of two presses of the C key, while the screen
	// says "Press C again". A move, an undo or a change of game cancels that press.
	awaitingSecondC bool

	// gameToSaveAgain is the game in which the player last moved or undid a move. If it is the
	// current game, closeGame saves it once more, in case someone has deleted or edited its
	// file. "Game saved" is printed on exit only for this game. The field is nil before the
	// first move. It becomes nil again when C archives the game, or when another file has
	// replaced the game's own.
	gameToSaveAgain *game

	// previousGame is the game that the player left by restarting. It is kept so that the U
	// key can bring it back. It is nil until a restart, and the next move or undo makes it
	// nil again.
	previousGame *openGame
}

func newSession(opts options) *session {
	s := &session{interactive: opts.interactive, rulesFlag: opts.rules}
	var bestScoreNotices []phrase
	if opts.save {
		s.store, bestScoreNotices = openStore(opts.saveDir)
	}
	rules := cmp.Or(s.rulesFlag, originalRules)
	s.switchTo(openGame{game: newGame(rules, opts.seed)})
	if opts.continueLatest {
		s.continueLatest()
	}
	// A notice about the best scores comes last. A short window may show only the first notice,
	// and it matters more to say which game -continue found, or why it found none.
	s.notices = append(s.notices, bestScoreNotices...)
	return s
}

// switchTo makes next the current game, and checks where other games are saved.
func (s *session) switchTo(next openGame) {
	s.openGame = next
	s.awaitingSecondC = false
	s.checkOtherGames()
}

// checkOtherGames looks in the save folder and updates s.otherGames, which decides what the
// screen says about the C key. It is not called after every move, because reading a folder
// would make moves slower.
func (s *session) checkOtherGames() {
	if s.store != nil {
		s.otherGames = s.store.whereAreGamesBesides(s.file.path)
	}
}

// view returns what the screen shows during play.
func (s *session) view() view {
	v := s.viewWithoutHelpForC()
	v.browseHelp = s.browseHelp()
	v.cNeedsTwoPresses = s.needsTwoPresses()
	if s.awaitingSecondC {
		v.notices = []phrase{msgPressCAgain}
	}
	return v
}

// viewWithoutHelpForC returns a view that has neither the help line for the C key nor "Press C
// again". It is for the restart prompt, where that key only cancels, and for the board that is
// printed on exit.
func (s *session) viewWithoutHelpForC() view {
	v := view{
		game:            s.game,
		canUndoRestart:  s.canUndoRestart(),
		savingOn:        s.store != nil,
		saveErr:         s.saveErr,
		previousSaveErr: s.previousSaveErr(),
		notices:         s.notices,
	}
	if v.savingOn {
		v.bestScore = s.store.best.scoreFor(s.game)
	}
	return v
}

// restartPrompt returns the view that asks the player to confirm a restart.
func (s *session) restartPrompt() view {
	v := s.viewWithoutHelpForC()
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

// afterChange saves the game after a move or an undo. It runs before the next frame is
// drawn, so a move is saved before the player sees it.
//
// It also removes the notices, cancels a first press of C, and drops the game that U could
// bring back after a restart. If saving that game had failed, it first tries once more.
func (s *session) afterChange() {
	s.retryPreviousSave()
	s.previousGame = nil
	s.gameToSaveAgain = s.game
	s.awaitingSecondC = false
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

// restart archives the current game, if it belongs in a file, and starts a new one. The new
// game has the same rules, unless the -rules flag chose others.
func (s *session) restart() {
	s.notices = nil
	if s.shouldSave() {
		s.notices = s.archive(s.store)
	} else if s.store != nil {
		// Another process may have written a higher best score, so read the file again. The
		// branch above needs no such call, because archive reads that file itself.
		s.store.best.refresh()
	}
	// Remember the current game, so that the U key can bring it back. After two
	// restarts in a row, keep the first game and not the unplayed board between
	// them.
	if len(s.game.log) > 0 || s.previousGame == nil {
		previous := s.openGame
		s.previousGame = &previous
	}
	rules := cmp.Or(s.rulesFlag, s.game.rules)
	s.switchTo(openGame{game: newGame(rules, rand.Uint64())})
}

// canUndoRestart reports whether the U key would bring back the game from before a
// restart. It is always false for piped input, so that bots can rely on U to undo
// only moves. It is also false while C is showing a saved game, where U undoes that
// game's moves.
func (s *session) canUndoRestart() bool {
	return s.interactive && s.previousGame != nil && !s.wasLoaded
}

func (s *session) undoRestart() {
	s.switchTo(*s.previousGame)
	s.previousGame = nil
	s.notices = s.save()
}

// previousSaveErr returns why the game from before a restart is not saved. It returns
// nil if that game is saved, or if there is no such game.
func (s *session) previousSaveErr() error {
	if s.previousGame == nil {
		return nil
	}
	return s.previousGame.saveErr
}

// saveFailed reports whether the last attempt to save failed, for the current game or
// for the game from before a restart.
func (s *session) saveFailed() bool { return s.saveErr != nil || s.previousSaveErr() != nil }

// retryPreviousSave tries once more to save the game from before a restart, if restart
// could not save it. That game's last moves exist only in memory. A move or quitting
// would lose them, so both call this first. The C key calls it too, because C does not
// switch games until that game is saved.
func (s *session) retryPreviousSave() {
	if s.previousSaveErr() != nil {
		// Ignore the notice that archive may return. The player would think that it is
		// about the current game.
		s.previousGame.archive(s.store)
		s.checkOtherGames()
	}
}

// archive moves the game to the "old" subfolder, which holds ended and discarded
// games. It also closes the game's file and writes the best scores.
//
// If the game cannot go to "old", archive saves it in the main save folder instead, and
// returns a notice that says so. If that fails too, it sets g.saveErr and returns no notice.
func (g *openGame) archive(st *store) (notices []phrase) {
	g.saveErr = nil
	if archiveErr := g.file.saveIn(st.oldDir, g.game); archiveErr != nil {
		g.saveErr = g.file.saveIn(st.dir, g.game)
		if g.saveErr == nil {
			notices = []phrase{msgNotMoved.with(oldFolder, causeOf(archiveErr))}
		}
	}
	g.file.close()
	st.best.save(g.game)
	return notices
}

// closeGame closes the current game's file, before the player quits or switches games with
// C. It first saves the game once more if the last save failed, or if the game is
// s.gameToSaveAgain. It returns any notice from saving.
//
// The extra save is skipped only if this process had already saved every move, the game's file
// has since gone or changed, and another file now holds those moves. That happens, for example,
// when another window continues the game.
func (s *session) closeGame() (notices []phrase) {
	defer s.file.close()
	if s.saveErr == nil && s.game != s.gameToSaveAgain {
		return nil
	}
	if s.store.savedInAnotherFile(s.game, &s.file) {
		// Do not save after all. That would leave a duplicate, perhaps with fewer moves, or
		// bring back a game that was discarded in another window.
		s.gameToSaveAgain = nil
		s.saveErr = nil
		return nil
	}
	return s.save()
}

// beforeSuspend writes a new best score, if there is one, before Ctrl-Z stops the
// program. The player may start the program again instead of resuming it, and the best
// score would then look lost.
//
// It does not save the game, because the program already tried to after the last move. If
// that failed, the unsaved moves stay in memory, and the next move tries again.
func (s *session) beforeSuspend() {
	if s.shouldSaveBestScores() {
		s.store.best.save(s.game)
	}
}

// shouldSaveBestScores reports whether Ctrl-Z and quitting must write the best scores. They
// must if saving is on, and either the current game has moves or an earlier attempt to write
// a new best score failed.
func (s *session) shouldSaveBestScores() bool {
	return s.store != nil && (s.shouldSave() || s.store.best.saveError() != nil)
}

// quit closes the current game and returns the view to print on exit. That view warns of a
// failed save. It says "Game saved" only if closeGame has just saved an unfinished game that
// the player moved in. The message recommends -continue, which opens the most recently played
// game. If the player has merely looked at the current game, -continue may open a different one.
func (s *session) quit() view {
	s.retryPreviousSave()
	s.notices = nil
	if s.shouldSave() {
		s.notices = s.closeGame()
		if s.game == s.gameToSaveAgain && s.game.inProgress() && s.saveErr == nil {
			s.notices = []phrase{msgSaved}
		}
	}
	if s.store != nil {
		s.notices = append(s.notices, s.saveBestScoresOnExit()...)
	}
	return s.viewWithoutHelpForC()
}

// saveBestScoresOnExit writes the best scores, if shouldSaveBestScores is true. It returns a
// notice if a new best score is still not saved. That score may come from an earlier game, such
// as the one before a restart.
func (s *session) saveBestScoresOnExit() (notices []phrase) {
	if s.shouldSaveBestScores() {
		s.store.best.save(s.game)
	}
	if err := s.store.best.saveError(); err != nil {
		return []phrase{msgBestNotSaved.with(causeOf(err))}
	}
	return nil
}
