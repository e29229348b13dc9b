package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestContinue(t *testing.T) {
	f := newFolder(t)
	first := f.openWith(options{rules: webRules, seed: 5})
	want := first.press("wasdwasduu")
	log, path := f.savedMoves()[0], f.onlyGame()

	f.setTime(path, time.Date(2026, 12, 24, 21, 7, 59, 0, time.Local))

	second := f.open(7)
	checkHas(t, second.press(""), "Moves: 0\n", "C continue a saved game")
	checkEqual(t, second.press("c"), strings.NewReplacer(
		"Arrows", "Saved game 1 of 1, 2026-12-24 21:07\nArrows", "Rules", "C next game\nRules").Replace(want))
	checkHas(t, second.screenIn(style{language: chinese}), "存档 1，共 1 个，2026-12-24 21:07", "C 下一个存档")
	checkEqual(t, f.onlyGame(), path) // only looking at a game does not move its file

	second.press("u")
	f.checkSavedMoves(log + "u")
	checkHas(t, second.press("ry"), "Moves: 0\n", "Rules: web")
	f.checkSavedMoves()
	f.old().checkSavedMoves(log + "u")
}

func TestCCyclesThroughTheGames(t *testing.T) {
	f := newFolder(t)
	f.put("b.game", sevenMoveSave, 3)
	f.put("a.game", saveHeader+"was", 2)
	f.put("notes.txt", saveHeader+"wa", 1)
	f.put("old/z.game", saveHeader+"wasdw", 5)
	f.put("old/y.game", saveHeader+"wasd", 1)
	f.put("old/x.game", endedSave, 4)
	s := f.open(7)
	step := func(keys, moves string, rest ...string) {
		t.Helper()
		checkHas(t, s.press(keys), append(rest, "Moves: "+moves+"\n")...)
	}
	step("c", "3", "\nSaved game 1 of 2, ", "C next game")
	step("c", "7", "\nSaved game 2 of 2, ")
	step("c", "4", "\nOld game 1 of 3, ")
	step("c", "250", "\nOld game 2 of 3, ", "Game over")
	step("c", "5", "\nOld game 3 of 3, ")
	step("c", "0", "\nNew game", "C continue a saved game")
	step("wc", "3", "\nSaved game 1 of 2") // the new game now has a file, but is not counted in the list
	step("dc", "7", "\nSaved game 2 of 2") // browsing continues from the same place after a move
	step("uc", "4", "\nOld game 1 of 3")
	step("u", "3")
	revived := s.file.path
	step("ccc", "1", "\nThe game you started from")
	f.setTime(revived, time.Now().Add(time.Hour)) // make it the newest file, even if the clock is coarse
	step("c", "3", "\nSaved game 1 of 3")         // the undo made that old game unfinished again
	checkHas(t, s.press("ryc"), "\nSaved game 1 of 2")
	f.checkSavedMoves("wa", "wasd", "wasdwwdsuu")
	f.old().checkSavedMoves("w", "wasdu", "wasdw", pinnedGames[0].moves)
}

func TestCMovesABarelyStartedGameToOld(t *testing.T) {
	for keys, want := range map[string]struct{ unfinished, old []string }{
		"wac":      {[]string{"wasdwwdsu"}, []string{"wa"}},
		"wasdc":    {[]string{"wasdwwdsu"}, []string{"wasd"}},
		"wuc":      {[]string{"wasdwwdsu"}, []string{"wu"}},
		"wacc":     {[]string{"wasdwwdsu"}, []string{"wa"}}, // returning to the new game without a move leaves it in "old"
		"waccc":    {[]string{"wasdwwdsu"}, []string{"wa"}},
		"waccsc":   {[]string{"wasdwwdsu"}, []string{"was"}},
		"waccryuc": {[]string{"wasdwwdsu"}, []string{"wa"}},
		"waccs":    {[]string{"was", "wasdwwdsu"}, nil},   // a move makes it unfinished again
		"wasdwc":   {[]string{"wasdw", "wasdwwdsu"}, nil}, // after five moves one press of C does not switch games
		"wasdwcc":  {[]string{"wasdw", "wasdwwdsu"}, nil}, // two presses do, but the game stays among the unfinished ones
		"cuc":      {[]string{"wasdwwdsuu"}, nil},         // only a new game is moved to "old", not one that was loaded
	} {
		t.Run(keys, func(t *testing.T) {
			f := newFolder(t)
			f.put("long.game", sevenMoveSave, 1)
			s := f.open(42)
			s.press(keys)
			s.quit()
			f.checkSavedMoves(want.unfinished...)
			f.old().checkSavedMoves(want.old...)
			if want.old != nil {
				checkHas(t, f.openWith(options{rules: originalRules, continueLatest: true}).press(""), "Moves: 7\n")
			}
		})
	}
}

func TestCSaysIfTheNewGameCannotGoToOld(t *testing.T) {
	f := newFolder(t)
	f.put("long.game", sevenMoveSave, 1)
	f.put("old", "a file in its place", 1)
	checkHas(t, f.open(42).press("wac"), "Moves: 7\n", "Saved game 1 of 1", "Could not move the game to the folder old: not a folder")
	f.checkSavedMoves("wa", "wasdwwdsu")
}

func TestCLeavesANewGameToTheProcessThatContinuedIt(t *testing.T) {
	f := newFolder(t)
	idle := f.open(42)
	idle.press("wa")
	f.open(1).press("cs")
	checkHas(t, idle.press("c"), "Moves: 3\n")
	f.checkSavedMoves("was")
	f.old().checkSavedMoves()
}

func TestOnlyABoardWithNoMovesIsCalledNew(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	s := f.open(42)
	checkHas(t, s.press("cc"), "Moves: 0\n", "\nNew game\n")
	screen := s.press("wascc")
	checkHas(t, screen, "Moves: 3\n", "\nThe game you started from\n")
	checkLacks(t, screen, "New game")
}

func TestLabelOfAGameThatWasUndoneToItsFirstBoard(t *testing.T) {
	const fiveMoves, sixUndos = "asdww", "uuuuuu" // each game has one more move before those five
	// The last keys of each case leave the game, and then press C until it is back.
	for name, c := range map[string]struct{ keys, want string }{
		"a new game, left with one press":   {"wu" + "ccc", "New game"},
		"a new game, left with two presses": {"w" + fiveMoves + sixUndos + "cc" + "cc", "New game"},
		"a loaded game":                     {"c" + fiveMoves + sixUndos + "cc" + "c", "The game you started from"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", saveHeader+"w", 1)
			f.put("b.game", sevenMoveSave, 2)
			checkHas(t, f.open(42).press(c.keys), "Moves: 0\n", "\n"+c.want+"\n")
		})
	}
}

func TestOnlyPlayingChangesAGamesDate(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 0)
	f.put("old/b.game", endedSave, 0)
	f.setTime(f.onlyGame(), time.Date(2020, 1, 2, 3, 4, 0, 0, time.Local))
	f.setTime(f.old().onlyGame(), time.Date(2019, 11, 12, 13, 14, 0, 0, time.Local))
	s := f.open(1)
	checkHas(t, s.press("cryc"), "Moves: 7\n", "Old game 1 of 2, 2020-01-02 03:04")
	checkHas(t, s.press("crcc"), "Game over", "Old game 2 of 2, 2019-11-12 13:14")
	s.press("u")
	screen := f.open(1).press("c")
	checkHas(t, screen, "Moves: 249\n", "Saved game 1 of 1, ")
	checkLacks(t, screen, "2019")
}

func TestEachLaterCOpensOneGame(t *testing.T) {
	f := newFolder(t)
	for n := range 3 {
		f.put(fmt.Sprint(n, ".game"), saveHeader+"was", 1)
		f.old().put(fmt.Sprint(n, ".game"), saveHeader+"was", 1)
	}
	f.put("best", "original 5120", 1)
	spawns := countSpawns(t)
	s := f.open(1)
	checkEqual(t, *spawns, 2)
	// None of these games beats the best score, so browsing must not write the best
	// scores. If it did, it would create this file again.
	f.must(os.Remove(filepath.Join(f.path, "best")))
	for n := 1; n <= 6; n++ {
		s.press("c")
		checkEqual(t, *spawns, 2+n*(2+3))
	}
	checkMissing(t, filepath.Join(f.path, "best"))
	s.quit()
	checkEqual(t, readText(t, f.path, "best"), "\noriginal 5120\n")
}

func TestContinueFlag(t *testing.T) {
	for name, c := range map[string]struct {
		files []string // pairs of file name and text, most recently played first
		want  []string
	}{
		"no game":            {nil, []string{"Moves: 0\n", "No saved game"}},
		"only an old one":    {[]string{"old/a.game", sevenMoveSave}, []string{"Moves: 0\n", "No unfinished game", "C show old games"}},
		"only an ended one":  {[]string{"a.game", endedSave}, []string{"Moves: 0\n", "No unfinished game", "C continue"}},
		"only a won combo":   {[]string{"a.game", readText(t, "testdata", "combo-2048.game")}, []string{"Moves: 0\n", "No unfinished game"}},
		"behind ended ones":  {[]string{"a.game", endedSave, "b.game", endedSave, "c.game", sevenMoveSave}, []string{"Moves: 7\n", "Saved game 3 of 3"}},
		"only a damaged one": {[]string{"a.game", "list", "old/b.game", sevenMoveSave}, []string{"Moves: 0\n", "Skipped a.game: not a", "No unfinished game"}},
		"behind a damaged":   {[]string{"a.game", "list", "b.game", sevenMoveSave}, []string{"Moves: 7\n", "Skipped a.game: not a", "C next game"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			for i := 0; i < len(c.files); i += 2 {
				f.put(c.files[i], c.files[i+1], i+1)
			}
			s := f.openWith(options{rules: originalRules, seed: 9, continueLatest: true})
			checkHas(t, s.press(""), c.want...)
			if (s.game.seed == 9) != (s.game.moves == 0) {
				t.Errorf("the game has seed %d and %d moves, but -seed 9 must apply to a new game only", s.game.seed, s.game.moves)
			}
		})
	}
}

func TestCStaysOnAGameThatIsNotSaved(t *testing.T) {
	for name, c := range map[string]struct {
		firstKey, unsavedKeys string
		unfinished, old       []string // the saved games, once saving works again and C has been pressed
	}{
		"a new game":    {"w", "a", []string{"was", "wasdwwdsu"}, []string{"wa"}},
		"a loaded game": {"c", "uuuuuu", []string{"was", "wasdwwdsuuuuuuu"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", sevenMoveSave, 1)
			f.put("b.game", saveHeader+"was", 2)
			s := f.open(42)
			s.press(c.firstKey)
			repair := f.block()
			unsaved := s.press(c.unsavedKeys)
			checkHas(t, unsaved, "Not saved: ")
			checkLacks(t, unsaved, "\nC ")
			checkEqual(t, s.press("cc"), unsaved)

			repair()
			log := string(s.game.log)
			checkLacks(t, s.press("c"), "Not saved")
			f.checkSavedMoves(c.unfinished...)
			f.old().checkSavedMoves(c.old...)
			if string(s.game.log) == log {
				t.Errorf("C stayed on the game %q after it was saved", log)
			}
		})
	}
}

func TestCSkipsAGameContinuedElsewhere(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", saveHeader+"was", 1)
	f.put("b.game", sevenMoveSave, 2)
	s := f.open(7)
	s.press("c")
	f.open(7).press("ccu")
	screen := s.press("c")
	checkHas(t, screen, "New game")
	checkLacks(t, screen, "Skipped")
	checkHas(t, s.press("c"), "Moves: 6\n")
}

func TestCWithNothingElseToShow(t *testing.T) {
	f := newFolder(t)
	screen := f.open(42).press("wc")
	checkHas(t, screen, "Moves: 1\n", "No other saved game")
	checkLacks(t, screen, "\nC ")
	f.checkSavedMoves("w")
	f.old().checkSavedMoves()
}

func TestEachCReplacesTheNoticesAndNamesSkippedFiles(t *testing.T) {
	f := newFolder(t)
	for hoursAgo, text := range []string{"damaged", sevenMoveSave, "damaged", sevenMoveSave, "damaged"} {
		f.put(fmt.Sprint(hoursAgo+1, ".game"), text, hoursAgo)
	}
	s := f.open(42)
	for _, step := range []struct{ keys, label, skipped string }{
		{"c", "Saved game 2 of 5", "Skipped 1.game"},
		{"c", "Saved game 4 of 5", "Skipped 3.game"},
		{"c", "New game", "Skipped 5.game"},
		{"c", "Saved game 2 of 5", "Skipped 1.game"},
		{"ccwccc", "The game you started from", "Skipped 5.game"},
	} {
		screen := s.press(step.keys)
		checkHas(t, screen, step.label, step.skipped)
		checkEqual(t, strings.Count(screen, "Skipped"), 1)
		checkHasIf(t, step.label == "New game", screen, "New game")
	}
}

// checkNoticeOrder checks that the player sees exactly the notices in want, in that order, in a tall
// window and in plain mode. It also checks that a window of 14 rows, which has room for one notice,
// shows the first.
func checkNoticeOrder(t *testing.T, s *player, want []string) {
	t.Helper()
	lines := strings.Join(want, "\n") + "\n"
	checkHas(t, shown(t, style{}, s.screen, windowSize{80, 60}), ")\n"+lines+"Arrows move") // ")" ends the row of merge points

	plain := string(new(renderer).plainNotices(s.screen))
	withoutHelpForC, _, _ := strings.Cut(plain, "C ") // any help for C is the last line
	checkEqual(t, withoutHelpForC, lines)

	short := shown(t, style{}, s.screen, windowSize{60, 14})
	checkHas(t, short, "\n"+want[0]+"\n")
	checkLacks(t, short, want[1:]...)
}

func TestSkippedNoticesComeFirstIfNoGameIsFound(t *testing.T) {
	unplugDisk := func(f folder) {
		f.put("a.game", sevenMoveSave, 1)
		unmount, _ := f.moveToOtherDisk(f.path)
		unmount()
	}
	damagedGame := func(f folder) { f.put("a.game", "damaged", 1) }
	const skippedGame = "Skipped a.game: not a go2048 save in UTF-8"
	for name, c := range map[string]struct {
		setUp          func(f folder)
		continueLatest bool
		keys           string
		want           []string
	}{
		"C, with an unplugged disk": { // C removes "Skipped best", which was shown at the start
			setUp: unplugDisk, keys: "c",
			want: []string{"Skipped go2048: broken link", "Skipped old: broken link", "No saved game"},
		},
		"-continue, with an unplugged disk": {
			setUp: unplugDisk, continueLatest: true,
			want: []string{"Skipped go2048: broken link", "Skipped old: broken link", "No saved game", "Skipped best: broken link"},
		},
		"-continue, with a bad best score": { // "Skipped best" comes last, because it does not explain why no game was found
			setUp: func(f folder) { f.put("best", "original 5,120", 1) }, continueLatest: true,
			want: []string{"No saved game", `Skipped best: bad score "5,120"`},
		},
		"-continue, with a damaged game": {
			setUp: damagedGame, continueLatest: true,
			want: []string{skippedGame, "No unfinished game"},
		},
		"C after one move": {
			setUp: damagedGame, keys: "w" + "c",
			want: []string{skippedGame, "No other saved game"},
		},
		"two presses of C after five moves": {
			setUp: damagedGame, keys: "wasdw" + "cc",
			want: []string{skippedGame, "No other saved game"},
		},
		"one press of C after five moves": { // the first press reads folders but no games
			setUp: func(f folder) { f.link(f.old().path, "nowhere") }, keys: "wasdw" + "c",
			want: []string{"Skipped old: broken link", "No other saved game"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			c.setUp(f)
			s := f.openWith(options{seed: 42, continueLatest: c.continueLatest})
			s.press(c.keys)
			checkNoticeOrder(t, s, c.want)
		})
	}
}

// The test has 30 damaged files, so that their notices could fill a window and hide the label.
func TestLabelOfAGameComesBeforeSkippedNotices(t *testing.T) {
	played := time.Date(2020, 1, 2, 3, 4, 0, 0, time.Local)
	older, newer := played.Add(-time.Hour), played.Add(time.Hour)
	for name, c := range map[string]struct {
		damagedFilesTime time.Time // C reaches newer files before the good game, and older files after it
		continueLatest   bool
		keys, label      string
	}{
		"-continue":                      {newer, true, "", "Saved game 31 of 31, 2020-01-02 03:04"},
		"C":                              {newer, false, "c", "Saved game 31 of 31, 2020-01-02 03:04"},
		"C returns to a new board":       {older, false, "cc", "New game"},
		"C returns to a game with moves": {older, false, "wasdw" + "ccc", "The game you started from"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("good.game", sevenMoveSave, 0)
			f.setTime(f.onlyGame(), played)
			want := []string{c.label}
			for n := 30; n >= 1; n-- { // files with equal times are listed by name, from last to first
				file := fmt.Sprintf("%02d.game", n)
				f.put(file, "damaged", 0)
				f.setTime(filepath.Join(f.path, file), c.damagedFilesTime)
				want = append(want, "Skipped "+file+": not a go2048 save in UTF-8")
			}
			s := f.openWith(options{seed: 42, continueLatest: c.continueLatest})
			s.press(c.keys)
			checkNoticeOrder(t, s, want)
		})
	}
}

func TestHelpForCSaysWhereTheOtherGamesAre(t *testing.T) {
	offerContinue := phrase{"C continue a saved game", "C 继续已保存的游戏"}
	offerOld := phrase{"C show old games", "C 查看旧存档"}
	unfinished := map[string]string{"a.game": sevenMoveSave}
	ended := map[string]string{"old/a.game": endedSave}
	both := map[string]string{"a.game": sevenMoveSave, "old/a.game": endedSave}
	two := map[string]string{"a.game": sevenMoveSave, "b.game": sevenMoveSave}
	twoEnded := map[string]string{"old/a.game": endedSave, "old/b.game": endedSave}
	offerNext := phrase{"C next game", "C 下一个存档"}
	fourMoves, fiveMoves := strings.Repeat("su", 4), strings.Repeat("su", 5) // each move is undone, so that the next is sure to work
	moves := pinnedGames[0].moves
	almostEnded := map[string]string{"a.game": endedSave[:len(endedSave)-1]}
	for name, c := range map[string]struct {
		files map[string]string
		keys  string
		want  phrase
	}{
		"an unfinished game":                       {unfinished, "", offerContinue},
		"an ended game":                            {ended, "", offerOld},
		"both":                                     {both, "", offerContinue},
		"moves in the new game":                    {ended, "wa", offerOld},
		"restart after losing":                     {nil, moves + "r", offerOld},
		"restart discards the new game":            {nil, "wary", offerOld},
		"restart discards the saved game":          {unfinished, "cry", offerOld},
		"restart while another game is unfinished": {unfinished, "wary", offerContinue},
		"undoing a restart":                        {ended, "waryu", offerOld},
		"a round of C, with an ended game":         {ended, "cc", offerOld},
		"a round of C, then a move":                {ended, "wcca", offerOld},
		"a round of C, with both":                  {both, "ccc", offerContinue},
		"undo makes the ended game unfinished":     {ended, "cuc", offerContinue},
		"a move ends the only unfinished game":     {almostEnded, "c" + moves[len(moves)-1:] + "c", offerOld},

		"five moves":                             {unfinished, "wasdw", offerContinue},
		"five moves, with an ended game":         {ended, "wasdw", offerOld},
		"game over":                              {unfinished, moves, offerContinue},
		"game over, with an ended game":          {ended, moves, offerOld},
		"four moves in a loaded game":            {two, "c" + fourMoves, offerNext},
		"five moves in a loaded game":            {two, "c" + fiveMoves, offerContinue},
		"five moves in the only unfinished game": {both, "c" + fiveMoves, offerOld},
		"five moves in a game loaded from old":   {twoEnded, "cu" + strings.Repeat(moves[len(moves)-1:]+"u", 5), offerOld},
		"five moves after C archived a game":     {unfinished, "wac" + fiveMoves, offerOld},
		"five moves after two presses":           {unfinished, "wasdw" + "cc" + fiveMoves, offerContinue},
		"back in a loaded game with five moves":  {two, "c" + fiveMoves + "cc" + "c", offerContinue},
		"an undo in an old game, then C returns": {both, "c" + fiveMoves + "cc" + "u" + "c", offerContinue},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			for name, text := range c.files {
				f.put(name, text, 1)
			}
			s := f.open(7)
			s.press(c.keys)
			for lang, want := range c.want {
				screen := shown(t, style{language: language(lang)}, s.screen, windowSize{33, 24})
				checkHas(t, screen+"\n", "\n"+want+"\n")
				checkEqual(t, strings.Count(screen, "\nC "), 1)
			}
		})
	}
}

func TestHelpForCChangesWhenThePreviousGameReachesOld(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	repair := failNewFiles(t)
	s := f.open(7)
	// Open the saved game, undo a move, and restart. The undo cannot be saved, so the game's
	// file stays outside "old" until the first move of the new game retries the save.
	checkHas(t, s.press("c"+"u"+"ry"), "The previous game was not saved")

	repair()
	checkHas(t, s.press("wasd"), "C show old games")
	f.old().checkSavedMoves("wasdwwdsuu")
}

func TestHelpForCDoesNotCountTheGameOnScreen(t *testing.T) {
	// After the undo, the only file is that of the game on the screen.
	checkLacks(t, newFolder(t).open(7).press("wa"+"ry"+"u"), "\nC ")
	checkLacks(t, newFolder(t).open(7).press(pinnedGames[0].moves), "\nC ")

	f := newFolder(t)
	f.put("a.game", saveHeader+"w", 1)
	checkLacks(t, f.openWith(options{continueLatest: true}).press("asdww"), "\nC ")
}

// The test adds a game after the program has started. The help would change if a move or an
// undo looked in the save folder, which would make those keys slower.
func TestMovesDoNotLookForOtherGames(t *testing.T) {
	f := newFolder(t)
	f.put("old/a.game", endedSave, 1)
	s := f.open(7)
	f.put("b.game", sevenMoveSave, 1)
	for _, letter := range "wau" + pinnedGames[0].moves[1:] {
		checkHas(t, s.press(string(letter)), "C show old games")
	}
}

func TestCIsNotOfferedAfterItFoundNothing(t *testing.T) {
	for keys, notice := range map[string]string{"c": "No saved game", "wc": "No other saved game"} {
		t.Run(keys, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", "damaged", 1)
			s := f.open(42)
			checkHas(t, s.press(""), "C continue")
			screen := s.press(keys)
			checkHas(t, screen, notice, "Skipped a.game")
			checkLacks(t, screen, "\nC ")
		})
	}
}

func TestCIsOfferedOnReturningToTheNewGame(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	// R, Y and U discard the only saved game and bring it back. At that moment no other
	// game is saved, but there is one again when C returns to the new game.
	checkHas(t, f.open(42).press("cryuc"), "New game", "C continue a saved game")
}

func TestCStaysWhileThePreviousGameIsNotSaved(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	// Make only writing fail, so that the C key could still read the saved game.
	repair := failNewFiles(t)
	s := f.open(7)
	screen := s.press(pinnedGames[0].moves[:16] + "ry" + "cc")
	checkHas(t, screen, "Moves: 0\n", "The previous game was not saved: disk full", "U undo restart")
	checkLacks(t, screen, "\nC ", "Saved game")

	repair()
	checkHas(t, s.press("c"), "Moves: 7\n", "Saved game 1 of 1")
	checkHas(t, s.press("c"), "Moves: 16\n", "Old game 1 of 1")
	checkHas(t, s.press("cu"), "Moves: 16\n") // C returns to the new board, where U still undoes the restart
	f.checkSavedMoves(pinnedGames[0].moves[:16], "wasdwwdsu")
	f.old().checkSavedMoves()
}

func TestOnePressOfCWorksUntilTheFifthMove(t *testing.T) {
	for keys, switches := range map[string]bool{
		"wasd":          true,
		"ssssss" + "wa": true, // Down moves no tile on this starting board
		"wuwuwuwu":      true, // four moves: pressing U is not a move
		"wasdw":         false,
		"wasdw" + "uu":  false, // five moves: undoing them does not lower the count
		"wasdw" + "ry":  true,
		"wasdw" + "ryu": false,
	} {
		t.Run(keys, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", sevenMoveSave, 1)
			s := f.open(7)
			checkHas(t, s.press(keys), "C continue")
			// Plain mode prints the help only while one press switches games.
			checkHasIf(t, switches, string(new(renderer).plainNotices(s.screen)), "C continue")
			screen := s.press("c")
			checkHasIf(t, switches, screen, "Saved game 1 of 1")
			checkHasIf(t, !switches, screen, pressCAgain[english])
		})
	}
}

var pressCAgain = phrase{"Press C again to switch games", "再按一次C键即可切换游戏"}

func TestCAfterFiveMovesShowsANotice(t *testing.T) {
	noOtherGame := phrase{"No other saved game", "没有其他存档"}
	// notes.txt does not count as a game, because its name does not end in ".game".
	for otherFile, c := range map[string]struct {
		notice phrase
		help   string
	}{
		"a.game":     {pressCAgain, "\nC continue a saved game"},
		"old/a.game": {pressCAgain, "\nC show old games"},
		"notes.txt":  {noOtherGame, ""},
	} {
		t.Run(otherFile, func(t *testing.T) {
			f := newFolder(t)
			s := f.open(42)
			before := s.press("wasdw")
			f.put(otherFile, sevenMoveSave, 1) // as if another window saved it during play
			checkEqual(t, s.press("c"), strings.Replace(before, "Arrows", c.notice[english]+"\nArrows", 1)+c.help)
			for lang, notice := range c.notice {
				for _, size := range []windowSize{{80, 24}, {60, 14}, {33, 14}, {73, 9}} {
					checkHas(t, shown(t, style{language: language(lang)}, s.screen, size), notice+"\n")
				}
			}
			checkHasIf(t, c.notice == pressCAgain, s.press("c"), "Moves: 7\n")
		})
	}
}

func TestCAfterFiveMovesNamesTheFoldersThatItCannotRead(t *testing.T) {
	for name, c := range map[string]struct {
		damage  func(f folder)
		skipped string
	}{
		"old is a file": {
			func(f folder) { f.put("old", "a file in its place", 1) },
			"Skipped old: not a folder\n",
		},
		"old is a broken link": {
			func(f folder) { f.link(f.old().path, "nowhere") },
			"Skipped old: broken link\n",
		},
		"the save folder is a broken link": {
			func(f folder) {
				unmount, _ := f.moveToOtherDisk(f.path)
				unmount()
			},
			"Skipped go2048: broken link\nSkipped old: broken link\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			s := f.open(42)
			s.press("wasdw")
			c.damage(f)
			for range 2 { // a second press must not repeat the notices or remove them
				checkHas(t, s.press("c"), "Moves: 5\n", "\n"+c.skipped+"No other saved game\nArrows move")
			}
			checkLacks(t, s.press("u"), "Skipped")
		})
	}
}

func TestKeysBetweenTwoPressesOfC(t *testing.T) {
	for name, c := range map[string]struct {
		keys, moveCount string
		noticeStays     bool
	}{
		"a move":                  {"a", "6", false},
		"an undo":                 {"u", "4", false},
		"an undone restart":       {"ryu", "5", false},
		"a cancelled restart":     {"rn", "5", true},
		"C at the restart prompt": {"rc", "5", true},
		"a redraw":                {"\x0c", "5", true},
		"an unused key":           {"\r", "5", true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", sevenMoveSave, 1)
			s := f.open(7)
			screen := s.press("wasdw" + "c" + c.keys)
			checkHas(t, screen, "Moves: "+c.moveCount+"\n")
			checkHasIf(t, c.noticeStays, screen, pressCAgain[english])
			screen = s.press("c")
			checkHasIf(t, c.noticeStays, screen, "Saved game 1 of 1")
			checkHasIf(t, !c.noticeStays, screen, pressCAgain[english])
		})
	}
}

func TestNoticeForCIsHiddenAtTheRestartPromptAndOnExit(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	s := f.open(42)
	screen := s.press("wasdw" + "cr")
	checkHas(t, screen, "Discard this game?")
	checkLacks(t, screen, pressCAgain[english], "\nC ")
	last := s.quit()
	checkEqual(t, fmt.Sprint(last.notices), fmt.Sprint([]phrase{msgSaved}))
	checkEqual(t, last.browseHelp, phrase{})
}

func TestOtherNoticesStayAtTheRestartPrompt(t *testing.T) {
	f := newFolder(t)
	checkHas(t, f.open(42).press("wasdw"+"cr"), "Discard this game?", "No other saved game")
	f.put("bad.game", "damaged", -1)
	checkHas(t, f.open(42).press("cr"), "Discard this game?", "Saved game 2 of 2", "Skipped bad.game")
}

func TestFirstPressOfCRemovesEarlierNotices(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	checkHas(t, s.press("wasdw"+"c"), "No other saved game")
	f.put("a.game", sevenMoveSave, 1)
	checkLacks(t, s.press("c")+s.press("r"), "No other saved game")
}

func TestHelpForCAfterFiveMovesDisplacesNoOtherText(t *testing.T) {
	for name, keys := range map[string]string{"in play": "wasdw", "game over": pinnedGames[0].moves} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			alone := f.open(7)
			alone.press(keys)
			withOtherGame := f.open(7) // this session finds the game that the first one saved
			withOtherGame.press(keys)
			for _, s := range []style{{language: english}, {language: chinese}} {
				for _, size := range []windowSize{{33, 16}, {73, 9}, {80, 24}} {
					checkHas(t, shown(t, s, withOtherGame.screen, size), "C ")
				}
				for height := 12; height <= 24; height++ {
					size := windowSize{33, height}
					screen := shown(t, s, withOtherGame.screen, size)
					checkHas(t, screen, strings.Split(shown(t, s, alone.screen, size), "\n")...)
				}
			}
		})
	}
}

func TestTwoPressesSwitchBackAndForthBetweenLongGames(t *testing.T) {
	f, moves := newFolder(t), pinnedGames[0].moves
	const header = "go2048 save 1 rules original seed 7 moves "
	f.put("a.game", header+moves[:100], 1)
	f.put("b.game", header+moves[:200], 2)
	f.put("old/c.game", sevenMoveSave, 3)
	s := f.openWith(options{continueLatest: true})
	checkHas(t, s.press(moves[100:105]+"cc"), "Moves: 200\n", "Saved game 1 of 1, ", "C next game")
	checkHas(t, s.press(moves[200:205]+"cc"), "Moves: 105\n", "Saved game 1 of 1, ")
	checkHas(t, s.press("c"), "Moves: 7\n", "Old game 1 of 1, ")
	checkHas(t, s.press("c"), "Moves: 205\n", "\nThe game you started from\n")
	checkHas(t, s.press("c"), "Moves: 205\n", pressCAgain[english]) // the five moves made in this game still count
	checkHas(t, s.press("c"), "Moves: 105\n")
	s.quit()
	f.checkSavedMoves(moves[:105], moves[:205])
	f.old().checkSavedMoves("wasdwwdsu")
}

// The test counts the loaded games that the garbage collector has not freed. The session
// needs at most three: the one on the screen, the one that browsing started from, and the one
// that U brings back after a restart.
func TestSwitchingGamesKeepsNoEarlierGameInMemory(t *testing.T) {
	fiveMovesUndone := strings.Repeat("du", 5)
	for name, keys := range map[string]string{
		"two presses":             fiveMovesUndone + "cc",
		"two presses, and back":   fiveMovesUndone + "cc" + "c" + "cc",
		"one press":               "du" + "ccc",
		"a restart, then a press": "du" + "ry" + "c",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", saveHeader+"was", 1)
			f.put("b.game", saveHeader+"was", 2)
			s := f.openWith(options{continueLatest: true})
			var inMemory atomic.Int32
			for range 20 {
				checkHas(t, s.press(keys), "Moves: 3\n", "C next game")
				inMemory.Add(1)
				runtime.SetFinalizer(s.game, func(*game) { inMemory.Add(-1) }) // each round loads a game again, so no game gets two finalizers
			}
			waitFor(t, "the earlier games to be freed", func() bool {
				runtime.GC()
				return inMemory.Load() <= 3
			})
			runtime.KeepAlive(s)
		})
	}
}

func TestCFindsADiscardedGameAfterFiveMoves(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	s.press("wasdwwdsu" + "ry")
	waitFor(t, "five moves", func() bool { // the new board is random, so some keys may move nothing
		s.press("wasd")
		return s.game.moves >= 5
	})
	log := string(s.game.log)
	checkHas(t, s.press("cc"), "Moves: 7\n", "Old game 1 of 1, ")
	f.checkSavedMoves(log)
}

func TestEndedGameStaysInOldAfterTwoPresses(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	s := f.open(7)
	checkHas(t, s.press(pinnedGames[0].moves+"c"), "Game over", pressCAgain[english])
	checkHas(t, s.press("c"), "Moves: 7\n")
	checkHas(t, s.press("c"), "Game over", "The game you started from")
	s.quit()
	f.checkSavedMoves("wasdwwdsu")
	f.old().checkSavedMoves(pinnedGames[0].moves)
}

func TestSecondPressReportsADamagedFile(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", saveHeader+"w", 1)
	f.put("b.game", "damaged", 2)
	s := f.openWith(options{continueLatest: true})
	checkHas(t, s.press("asdww"+"cc"), "Moves: 6\n", "\nSkipped b.game: not a go2048 save in UTF-8\nNo other saved game\n")
	f.checkSavedMoves("", "wasdww")
}

func TestTwoPressesOfCStayOnAGameThatIsNotSaved(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	repair := failNewFiles(t)
	s := f.open(42)
	unsaved := s.press("wasdw")
	checkHas(t, unsaved, "Not saved: disk full")
	checkLacks(t, unsaved, "\nC ")
	checkEqual(t, s.press("cc"), unsaved)

	checkHas(t, s.press("c"), "Not saved: disk full", pressCAgain[english])
	repair()
	checkHas(t, s.press("c"), "Moves: 7\n")
	f.checkSavedMoves("wasdw", "wasdwwdsu")
}
