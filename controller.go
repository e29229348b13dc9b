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
	if store != nil {
		c.bests = store.bests // the store's own map, so it is never out of date
	}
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
	case k == keyContinue && c.store != nil && !c.played:
		c.showNextSaved()
	default:
		return k == keyRedraw
	}
	return true
}

// begin deals a new game.
func (c *controller) begin(seed uint64) {
	c.game, c.played, c.notices = newGame(c.newRules, seed), false, nil
	c.canContinue = c.store != nil && c.store.hasGames()
}

func (c *controller) restart() {
	if c.store != nil {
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
	c.game = saved
}

// record follows each move and undo, before any frame shows it.
func (c *controller) record() {
	c.played, c.canContinue, c.notices = true, false, nil
	c.save()
}

// save stores the game in view, once it has been played on.
func (c *controller) save() {
	if c.store != nil && c.played {
		c.notSaved = c.store.save(c.game)
	}
}
