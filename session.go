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
const movesThatEndC = 5

// A sitting is a game, and what this run of the program has done with it.
type sitting struct {
	game      *game
	file      gameFile
	round     *round // that brought the game into view; nil for a new game
	played    bool   // by a move or an undo
	movesMade int    // in this run, with undone ones
	notSaved  error
}

// A session is one run of the program: the game in view, and what becomes of it.
type session struct {
	sitting
	keyboard   bool     // a person plays, not a pipe
	restarted  *sitting // the game that R left, until any game is played on
	rules      *ruleSet // of a new game; a continued one keeps its own
	store      *store   // nil where saving is off
	othersKept bool     // the store had another game, when last seen
	notices    []phrase
}

func newSession(opts options) *session {
	s := &session{keyboard: opts.keyboard, rules: opts.rules}
	if opts.save {
		s.store = openStore(opts.folder)
	}
	s.show(sitting{game: newGame(s.rules, opts.seed)})
	if opts.resume {
		s.resume()
	}
	return s
}

// show brings a game into view by any way but C.
func (s *session) show(next sitting) {
	s.sitting = next
	s.othersKept = s.store != nil && s.store.hasGameBesides(s.file.path)
}

func (s *session) view() view {
	v := view{game: s.game, notSaved: s.notSaved, notices: s.notices, helpForC: s.helpForC(), undoesRestart: s.undoesRestart()}
	if s.store != nil {
		v.saving, v.best = true, s.store.best(s.game)
	}
	return v
}

// question returns the view that asks before a restart.
func (s *session) question() view {
	v := s.view()
	v.asking = true
	return v
}

func (s *session) move(edge direction) {
	counted := s.game.move(edge)
	if counted {
		s.movesMade++
		s.changed()
	}
}

func (s *session) undo() {
	if s.undoesRestart() {
		s.takeRestartBack()
		return
	}
	undone := s.game.undo()
	if undone {
		s.changed()
	}
}

// changed follows each move and undo, before any frame shows it.
func (s *session) changed() {
	s.played, s.restarted, s.notices = true, nil, nil
	s.save()
}

func (s *session) restart() {
	s.notices = nil
	if s.hasGameToStore() {
		s.retire()
	}
	if len(s.game.log) > 0 || s.restarted == nil { // a second R must not bury the game that the first left
		left := s.sitting
		s.restarted = &left
	}
	if s.restarted.notSaved != nil {
		s.notices = []phrase{sayPreviousNotSaved.with(causeOf(s.restarted.notSaved))}
	}
	s.show(sitting{game: newGame(s.rules, rand.Uint64())})
}

// undoesRestart is false in a pipe, where a bot's U on an opening does nothing.
func (s *session) undoesRestart() bool { return s.keyboard && s.restarted != nil && s.round == nil }

func (s *session) takeRestartBack() {
	s.show(*s.restarted)
	s.restarted, s.notices = nil, nil
	s.save()
}

// hasGameToStore is false of an untouched game: nothing is written before the first move.
func (s *session) hasGameToStore() bool { return s.store != nil && len(s.game.log) > 0 }

// save stores the game in view where it belongs.
func (s *session) save() {
	switch {
	case !s.hasGameToStore():
	case s.game.ended():
		s.retire()
	default:
		s.notSaved = s.file.saveIn(s.store.dir, s.game)
	}
}

// retire moves the game in view to the old games, or failing that keeps it
// among the unfinished ones.
func (s *session) retire() {
	moveErr := s.file.saveIn(s.store.oldDir, s.game)
	s.notSaved = nil
	if moveErr != nil {
		s.notSaved = s.file.saveIn(s.store.dir, s.game)
	}
	if moveErr != nil && s.notSaved == nil { // this notice implies that the game is safe where it was
		s.notices = []phrase{sayNotMoved.with(oldFolder, causeOf(moveErr))}
	}
	s.file.close()
	s.store.keepBests(s.game)
}

// leave is the last chance to store the game in view: saving may work again,
// or its file may have gone. But if another copy has taken the game on, saving
// would bring back a stale position.
func (s *session) leave() {
	if s.played && s.store.takenOn(s.game, &s.file) {
		s.played, s.notSaved = false, nil
	}
	if s.played || s.notSaved != nil {
		s.save()
	}
	s.file.close()
}

// quit returns the last view, which says what became of the game.
func (s *session) quit() view {
	s.notices = nil
	if s.hasGameToStore() {
		s.leave()
		s.store.keepBests(s.game)
		if s.played && s.notSaved == nil && s.game.underWay() {
			s.notices = []phrase{saySaved}
		}
	}
	last := s.view()
	last.helpForC = phrase{}
	return last
}

func (s *session) takesC() bool { return s.store != nil && s.movesMade < movesThatEndC }

// helpForC is empty unless C has a game to show.
func (s *session) helpForC() phrase {
	switch {
	case !s.takesC() || s.notSaved != nil:
		return phrase{}
	case s.round != nil:
		return helpNext
	case s.othersKept:
		return helpContinue
	}
	return phrase{}
}

// showNextSaved takes one step in C's round, and says where it has led.
func (s *session) showNextSaved() {
	s.leave()
	if s.notSaved != nil {
		return // its moves are nowhere else
	}
	if s.store.beatenBy(s.game) {
		s.store.keepBests(s.game)
	}
	r, beginning := s.round, s.round == nil
	if beginning {
		r = newRound(s.store, s.sitting)
	}
	next := r.next(len(r.games))
	s.notices = nil
	if beginning && next.round != nil {
		s.setNewGameAside()
		r.began = s.sitting
	}
	s.sitting = next
	s.othersKept = s.round != nil || !beginning
	var arrival phrase
	switch {
	case s.round != nil:
		arrival = r.label(s.file.lastPlayed())
	case !beginning && s.game.moves == 0:
		arrival = sayNewGame
	case !beginning:
		arrival = sayStartingGame
	case len(s.game.log) > 0:
		arrival = sayNoOtherSave
	default:
		arrival = sayNoSave
	}
	s.notices = append(r.report(arrival), s.notices...)
}

// setNewGameAside moves a new game that C is leaving to the old games. People
// press an arrow or two by habit before C, and -continue must not open that board.
func (s *session) setNewGameAside() {
	if s.file.unchanged() { // false if there is no file, or if another process has taken it
		s.retire()
		s.played = false // or leaving the game again would make it unfinished
	}
}

// resume shows the unfinished game that was last played, if there is one.
func (s *session) resume() {
	r := newRound(s.store, s.sitting)
	s.sitting = r.next(r.unfinished)
	for s.round != nil && s.game.ended() { // moved up by hand, or never got to the old games
		s.sitting = r.next(r.unfinished)
	}
	switch {
	case s.round != nil:
		s.notices = r.report(r.label(s.file.lastPlayed()))
	case s.othersKept:
		s.notices = r.report(sayNoUnfinished)
	default:
		s.notices = r.report(sayNoSave)
	}
}

// A round is the games that C goes through: the unfinished ones, the old ones,
// and then the game that it began with.
type round struct {
	began      sitting
	games      []listedGame
	unfinished int      // how many of the games come before the old ones
	place      int      // of the game in view, from 1
	skipped    []phrase // a notice for each file that would not open, since the last report
}

func newRound(from *store, began sitting) *round {
	r := &round{began: began}
	r.add(from.dir)
	r.unfinished = len(r.games)
	r.add(from.oldDir)
	return r
}

func (r *round) add(dir string) {
	games, err := listGames(dir)
	r.skip(dir, err)
	games = slices.DeleteFunc(games, func(g listedGame) bool { return g.path == r.began.file.path })
	r.games = append(r.games, games...)
}

// next opens the next game that it can, up to the last place given, and leaves
// the files as they are. After that comes the game that the round began with.
func (r *round) next(lastPlace int) sitting {
	for r.place < lastPlace {
		path := r.games[r.place].path
		r.place++
		g, file, err := readSave(path)
		if err == nil {
			return sitting{game: g, file: file, round: r}
		}
		r.skip(path, err)
	}
	return r.began
}

// skip has no word for a file that is gone: another copy has taken it on.
func (r *round) skip(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.skipped = append(r.skipped, saySkipped.with(filepath.Base(path), causeOf(err)))
	}
}

// report returns the notices of a step: where it has led, and what it skipped.
func (r *round) report(arrival phrase) []phrase {
	notices := append([]phrase{arrival}, r.skipped...)
	r.skipped = nil
	return notices
}

// label says where in the round the game in view stands, and when it was played.
func (r *round) label(played time.Time) phrase {
	date := played.Format("2006-01-02 15:04")
	if r.place <= r.unfinished {
		return saySavedGame.with(r.place, r.unfinished, date)
	}
	return sayOldGame.with(r.place-r.unfinished, len(r.games)-r.unfinished, date)
}
