package main

import (
	"strings"
	"testing"
)

// typeKeys presses keys in s and returns the screen that results.
func typeKeys(s *controller, keys string) string {
	for _, k := range decode(&decoder{}, keys) {
		s.press(k)
	}
	var e emulator
	e.write(style{}.screenFrame(s.view, windowSize{}))
	return e.text()
}

// belowFigures returns the rows from the thirteenth on.
func belowFigures(screen string) string { return strings.SplitN(screen, "\n", 13)[12] }

func TestHelpNamesOnlyKeysThatAct(t *testing.T) {
	s := newController(originalRules, 7, nil)
	for _, step := range []struct{ keys, want string }{
		{"", "\nMerge points: 0\nArrows move\nR restart     Esc quit"},
		{"w", "\nMerge points: 0\nArrows move   U undo\nR restart     Esc quit"},
		{"r", "Discard this game? (Y/N)\nMerge points: 0\nY new game    Other keys cancel"},
		{"nu", "\nMerge points: 0\nArrows move\nR restart     Esc quit"},
		{pinnedGames[0].moves, "Game over, press Q to quit\nMerge points: 2880\nU undo\nR restart     Esc quit"},
	} {
		checkEqual(t, belowFigures(typeKeys(s, step.keys)), step.want)
	}
}

func TestUndoShowsEveryEarlierScreen(t *testing.T) {
	for _, pinned := range pinnedGames {
		s := newController(pinned.rules, pinned.seed, nil)
		screens := []string{typeKeys(s, "")}
		for _, letter := range pinned.moves {
			screens = append(screens, typeKeys(s, string(letter)))
		}
		for i := len(screens) - 2; i >= 0; i-- {
			checkEqual(t, typeKeys(s, "u"), screens[i])
		}
		checkEqual(t, typeKeys(s, "u"), screens[0])
	}
}

func TestRestart(t *testing.T) {
	s := newController(comboRules, 0, nil)
	underWay := typeKeys(s, "wasd")
	for _, cancel := range []string{"n", "w", "u", "r", "q", "\r", "\x1b", "\x1bOQ"} {
		checkEqual(t, typeKeys(s, "r"+cancel), underWay)
	}
	checkEqual(t, typeKeys(s, "y"), underWay)
	checkHas(t, typeKeys(s, "r\x1b[I"), "Discard this game?") // a focus report is no answer
	checkHas(t, typeKeys(s, "Y"), "Moves: 0\nEmpty cells: 15\n", "Rules: combo")

	for _, keys := range []string{"", pinnedGames[1].moves} { // nothing to lose, so no question
		s := newController(comboRules, 0, nil)
		checkHas(t, typeKeys(s, keys+"r"), "Moves: 0\nEmpty cells: 15\n\n")
		if s.game.seed == 0 {
			t.Error("the new game has the first game's seed")
		}
	}
}

func TestWinAndBlockInOneMove(t *testing.T) {
	for _, rules := range ruleSets {
		s := newController(rules, 1, nil)
		s.game.board = board{{1024, 1024, 8, 16}, {8, 16, 32, 64}, {16, 32, 64, 128}, {32, 64, 128, 256}}
		checkHas(t, typeKeys(s, "a"), "Score: 2048\n", "You win. Game over, press Q to quit\n")
		checkLacks(t, typeKeys(s, "u"), "You win", "Game over")
	}
}
