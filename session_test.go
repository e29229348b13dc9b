package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestHelpNamesOnlyKeysThatAct(t *testing.T) {
	s := newPlayer(options{rules: originalRules, seed: 7})
	for _, step := range []struct{ keys, want string }{
		{"", "\nMerge points: 0\nArrows move\nR restart   Esc quit\nMerge equal tiles to make 2048\nScore is the largest tile"},
		{"w", "\nMerge points: 0\nArrows move\nU undo   R restart   Esc quit"},
		{"r", "Discard this game? (Y/N)\nMerge points: 0\nY new game    Other keys cancel"},
		{"rnu", "\nMerge points: 0\nArrows move\nR restart   Esc quit\nMerge equal tiles to make 2048\nScore is the largest tile"},
		{pinnedGames[0].moves, "Game over, press Q to quit\nMerge points: 2880\nU undo   R restart   Esc quit"},
		{"r", "\nMerge points: 0\nArrows move\nU undo restart   Esc quit\nMerge equal tiles to make 2048\nScore is the largest tile"},
	} {
		if got := belowStatistics(s.press(step.keys)); got != step.want {
			t.Errorf("after the keys %.8q the text is:\n%s\nwant:\n%s", step.keys, got, step.want)
		}
	}
}

func TestShortWindowKeepsTheRowForUndoAndQuit(t *testing.T) {
	nothingToUndo := phrase{"R restart   Esc quit", "R 重新开始   Esc 退出"}
	undoMove := phrase{"U undo   R restart   Esc quit", "U 撤销   R 重新开始   Esc 退出"}
	undoRestart := phrase{"U undo restart   Esc quit", "U 撤销重新开始   Esc 退出"}
	for name, c := range map[string]struct {
		keys     string
		shortest int // the height of the shortest window that has room for help
		want     phrase
	}{
		"no move yet":      {"", 13, nothingToUndo},
		"in play":          {"wasd", 13, undoMove},
		"all moves undone": {"wauu", 13, nothingToUndo},
		"after a restart":  {"wasdry", 13, undoRestart},
		"game over":        {pinnedGames[0].moves, 14, undoMove},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFolder(t).open(7)
			s.press(c.keys)
			for lang, want := range c.want {
				for height := c.shortest; height <= 24; height++ {
					for _, width := range []int{33, 60} {
						screen := shown(t, style{language: language(lang)}, s.screen, windowSize{width, height})
						checkHas(t, screen+"\n", "\n"+want+"\n")
					}
				}
			}
		})
	}
}

// A window of 14 rows has room for the statistics, the way to quit, and one more row.
func TestFourteenRowsSayHowToGetAGameBack(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	f.put("b.game", saveHeader+"was", 2)
	s := f.open(7)
	for _, step := range []struct {
		keys string
		want phrase
	}{
		{"", phrase{"C continue a saved game", "C 继续已保存的游戏"}},
		{"c", phrase{"Saved game 1 of 2, ", "存档 1，共 2 个，"}},
		{"ry", phrase{"U undo restart", "U 撤销重新开始"}},
	} {
		s.press(step.keys)
		for lang, want := range step.want {
			for _, width := range []int{33, 60, 72} {
				checkHas(t, shown(t, style{language: language(lang)}, s.screen, windowSize{width, 14}), want, "Esc ")
			}
		}
	}
}

func TestUndoShowsEveryEarlierScreen(t *testing.T) {
	for _, pinned := range pinnedGames {
		t.Run(pinned.rules.name, func(t *testing.T) {
			s := newPlayer(options{rules: pinned.rules, seed: pinned.seed})
			screens := []string{s.press("")}
			for _, letter := range pinned.moves {
				screens = append(screens, s.press(string(letter)))
			}
			for i := len(screens) - 2; i >= 0; i-- {
				checkEqual(t, s.press("u"), screens[i])
			}
			checkEqual(t, s.press("u"), screens[0])
		})
	}
}

func TestRestart(t *testing.T) {
	s := newPlayer(options{rules: comboRules, seed: 0})
	inProgress := s.press("wasd")
	for _, cancel := range []string{"n", "w", "u", "r", "q", "\r", "\x1b", "\x1bOQ"} {
		t.Run(fmt.Sprintf("cancel with %q", cancel), func(t *testing.T) {
			checkEqual(t, s.press("r"+cancel), inProgress)
		})
	}
	checkEqual(t, s.press("y"), inProgress)
	checkHas(t, s.press("r\x1b[I"), "Discard this game?") // a focus report does not answer the prompt
	checkHas(t, s.press("r\x1b[IY"), "Moves: 0\nEmpty cells: 15\n", "Rules: combo")

	checkHas(t, s.press("wasd"+"uuuu"+"r"), "Moves: 0\n", "Discard this game?") // R still asks when every move has been undone

	for _, keys := range []string{"", pinnedGames[1].moves} { // R does not ask before the first move, or after the end
		t.Run(fmt.Sprintf("after %d moves", len(keys)), func(t *testing.T) {
			s := newPlayer(options{rules: comboRules, seed: 0})
			checkHas(t, s.press(keys+"r"), "Moves: 0\nEmpty cells: 15\n\n")
			if s.game.seed == 0 {
				t.Error("the new game has the first game's seed")
			}
		})
	}
}

func TestLockKeysDoNotAnswerTheRestartPrompt(t *testing.T) {
	for name, kittyCode := range map[string]int{"Caps Lock": 57358, "Scroll Lock": 57359, "Num Lock": 57360} {
		t.Run(name, func(t *testing.T) {
			s := newPlayer(options{seed: 7})
			checkHas(t, s.press(fmt.Sprintf("wr\x1b[%duY", kittyCode)), "Moves: 0\n", "U undo restart")
		})
	}
}

func TestSequenceAfterEscAtTheRestartPrompt(t *testing.T) {
	for input, want := range map[string]string{
		"\x1b\x1b]11;rgb:1a1a/1d1d/2121\x1b\\" + "a": "wa",
		"\x1b\x1b" + "\x1b[B":                        "ws",
	} {
		t.Run(fmt.Sprintf("%q", input), func(t *testing.T) {
			f := newFolder(t)
			f.open(7).press("wr" + input)
			f.checkSavedMoves(want)
		})
	}
}

func TestRestartKeepsTheRulesUnlessTheFlagChoseOthers(t *testing.T) {
	for _, c := range []struct{ flags, keys, want string }{
		{"", "r", "original"},
		{"-continue", "ry", "web"},
		{"-continue", "ryrr", "web"},
		{"", "cry", "web"},
		{"", "ccr", "original"}, // the second C returns to the new game
		{"-continue -rules original", "ry", "original"},
		{"-rules combo", "cry", "combo"},
	} {
		t.Run(c.flags+" "+c.keys, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", readText(t, "testdata", "web-8192.game"), 1)
			opts, err := parseFlags(strings.Fields(c.flags), true)
			f.must(err)
			s := f.openWith(opts)
			screen := s.press(c.keys)
			checkHas(t, screen, "Moves: 0\n", "U undo restart")
			checkEqual(t, s.game.rules.name, c.want)
			checkHasIf(t, c.want == "web", screen, "(best 96948)")
		})
	}
}

func TestUndoRestart(t *testing.T) {
	for _, c := range []struct{ before, restart string }{
		{"", "r"}, {"wasd", "ry"}, {"wasd", "ryrr"}, {"wasd", "ry\x0c"}, {pinnedGames[0].moves, "r"},
	} {
		t.Run(fmt.Sprintf("%.8q then %q", c.before, c.restart), func(t *testing.T) {
			for _, s := range []*player{newPlayer(options{rules: originalRules, seed: 7}), newFolder(t).open(7)} {
				before := s.press(c.before)
				checkHas(t, s.press(c.restart), "Moves: 0\n", "U undo restart")
				checkEqual(t, s.press("u"), before)
			}
		})
	}
}

func TestUndoRestartMovesTheGameOutOfOld(t *testing.T) {
	f := newFolder(t)
	s := f.open(7)
	checkHas(t, s.press("wasdry"+"c"), "Moves: 4\n", "Old game 1 of 1")
	checkLacks(t, s.screenIn(style{}), "undo restart")
	checkHas(t, s.press("c"), "New game", "U undo restart")
	checkHas(t, s.press("u"), "Moves: 4\n")
	f.checkSavedMoves("wasd")
	f.old().checkSavedMoves()

	checkHas(t, s.press(pinnedGames[0].moves[4:]+"ru"), "Game over")
	f.checkSavedMoves()
	f.old().checkSavedMoves(pinnedGames[0].moves)

	// A restart keeps the previous game in memory, so that U can bring it back.
	// Here the player instead opens that game with the C key and changes it. The
	// copy in memory is then outdated, so U must not bring it back.
	checkLacks(t, s.press("r"+"cuc"), "undo restart")
	checkHas(t, s.press("u"), "Moves: 0\n")
	f.checkSavedMoves(pinnedGames[0].moves + "u")
}

func TestUndoRestartWhileSavingFails(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	f.put("b.game", saveHeader+"was", 2)
	s := f.open(7)
	s.press("cry")
	repair := f.block()
	checkHas(t, s.press("uc"), "Moves: 7\n", "Not saved: ")
	repair()
	checkHas(t, s.press("c"), "Saved game 2 of 2") // browsing continues from where it was
	f.checkSavedMoves("was", "wasdwwdsu")
	f.old().checkSavedMoves()
}

func TestGameContinuedElsewhereNeedsNoSaving(t *testing.T) {
	for name, c := range map[string]struct{ savedGame, keys string }{
		"a game that was played":         {"", "was" + "ry"},
		"a loaded game with no new move": {saveHeader + "was", "c" + "ry"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			if c.savedGame != "" {
				f.put("a.game", c.savedGame, 1)
			}
			s := f.open(42)
			s.press(c.keys)
			repair := f.block()
			checkHas(t, s.press("u"), "Not saved: ")
			repair()
			f.open(1).press("cd")
			checkEqual(t, s.quit().saveErr, nil)
			f.checkSavedMoves("wasd")
		})
	}
}

func TestHeldUndoStopsAtTheNewStartingBoard(t *testing.T) {
	s := newPlayer(options{rules: originalRules, seed: 7})
	start := s.press("wasdry")
	screen := s.press("wasd" + strings.Repeat("u", 10))
	checkEqual(t, screen, strings.Replace(start, "U undo restart", "R restart", 1))
}

func TestWinAndGameOverInOneMove(t *testing.T) {
	for _, rules := range ruleSets {
		t.Run(rules.name, func(t *testing.T) {
			s := newPlayer(options{rules: rules, seed: 1})
			s.game.board = board{{1024, 1024, 8, 16}, {8, 16, 32, 64}, {16, 32, 64, 128}, {32, 64, 128, 256}}
			checkHas(t, s.press("a"), "Score: 2048\n", "You win. Game over, press Q to quit\n")
			checkLacks(t, s.press("u"), "You win", "Game over")
		})
	}
}

func TestSavesFromTheFirstMove(t *testing.T) {
	f := newFolder(t)
	s := f.open(7)
	checkLacks(t, s.press("su"), "\nC ") // neither key changes the starting board
	checkHas(t, s.press("c"), "No saved game")
	s.quit()
	checkMissing(t, f.path)

	s = f.open(42)
	s.press("wasdwwdsu")
	checkEqual(t, readText(t, f.onlyGame()), readText(t, "testdata", "format1.game"))
	s.press("rywasd")
	for _, path := range []string{f.path, f.onlyGame(), f.old().path, f.old().onlyGame(), filepath.Join(f.path, "best")} {
		info, err := os.Stat(path)
		f.must(err)
		if info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s is not private: %v", path, info.Mode())
		}
	}
}

func TestUntouchedGameIsNeverStored(t *testing.T) {
	f := newFolder(t)
	s := f.open(7)
	s.press("rrucr")
	s.quit()
	checkMissing(t, f.path)
}

func TestEndedGameMovesToOldAndBack(t *testing.T) {
	for _, g := range []*game{
		play(t, newGame(originalRules, 7), pinnedGames[0].moves),
		mustParse(t, readText(t, "testdata", "combo-2048.game")),
	} {
		t.Run(g.rules.name, func(t *testing.T) {
			f, log := newFolder(t), string(g.log)
			s := f.openWith(options{rules: g.rules, seed: g.seed})
			s.press(log)
			f.checkSavedMoves()
			f.old().checkSavedMoves(log)
			checkEqual(t, readText(t, f.path, "best"), fmt.Sprintf("\n%s %d\n", g.rules.name, g.points))
			s.press("u")
			f.checkSavedMoves(log + "u")
			f.old().checkSavedMoves()

			s.press("ry")
			f.must(os.Rename(f.old().onlyGame(), filepath.Join(f.path, "back.game")))
			checkHas(t, f.openWith(options{rules: webRules, continueLatest: true}).press(""), fmt.Sprintf("Moves: %d\n", g.moves-1))
		})
	}
}

func TestGameStaysIfOldCannotBeMade(t *testing.T) {
	for keys, log := range map[string]string{pinnedGames[0].moves: pinnedGames[0].moves, "wasry": "was"} {
		t.Run(fmt.Sprintf("%.8s", keys), func(t *testing.T) {
			f := newFolder(t)
			f.put("old", "a file in its place", 1)
			s := f.open(7)
			screen := s.press(keys)
			checkHas(t, screen, "Could not move the game to the folder old: not a folder")
			checkLacks(t, screen, "Not saved")
			checkEqual(t, s.file.handle, nil) // the file is not left open
			checkHas(t, s.screenIn(style{language: chinese}), "无法将该局移入 old 文件夹：不是文件夹")
			checkHas(t, s.press("rc"), fmt.Sprintf("Moves: %d\n", len(log)), "Skipped old: not a folder")
			f.checkSavedMoves(log)
		})
	}
}

func TestQuittingSaysThatAnEndedGameCouldNotBeMoved(t *testing.T) {
	f := newFolder(t)
	f.put("old", "a file in its place", 1)
	s := f.open(7)
	checkHas(t, s.press(pinnedGames[0].moves), "Game over")
	onExit := s.noticesOnExit()
	checkEqual(t, onExit, "Could not move the game to the folder old: not a folder\n")
	f.checkSavedMoves(pinnedGames[0].moves)
}

func TestRestartSaysThatTheGameWasNotSaved(t *testing.T) {
	for _, c := range []struct{ moves, restart string }{
		{"was", "ry"}, {"was", "ryr"}, {pinnedGames[0].moves, "r"}, {pinnedGames[0].moves, "rr"},
	} {
		t.Run(fmt.Sprintf("%.8s then %s", c.moves, c.restart), func(t *testing.T) {
			f := newFolder(t)
			f.must(os.WriteFile(f.path, nil, 0o600))
			s := f.open(7)
			unsaved := s.press(c.moves)
			checkHas(t, unsaved, "Not saved: not a folder")
			restarted := s.press(c.restart)
			checkHas(t, restarted, "Moves: 0\n", "The previous game was not saved: not a folder", "U undo restart")
			checkHas(t, s.screenIn(style{language: chinese}), "上一局未保存：不是文件夹")
			checkLacks(t, unsaved+restarted, "Could not move")
			checkEqual(t, s.press("u"), unsaved)
		})
	}
}

func TestWarningAboutThePreviousGameShowsInEveryWindow(t *testing.T) {
	f := newFolder(t)
	f.must(os.WriteFile(f.path, nil, 0o600))
	s := f.open(7)
	s.press("wasdry")
	for _, width := range []int{33, 40, 60, 72, 73, 100} {
		for height := 9; height <= 20; height++ {
			if height >= 12 || width >= 73 {
				size := windowSize{width, height}
				checkHas(t, shown(t, style{}, s.screen, size), "The previous game was not saved:")
				checkHas(t, shown(t, style{language: chinese}, s.screen, size), "上一局未保存：")
			}
		}
	}
}

func TestWarningAboutThePreviousGameLastsWhileUCanBringItBack(t *testing.T) {
	for keys, warned := range map[string]bool{"": true, "c": true, "r": true, "wasd": false, "u": false} {
		t.Run(keys, func(t *testing.T) {
			f := newFolder(t)
			f.must(os.WriteFile(f.path, nil, 0o600))
			s := f.open(7)
			checkHasIf(t, warned, s.press("wasdry"+keys), "The previous game was not saved")
			onExit := s.noticesOnExit()
			checkHasIf(t, warned, onExit, "The previous game was not saved: not a folder")
		})
	}
}

func TestPreviousGameIsSavedBeforeItIsGivenUp(t *testing.T) {
	// The new board is random, so it takes several keys to be sure of a move.
	for name, keys := range map[string]string{
		"quit": "", "move": "wasd", "C": "c", "C and move": "cwasd", "C and undo": "cu", "C and restart": "cry", "restart and move": "rwasd",
	} {
		t.Run(name, func(t *testing.T) {
			f, moves := newFolder(t), pinnedGames[0].moves
			f.put("a.game", sevenMoveSave, 1)
			s := f.open(7)
			s.press(moves[:6])
			repair := f.block()
			checkHas(t, s.press(moves[6:16]+"ry"), "The previous game was not saved")
			repair()
			if keys == "" {
				checkEqual(t, s.quit().previousSaveErr, nil)
			} else {
				checkLacks(t, s.press(keys), "not saved")
			}
			if old := f.old().savedMoves(); !slices.Contains(old, moves[:16]) {
				t.Errorf("the old games are %q, want %q among them", old, moves[:16])
			}
			if unfinished := f.savedMoves(); slices.Contains(unfinished, moves[:6]) {
				t.Errorf("the outdated file is still among the unfinished games: %q", unfinished)
			}
			s.quit()
		})
	}
}

func TestRestartTriesOnceMoreToSave(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	s.press("wa")
	repair := f.block()
	checkHas(t, s.press("s"), "Not saved: ")
	repair()
	checkLacks(t, s.press("ry"), "not saved")
	f.old().checkSavedMoves("was")
}

// If a game's file has gone when the player quits, the program checks whether
// another process has played that game further. The check must not load unrelated
// games, because that would be slow.
func TestQuittingReplaysNoOtherGame(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	s.press("was")
	f.must(os.Remove(f.onlyGame()))
	f.put("earlier.game", sevenMoveSave, 2) // starts with "was" too, but was last played before this game
	f.put("later.game", saveHeader+"waw", -2)
	f.put("old/later.game", endedSave, -2)
	spawns := countSpawns(t)
	checkEqual(t, fmt.Sprint(s.quit().notices), fmt.Sprint([]phrase{msgSaved}))
	checkEqual(t, *spawns, 0)
	f.checkSavedMoves("was", "wasdwwdsu", "waw")
}

func TestQuittingSavesAGameWhoseFileWasRemoved(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	s.press("was")
	f.must(os.RemoveAll(f.path))
	f.put("a.game", saveHeader+"wa", -1)
	f.put("damaged.game", saveHeader+"wasx", -1)
	s.quit()
	f.checkSavedMoves("wa", "was", "wasx")
}

func TestSavingFailsAndRecovers(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	s.press("wa")

	repair := f.block()
	checkHas(t, s.press("s"), "Moves: 3\n", "Not saved: ")
	checkHas(t, s.press("dwwd"), "Moves: 7\n", "Not saved: ")

	repair()
	f.checkSavedMoves("wa")
	checkLacks(t, s.press("u"), "Not saved")
	f.checkSavedMoves("wasdwwdu")

	f.must(os.RemoveAll(f.path))
	checkLacks(t, s.press("d"), "Not saved")
	f.checkSavedMoves("wasdwwdud")
	s.quit()
	checkHas(t, f.open(1).press(""), "(best 20)")
}

func TestNoHomeFolder(t *testing.T) {
	s := newPlayer(options{rules: originalRules, seed: 42, save: true, saveDir: ""})
	checkLacks(t, s.press(""), "Skipped")
	checkHas(t, s.press("c"), "No saved game")
	checkHas(t, s.press("was"), "Moves: 3\n", "Not saved: no home folder")
	checkHas(t, s.press("ry"), "Moves: 0\n", "The previous game was not saved: no home folder")
	checkHas(t, s.press("u"), "Moves: 3\n", "Not saved: no home folder")
}

func TestLastViewSaysOnlyWhetherTheGameWasSaved(t *testing.T) {
	for keys, want := range map[string][]phrase{
		"":    nil, // the help line for the C key must not be printed on exit
		"c":   nil, // the notice "Saved game 1 of 1" must not be printed on exit
		"cc":  nil,
		"cry": nil,
		"cu":  {msgSaved},
		"w":   {msgSaved},
		"wcc": nil, // this game stays in "old", so the "Game saved" advice to use -continue would be wrong
	} {
		t.Run(fmt.Sprintf("%q", keys), func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", sevenMoveSave, 1)
			s := f.open(42)
			checkHas(t, s.press(keys), "\nC ")
			last := s.quit()
			checkEqual(t, fmt.Sprint(last.notices), fmt.Sprint(want))
			checkEqual(t, last.browseHelp, phrase{})
		})
	}
}

// "Game saved" recommends -continue, so the test also checks which game that flag opens.
func TestGameSavedIsPrintedOnlyForTheGamePlayedLast(t *testing.T) {
	const switchToB = "wasdwwds" + "cc" // eight moves in the new game A, then two presses of C
	for name, c := range map[string]struct {
		keys                 string
		movesOnScreen        string
		printed              bool
		movesInContinuedGame string
	}{
		"back in A, with no move in B":            {switchToB + "c", "8", true, "8"},
		"back in A, after moves in B":             {switchToB + "dw" + "c", "8", false, "5"},
		"back in A, after an undo in B":           {switchToB + "u" + "c", "8", false, "2"},
		"back in A, and an undo there":            {switchToB + "dw" + "c" + "u", "7", true, "7"},
		"back in A, and an undone restart":        {switchToB + "dw" + "c" + "ryu", "8", false, "5"},
		"back in A, after an undone restart of B": {switchToB + "ryu" + "c", "8", true, "8"},
		"in B, with no move there":                {switchToB, "3", false, "8"},
		"in B, after moves there":                 {switchToB + "dw", "5", true, "5"},
		"in A, after a restart, C, C, C, U":       {"wasdwwds" + "ry" + "ccc" + "u", "8", true, "8"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("b.game", saveHeader+"was", 1)
			s := f.open(42)
			for _, keys := range strings.SplitAfter(c.keys, "c") {
				time.Sleep(20 * time.Millisecond) // file times are coarse, and the two games must get different ones
				s.press(keys)
			}
			checkHas(t, s.press(""), "Moves: "+c.movesOnScreen+"\n")
			checkHasIf(t, c.printed, s.noticesOnExit(), "Game saved")
			checkHas(t, f.openWith(options{continueLatest: true}).press(""), "Moves: "+c.movesInContinuedGame+"\n")
		})
	}
}

func TestQuittingDoesNotClaimASaveThatFailed(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	s.press("wa")
	f.block()
	checkEqual(t, s.noticesOnExit(), "Not saved: not a folder\nBest score not saved: not a folder\n")
}

func TestNoticesDisappearWhenTheGameChanges(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	s := f.open(42)
	checkHas(t, s.press("c"), "Saved game 1 of 1")
	checkLacks(t, s.press("ry"), "Saved game")
	checkHas(t, s.press("cc"), "New game")
	screen := s.press("u")
	checkHas(t, screen, "Moves: 7\n")
	checkLacks(t, screen, "New game")

	checkHas(t, s.press("cc"), "Saved game 1 of 1")
	checkLacks(t, s.press("u"), "Saved game")
}

func TestLeavingAGameClosesItsFile(t *testing.T) {
	for _, keys := range []string{"c", "ry", ""} {
		t.Run(fmt.Sprintf("%q", keys), func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", sevenMoveSave, 1)
			f.put("old", "a file in its place, so that R leaves the game's file where it is", 1)
			s := f.open(42)
			s.press("cuu")
			file := s.file.handle
			if open := file != nil; open != (runtime.GOOS != "windows") { // Windows closes it after each move
				t.Errorf("on %s, the file is open during play: %v", runtime.GOOS, open)
			}
			if keys == "" {
				s.quit()
			} else {
				s.press(keys)
			}
			if file != nil && file.Close() == nil {
				t.Error("the file was still open after leaving the game")
			}
		})
	}
}
