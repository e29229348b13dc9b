package main

import "math/rand/v2"

var keyDirections = map[key]direction{keyUp: up, keyDown: down, keyLeft: left, keyRight: right}

// A session is one run of the program: the game in view, and what keys do to it.
type session struct {
	view
	newRules *ruleSet // the rules of a new game; a continued one keeps its own
	store    *store   // nil where saving is off
	played   bool     // a move or an undo has been made on the board in view
}

func newSession(rules *ruleSet, seed uint64, store *store) *session {
	s := &session{newRules: rules, store: store}
	s.saving = store != nil
	s.begin(seed)
	return s
}

// press acts on a key and reports whether it calls for a frame.
func (s *session) press(k key) bool {
	edge, isMove := keyDirections[k]
	switch {
	case s.asking:
		s.asking = false
		if k == keyYes {
			s.restart()
		}
	case isMove:
		if s.game.move(edge) {
			s.record()
		}
	case k == keyUndo:
		if s.game.undo() {
			s.record()
		}
	case k == keyRestart && s.game.underWay():
		s.asking = true
	case k == keyRestart:
		s.restart()
	case k == keyContinue && s.saving && !s.played:
		s.showNextSaved()
	default:
		return k == keyRedraw
	}
	return true
}

// begin deals a new game.
func (s *session) begin(seed uint64) {
	s.game, s.played, s.notices = newGame(s.newRules, seed), false, nil
	if s.saving {
		s.canContinue = s.store.hasGames()
		s.best = s.store.bests[s.game.rules]
	}
}

func (s *session) restart() {
	if s.saving {
		s.store.discard()
	}
	s.begin(rand.Uint64())
}

func (s *session) showNextSaved() {
	saved, skipped := s.store.openNext()
	s.notices, s.canContinue = skipped, saved != nil
	if saved == nil {
		s.notices = append(s.notices, sayNoSave)
		return
	}
	s.game, s.best = saved, s.store.bests[saved.rules]
}

// record follows each move and undo, before any frame shows it.
func (s *session) record() {
	s.played, s.canContinue, s.notices = true, false, nil
	s.save()
}

// save stores the game in view, once it has been played on.
func (s *session) save() {
	if s.saving && s.played {
		s.notSaved = s.store.save(s.game)
		s.best = s.store.bests[s.game.rules]
	}
}
