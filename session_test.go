package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// belowFigures returns the rows from the thirteenth on.
func belowFigures(screen string) string { return strings.SplitN(screen, "\n", 13)[12] }

func TestHelpNamesOnlyKeysThatAct(t *testing.T) {
	s := newPlayer(options{rules: originalRules, seed: 7})
	for _, step := range []struct{ keys, want string }{
		{"", "\nMerge points: 0\nArrows move\nR restart     Esc quit"},
		{"w", "\nMerge points: 0\nArrows move   U undo\nR restart     Esc quit"},
		{"r", "Discard this game? (Y/N)\nMerge points: 0\nY new game    Other keys cancel"},
		{"rnu", "\nMerge points: 0\nArrows move\nR restart     Esc quit"},
		{pinnedGames[0].moves, "Game over, press Q to quit\nMerge points: 2880\nU undo\nR restart     Esc quit"},
	} {
		checkEqual(t, belowFigures(s.press(step.keys)), step.want)
	}
}

func TestUndoShowsEveryEarlierScreen(t *testing.T) {
	for _, pinned := range pinnedGames {
		s := newPlayer(options{rules: pinned.rules, seed: pinned.seed})
		screens := []string{s.press("")}
		for _, letter := range pinned.moves {
			screens = append(screens, s.press(string(letter)))
		}
		for i := len(screens) - 2; i >= 0; i-- {
			checkEqual(t, s.press("u"), screens[i])
		}
		checkEqual(t, s.press("u"), screens[0])
	}
}

func TestRestart(t *testing.T) {
	s := newPlayer(options{rules: comboRules, seed: 0})
	underWay := s.press("wasd")
	for _, cancel := range []string{"n", "w", "u", "r", "q", "\r", "\x1b", "\x1bOQ"} {
		checkEqual(t, s.press("r"+cancel), underWay)
	}
	checkEqual(t, s.press("y"), underWay)
	checkHas(t, s.press("r\x1b[I"), "Discard this game?") // a focus report is no answer
	checkHas(t, s.press("r\x1b[IY"), "Moves: 0\nEmpty cells: 15\n", "Rules: combo")

	for _, keys := range []string{"", pinnedGames[1].moves} { // nothing to lose, so no question
		s := newPlayer(options{rules: comboRules, seed: 0})
		checkHas(t, s.press(keys+"r"), "Moves: 0\nEmpty cells: 15\n\n")
		if s.game.seed == 0 {
			t.Error("the new game has the first game's seed")
		}
	}
}

func TestWinAndBlockInOneMove(t *testing.T) {
	for _, rules := range ruleSets {
		s := newPlayer(options{rules: rules, seed: 1})
		s.game.board = board{{1024, 1024, 8, 16}, {8, 16, 32, 64}, {16, 32, 64, 128}, {32, 64, 128, 256}}
		checkHas(t, s.press("a"), "Score: 2048\n", "You win. Game over, press Q to quit\n")
		checkLacks(t, s.press("u"), "You win", "Game over")
	}
}

func TestSavesFromTheFirstMove(t *testing.T) {
	f := newFolder(t)
	s := f.open(7)
	checkLacks(t, s.press("su"), "C continue") // both are blocked
	checkHas(t, s.press("c"), "No saved game")
	s.quit()
	if _, err := os.Stat(f.path); err == nil {
		t.Error("the folder was made before the first move")
	}

	s = f.open(42)
	s.press("wasdwwdsu")
	checkEqual(t, readText(t, f.onlyGame()), readText(t, "testdata", "format1.game"))
	s.press("rywasd")
	for _, path := range []string{f.path, f.onlyGame(), f.old().path, f.old().onlyGame(), filepath.Join(f.path, "best")} {
		info, err := os.Stat(path)
		if f.must(err); info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s is not private: %v", path, info.Mode())
		}
	}
}

func TestContinue(t *testing.T) {
	f := newFolder(t)
	first := f.openWith(options{rules: webRules, seed: 5})
	want := first.press("wasdwasduu")
	log, path := f.logs()[0], f.onlyGame()

	second := f.open(7)
	checkHas(t, second.press(""), "Moves: 0\n", "C continue a saved game")
	checkEqual(t, second.press("c"), strings.Replace(want, "Rules: web", "C next game\nRules: web\nSaved game 1 of 1", 1))
	checkEqual(t, f.onlyGame(), path) // looking moves no file

	second.press("u")
	f.checkLogs(log + "u")
	checkLacks(t, second.press("ry"), "Rules: web")
	f.checkLogs()
	f.old().checkLogs(log + "u")
}

func TestCGoesRound(t *testing.T) {
	f := newFolder(t)
	f.put("b.game", cleanSave, 3)
	f.put("a.game", cleanHeader+"was", 2)
	f.put("notes.txt", cleanHeader+"wa", 1)
	f.put("old/z.game", cleanHeader+"wasdw", 5)
	f.put("old/y.game", cleanHeader+"wasd", 0)
	s := f.open(7)
	for _, step := range []struct{ keys, moves, label string }{
		{"c", "3", "Saved game 1 of 2"},
		{"c", "7", "Saved game 2 of 2"},
		{"c", "4", "Last discarded game"},
		{"c", "0", "New game"},
		{"wc", "3", "Saved game 1 of 2"}, // the new game is saved now, and is not shown twice
		{"dc", "7", "Saved game 2 of 2"}, // a move does not lose the place
		{"uc", "4", "Last discarded game"},
		{"uc", "1", "New game"},
		{"c", "3", "Saved game 1 of 3"}, // what was played on is unfinished again
		{"ryc", "6", "Saved game 1 of 3"},
	} {
		checkHas(t, s.press(step.keys), "Moves: "+step.moves+"\n", "\n"+step.label)
	}
	f.checkLogs("w", "wa", "wasd", "wasdwwdsuu")
	f.old().checkLogs("wasdu", "wasdw")
}

func TestCPassesOverAGameThatAnotherCopyTook(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", cleanHeader+"was", 1)
	f.put("b.game", cleanSave, 2)
	s := f.open(7)
	s.press("c")
	f.open(7).press("ccu")
	screen := s.press("c")
	checkHas(t, screen, "New game")
	checkLacks(t, screen, "Skipped")
	checkHas(t, s.press("c"), "Moves: 6\n")
}

func TestCWithNothingElseToShow(t *testing.T) {
	screen := newFolder(t).open(42).press("wc")
	checkHas(t, screen, "Moves: 1\n", "No other saved game")
	checkLacks(t, screen, "C continue")
}

func TestEndedGameMovesToOldAndBack(t *testing.T) {
	for _, g := range []*game{
		play(t, newGame(originalRules, 7), pinnedGames[0].moves),
		mustParse(t, readText(t, "testdata", "combo-2048.game")),
	} {
		f, log := newFolder(t), string(g.log)
		s := f.openWith(options{rules: g.rules, seed: g.seed})
		s.press(log)
		f.checkLogs()
		f.old().checkLogs(log)
		checkEqual(t, readText(t, f.path, "best"), fmt.Sprintf("\n%s %d", g.rules.name, g.points))
		s.press("u")
		f.checkLogs(log + "u")
		f.old().checkLogs()

		s.press("ry")
		f.must(os.Rename(f.old().onlyGame(), filepath.Join(f.path, "back.game")))
		checkHas(t, f.openWith(options{rules: webRules, resume: true}).press(""), fmt.Sprintf("Moves: %d\n", g.moves-1))
	}
}

func TestGameStaysIfOldCannotBeMade(t *testing.T) {
	f := newFolder(t)
	f.put("old", "a file in its place", 1)
	s := f.open(7)
	checkLacks(t, s.press(pinnedGames[0].moves), "Not saved")
	checkHas(t, s.press("rc"), "Moves: 250\n")
	f.checkLogs(pinnedGames[0].moves)
}

func TestQuittingSavesAGameWhoseFileWasRemoved(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	s.press("was")
	f.must(os.RemoveAll(f.path))
	f.put("a.game", cleanHeader+"wa", 1)
	s.quit()
	f.checkLogs("wa", "was")
}

func TestSavingFailsAndRecovers(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	s.press("wa")

	away := folder{t, f.path + ".away"}
	f.must(os.Rename(f.path, away.path))
	f.must(os.WriteFile(f.path, nil, 0o600)) // a file in the folder's place stops even root
	checkHas(t, s.press("s"), "Moves: 3\n", "Not saved: ")
	checkHas(t, s.press("dwwd"), "Moves: 7\n", "Not saved: ")
	away.checkLogs("wa")

	f.must(os.Remove(f.path))
	f.must(os.Rename(away.path, f.path))
	checkLacks(t, s.press("u"), "Not saved")
	f.checkLogs("wasdwwdu")

	f.must(os.RemoveAll(f.path))
	checkLacks(t, s.press("d"), "Not saved")
	f.checkLogs("wasdwwdud")
	s.quit()
	checkHas(t, f.open(1).press(""), "(best 20)")
}

func TestNoHomeFolder(t *testing.T) {
	s := newPlayer(options{rules: originalRules, seed: 42, save: true, folder: ""})
	checkHas(t, s.press("c"), "No saved game")
	checkHas(t, s.press("was"), "Moves: 3\n", "Not saved: no home folder")
}
