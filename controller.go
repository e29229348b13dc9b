package main

import "math/rand/v2"

var keyDirections = map[key]direction{keyUp: up, keyDown: down, keyLeft: left, keyRight: right}

// A controller holds the game in view and applies keys to it.
type controller struct {
	view
	newRules *ruleSet // the rules of a new game; a continued one keeps its own
	store    *store   // nil where saving is off
	played   bool     // a move or an undo has been made on the board in view
}

func newController(rules *ruleSet, seed uint64, store *store) *controller {
	c := &controller{newRules: rules, store: store}
	c.saving = store != nil
	c.begin(seed)
	return c
}

// press acts on a key and reports whether it calls for a frame.
func (c *controller) press(k key) bool {
	edge, isMove := keyDirections[k]
	switch {
	case c.asking:
		c.asking = false
		if k == keyYes {
			c.restart()
		}
	case isMove:
		if c.game.move(edge) {
			c.record()
		}
	case k == keyUndo:
		if c.game.undo() {
			c.record()
		}
	case k == keyRestart && c.game.underWay():
		c.asking = true
	case k == keyRestart:
		c.restart()
	case k == keyContinue && c.saving && !c.played:
		c.showNextSaved()
	default:
		return k == keyRedraw
	}
	return true
}

// begin deals a new game.
func (c *controller) begin(seed uint64) {
	c.game, c.played, c.notices = newGame(c.newRules, seed), false, nil
	if c.saving {
		c.canContinue = c.store.hasGames()
		c.best = c.store.bests[c.game.rules]
	}
}

func (c *controller) restart() {
	if c.saving {
		c.store.discard()
	}
	c.begin(rand.Uint64())
}

func (c *controller) showNextSaved() {
	saved, skipped := c.store.openNext()
	c.notices, c.canContinue = skipped, saved != nil
	if saved == nil {
		c.notices = append(c.notices, sayNoSave)
		return
	}
	c.game, c.best = saved, c.store.bests[saved.rules]
}

// record follows each move and undo, before any frame shows it.
func (c *controller) record() {
	c.played, c.canContinue, c.notices = true, false, nil
	c.save()
}

// save stores the game in view, once it has been played on.
func (c *controller) save() {
	if c.saving && c.played {
		c.notSaved = c.store.save(c.game)
		c.best = c.store.bests[c.game.rules]
	}
}
