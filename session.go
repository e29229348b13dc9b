package main

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"
)

// One habitual arrow must not shut C off, nor a stray C swap a game in full play.
const browseMoveLimit = 5

// A openGame is a game, and what this run of the program has done with it.
type openGame struct {
	game         *game
	file         gameFile
	browser      *browser // that brought the game into view; nil for a new game
	played       bool     // by a move or an undo
	movesThisRun int      // in this run, with undone ones
	saveErr      error
}

func (g openGame) wasLoaded() bool { return g.browser != nil }

// A session is one run of the program: the game in view, and what becomes of it.
type session struct {
	openGame
	interactive   bool      // a person plays, not a pipe
	beforeRestart *openGame // the game that R left, until any game is played on
	rules         *ruleSet  // of a new game; a continued one keeps its own
	store         *store    // nil where saving is off
	hasOtherSaves bool      // the store had another game, when last seen
	notices       []phrase
}

func newSession(opts options) *session {
	s := &session{interactive: opts.interactive, rules: opts.rules}
	if opts.save {
		s.store = openStore(opts.saveDir)
	}
	s.switchTo(openGame{game: newGame(s.rules, opts.seed)})
	if opts.continueLatest {
		s.continueLatest()
	}
	return s
}

// switchTo brings a game into view by any way but C.
func (s *session) switchTo(next openGame) {
	s.openGame = next
	s.hasOtherSaves = s.store != nil && s.store.hasGameBesides(s.file.path)
}

func (s *session) view() view {
	v := view{game: s.game, saveErr: s.saveErr, notices: s.notices, browseHelp: s.browseHelp(), canUndoRestart: s.canUndoRestart()}
	if s.store != nil {
		v.savingOn, v.bestScore = true, s.store.bestScore(s.game)
	}
	return v
}

// restartPrompt returns the view that asks before a restart.
func (s *session) restartPrompt() view {
	v := s.view()
	v.askingRestart = true
	return v
}

func (s *session) move(edge direction) {
	moved := s.game.move(edge)
	if moved {
		s.movesThisRun++
		s.afterChange()
	}
}

func (s *session) undo() {
	if s.canUndoRestart() {
		s.undoRestart()
		return
	}
	undone := s.game.undo()
	if undone {
		s.afterChange()
	}
}

// afterChange follows each move and undo, before any frame shows it.
func (s *session) afterChange() {
	s.played, s.beforeRestart, s.notices = true, nil, nil
	s.save()
}

func (s *session) restart() {
	s.notices = nil
	if s.shouldSave() {
		s.archive()
	}
	if len(s.game.log) > 0 || s.beforeRestart == nil { // a second R must not bury the game that the first left
		previous := s.openGame
		s.beforeRestart = &previous
	}
	if s.beforeRestart.saveErr != nil {
		s.notices = []phrase{msgPreviousNotSaved.with(causeOf(s.beforeRestart.saveErr))}
	}
	s.switchTo(openGame{game: newGame(s.rules, rand.Uint64())})
}

// canUndoRestart is false in a pipe, where a bot's U on an opening does nothing.
func (s *session) canUndoRestart() bool {
	return s.interactive && s.beforeRestart != nil && !s.wasLoaded()
}

func (s *session) undoRestart() {
	s.switchTo(*s.beforeRestart)
	s.beforeRestart, s.notices = nil, nil
	s.save()
}

// shouldSave is false of an untouched game: nothing is written before the first move.
func (s *session) shouldSave() bool { return s.store != nil && len(s.game.log) > 0 }

// save stores the game in view where it belongs.
func (s *session) save() {
	switch {
	case !s.shouldSave():
	case s.game.ended():
		s.archive()
	default:
		s.saveErr = s.file.saveIn(s.store.dir, s.game)
	}
}

// archive moves the game in view to the old games, or failing that keeps it
// among the unfinished ones.
func (s *session) archive() {
	moveErr := s.file.saveIn(s.store.oldDir, s.game)
	s.saveErr = nil
	if moveErr != nil {
		s.saveErr = s.file.saveIn(s.store.dir, s.game)
	}
	if moveErr != nil && s.saveErr == nil { // this notice implies that the game is safe where it was
		s.notices = []phrase{msgNotMoved.with(oldFolder, causeOf(moveErr))}
	}
	s.file.close()
	s.store.saveBestScores(s.game)
}

// closeGame is the last chance to store the game in view: saving may work again,
// or its file may have gone. But if another copy has taken the game on, saving
// would bring back a stale position.
func (s *session) closeGame() {
	if s.played && s.store.continuedElsewhere(s.game, &s.file) {
		s.played, s.saveErr = false, nil
	}
	if s.played || s.saveErr != nil {
		s.save()
	}
	s.file.close()
}

// quit returns the last view, which says what became of the game.
func (s *session) quit() view {
	s.notices = nil
	if s.shouldSave() {
		s.closeGame()
		s.store.saveBestScores(s.game)
		if s.played && s.saveErr == nil && s.game.inProgress() {
			s.notices = []phrase{msgSaved}
		}
	}
	last := s.view()
	last.browseHelp = phrase{}
	return last
}

func (s *session) canBrowse() bool { return s.store != nil && s.movesThisRun < browseMoveLimit }

// browseHelp is empty unless C has a game to show.
func (s *session) browseHelp() phrase {
	switch {
	case !s.canBrowse() || s.saveErr != nil:
		return phrase{}
	case s.wasLoaded():
		return helpNext
	case s.hasOtherSaves:
		return helpContinue
	}
	return phrase{}
}

// showNextGame takes one step in C's round, and says where it has led.
func (s *session) showNextGame() {
	s.closeGame()
	if s.saveErr != nil {
		return // its moves are nowhere else
	}
	if s.store.isNewBest(s.game) {
		s.store.saveBestScores(s.game)
	}
	b, firstStep := s.browser, !s.wasLoaded()
	if firstStep {
		b = newBrowser(s.store, s.openGame)
	}
	next := b.next(len(b.games))
	s.hasOtherSaves = !firstStep || next.wasLoaded()
	s.notices = nil
	if firstStep && s.hasOtherSaves {
		s.archiveNewGame()
		b.start = s.openGame
	}
	s.openGame = next
	var label phrase
	switch {
	case s.wasLoaded():
		label = b.label(s.file.lastPlayed())
	case !s.hasOtherSaves && s.shouldSave():
		label = msgNoOtherSave
	case !s.hasOtherSaves:
		label = msgNoSave
	case s.game.moves == 0:
		label = msgNewGame
	default:
		label = msgStartingGame
	}
	s.notices = append(b.takeNotices(label), s.notices...)
}

// archiveNewGame moves a new game that C is leaving to the old games. People
// press an arrow or two by habit before C, and -continue must not open that board.
func (s *session) archiveNewGame() {
	if s.file.unchanged() { // false if there is no file, or if another process has taken it
		s.archive()
		s.played = false // or leaving the game again would make it unfinished
	}
}

// continueLatest shows the unfinished game that was last played, if there is one.
func (s *session) continueLatest() {
	b := newBrowser(s.store, s.openGame)
	s.openGame = b.next(b.unfinishedCount)
	for s.wasLoaded() && s.game.ended() { // moved up by hand, or never got to the old games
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

// A browser is the games that C goes through: the unfinished ones, the old ones,
// and then the game that it began with.
type browser struct {
	start           openGame
	games           []listedGame
	unfinishedCount int      // how many of the games come before the old ones
	visited         int      // of the game in view, from 1
	skipped         []phrase // a notice for each file that would not open, since the last report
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

// next opens the next game that it can, up to the last place given, and leaves
// the files as they are. After that comes the game that the round began with.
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

// noteSkipped has no word for a file that is gone: another copy has taken it on.
func (b *browser) noteSkipped(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		b.skipped = append(b.skipped, msgSkipped.with(filepath.Base(path), causeOf(err)))
	}
}

// takeNotices returns the notices of a step: where it has led, and what it skipped.
func (b *browser) takeNotices(label phrase) []phrase {
	notices := append([]phrase{label}, b.skipped...)
	b.skipped = nil
	return notices
}

// label says where in the round the game in view stands, and when it was played.
func (b *browser) label(lastPlayed time.Time) phrase {
	date := lastPlayed.Format("2006-01-02 15:04")
	if b.visited <= b.unfinishedCount {
		return msgSavedGame.with(b.visited, b.unfinishedCount, date)
	}
	return msgOldGame.with(b.visited-b.unfinishedCount, len(b.games)-b.unfinishedCount, date)
}
