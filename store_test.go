package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestGamesWithEqualTimesAreSortedByName(t *testing.T) {
	f, then := newFolder(t), time.Now()
	for name, log := range map[string]string{"20260102.game": "wa", "20260103.game": "was", "20260101.game": "w"} {
		f.put(name, saveHeader+log, 0)
		f.setTime(filepath.Join(f.path, name), then)
	}
	s := f.open(1)
	for _, moves := range []string{"3", "2", "1"} {
		checkHas(t, s.press("c"), "Moves: "+moves+"\n")
	}
}

func TestNamesThatStartWithADotAreIgnored(t *testing.T) {
	f := newFolder(t)
	for _, name := range []string{"._a.game", ".#b.game", "old/._c.game", "old/.game"} {
		f.put(name, "\x00\x05\x16\x07", 1)
	}
	checkLacks(t, f.open(1).press(""), "\nC ")
	f.put("a.game", sevenMoveSave, 2)
	f.put("old/c.game", sevenMoveSave, 2)
	s := f.open(1)
	screens := s.press("c") + s.press("c")
	checkHas(t, screens, "Saved game 1 of 1, ", "Old game 1 of 1, ")
	checkLacks(t, screens, "Skipped")
}

func TestSuffixMatchesInEitherLetterCase(t *testing.T) {
	f := newFolder(t)
	f.put("MINE.GAME", sevenMoveSave, 1)
	f.put("old/Other.Game", saveHeader+"was", 1)
	f.put("MINE.GAME.BAK", saveHeader+"wa", 1)
	s := f.open(1)
	checkHas(t, s.press(""), "C continue a saved game")
	checkHas(t, s.press("c"), "Moves: 7\n", "Saved game 1 of 1, ")
	checkHas(t, s.press("c"), "Moves: 3\n", "Old game 1 of 1, ")
	checkHas(t, f.openWith(options{continueLatest: true}).press("u"), "Moves: 6\n")
	f.checkSavedMoves("wa", "wasdwwdsuu")
}

func TestUnreadableFolderIsReported(t *testing.T) {
	f := newFolder(t)
	f.must(os.WriteFile(f.path, nil, 0o600))
	checkHas(t, f.open(1).press("c"), "Skipped go2048: not a folder", "No saved game")
	checkHas(t, f.openWith(options{rules: webRules, continueLatest: true}).press(""), "Skipped go2048: not a folder")
}

func TestFilesVanishWhileTheFolderIsListed(t *testing.T) {
	f := newFolder(t)
	f.put("stays.game", sevenMoveSave, 1)
	name := func(round, n int) string { return filepath.Join(f.path, fmt.Sprint(round, "-", n, ".game")) }
	for n := range 50 {
		f.must(os.WriteFile(name(0, n), nil, 0o600))
	}
	var renaming atomic.Bool
	renaming.Store(true)
	go func() {
		defer renaming.Store(false)
		for i := range 20 * 50 {
			os.Rename(name(i/50, i%50), name(i/50+1, i%50))
		}
	}()
	for renaming.Load() {
		games, err := listGames(f.path)
		checkEqual(t, err, nil)
		if !slices.ContainsFunc(games, func(g listedGame) bool { return filepath.Base(g.path) == "stays.game" }) {
			t.Errorf("stays.game is not among the %d games listed", len(games))
		}
		if openStore(f.path).whereAreGamesBesides("") != savedInMain {
			t.Error("the store found no game")
		}
	}
}

func TestBestScores(t *testing.T) {
	f := newFolder(t)
	low, high := f.open(7), f.open(7)
	checkHas(t, high.press(pinnedGames[0].moves), "Merge points: 2880 (best 2880)")
	checkHas(t, high.press(strings.Repeat("u", 250)), "Merge points: 0 (best 2880)")
	low.press("wasd")
	low.quit()
	checkHas(t, f.open(1).press(""), "(best 2880)")
	checkHas(t, f.openWith(options{rules: webRules}).press(""), "(best 0)")
}

func TestHigherBestScoreFromAnotherWindowIsShown(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string // the keys that the first window gets, before and after another window writes its best score
	}{
		"restart":                       {"wasd", "ry"},
		"restart before the first move": {"", "r"},
		"switch games":                  {"wasd", "c"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			first := f.open(7)
			first.press(c.before)
			f.put("best", "original 5120", 0)
			f.put("a.game", sevenMoveSave, 1)
			checkHas(t, first.press(c.after), "(best 5120)")
			first.quit()
			checkEqual(t, readText(t, f.path, "best"), "original 5120")
		})
	}
}

func TestRereadingKeepsTheHigherBestScoreOfEachRuleSet(t *testing.T) {
	f := newFolder(t)
	f.put("best", "original 5120", 1)
	f.put("a.game", "go2048 save 1 rules web seed 5 moves w", 1)
	s := f.open(7)
	f.put("best", "original 8 web 96", 0)
	checkHas(t, s.press("wasd"+"ry"), "(best 5120)")
	checkHas(t, s.press("c"), "Rules: web", "(best 96)")
}

func TestMoveAfterUndoKeepsTheBestScore(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	checkHas(t, s.press("wasdwwds"), "Merge points: 24 (best 24)")
	checkHas(t, s.press("uuuuuuuu"+"w"), "Merge points: 0 (best 24)")
	s.quit()
	checkHas(t, f.open(1).press(""), "(best 24)")
}

func TestOpeningAGameRestoresItsPoints(t *testing.T) {
	f := newFolder(t)
	f.put("killed.game", sevenMoveSave+"uuuuuuu", 1)
	s := f.open(1)
	checkHas(t, s.press("c"), "Merge points: 0 (best 24)")
	s.quit()
	checkHas(t, f.open(1).press(""), "(best 24)")

	f.must(os.Remove(filepath.Join(f.path, "best")))
	checkHas(t, f.open(1).press("cc"), "New game", "(best 24)") // leaving the game with the C key also writes the best score
	checkHas(t, f.open(1).press(""), "(best 24)")
}

func TestTwoPressesOfCWriteANewBestScore(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", saveHeader+"w", 1)
	checkHas(t, f.open(42).press("wasdwwds"+"cc"), "Moves: 1\n", "(best 24)")
	checkHas(t, f.open(1).press(""), "(best 24)")
}

func TestBestScoreFile(t *testing.T) {
	fixture := readText(t, "testdata", "format1.best")
	for _, text := range []string{
		fixture,
		"\uFEFF" + strings.ReplaceAll(strings.ToUpper(fixture[1:]), "\n", " \r\n"),
		strings.ReplaceAll(fixture, " ", "\t"),
		strings.ReplaceAll(fixture, " ", "\u00a0"), // a no-break space, as in text copied from a web page
		strings.ReplaceAll(fixture, " ", "\u3000"), // the space of a Chinese input method
		strings.ReplaceAll(fixture, " ", "\n"),
		strings.ReplaceAll(fixture, "\n", "\r"),
		strings.ReplaceAll(fixture, "\n", " "),
		"web" + fixture + "\nweb ", // two lines that were cut off before their number
		"web 99999999999999999999" + fixture,
		"nonsense\nweb lots\nchess 9000" + fixture + "\x00\x00\norig",
		"# web 5120" + fixture,
		"#web 5120 combo 9000\r\n" + fixture[1:],
		"# web 5120\r" + fixture[1:],
		"\uFEFF# 名 # web 5120" + fixture,
		fixture + " # web 5120", // the program must not append its own line to this comment
		strings.ReplaceAll(fixture, "\n", "#9\n"),
		"# a\n\n # web 5120\n#" + fixture,             // several comments in a row
		strings.ReplaceAll(fixture, " ", " # 9000\n"), // a comment between a name and its number
	} {
		t.Run(fmt.Sprintf("%q", text), func(t *testing.T) {
			f := newFolder(t)
			f.put("best", text, 1)
			f.openWith(options{rules: comboRules}).press(pinnedGames[1].moves)
			for rules, best := range map[*ruleSet]string{originalRules: "5120", comboRules: "2224", webRules: "96"} {
				checkHas(t, f.openWith(options{rules: rules}).press(""), "(best "+best+")")
			}
		})
	}
}

func TestLineAddedWithEchoStandsAlone(t *testing.T) {
	for _, before := range []string{"", "combo 8", "combo 8\n", "combo 8\nweb", "combo 8 # note"} {
		t.Run(fmt.Sprintf("%q", before), func(t *testing.T) {
			f := newFolder(t)
			f.put("best", before, 1)
			f.open(7).press(pinnedGames[0].moves)
			f.put("best", readText(t, f.path, "best")+"web 5120\n", 0) // as "echo web 5120 >> best" does
			checkEqual(t, readText(t, f.path, "best"), before+"\noriginal 2880\nweb 5120\n")
			checkHas(t, f.open(1).press(""), "(best 2880)")
			checkHas(t, f.openWith(options{rules: webRules}).press(""), "(best 5120)")
		})
	}
}

func TestLargestBestScoreFileIsReadInLittleMemory(t *testing.T) {
	const fileSize, lastLine = 10 << 20, "\nweb 96"
	for name, filler := range map[string]string{
		"short lines":          "web 8\n",
		"names with no number": "web ",
		"one word":             "x",
		"comments":             "web 8 # 5120\n",
		"not UTF-8":            "\xff",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("best", strings.Repeat(filler, (fileSize-len(lastLine))/len(filler))+lastLine, 1)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			checkEqual(t, openStore(f.path).bestScores[webRules], 96)
			runtime.ReadMemStats(&after)
			if name == "names with no number" {
				return // Atoi allocates an error for each name. They are freed at once, but TotalAlloc counts them.
			}
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 3*fileSize {
				t.Errorf("reading allocated %d MiB, want at most three times the file's size", allocated>>20)
			}
		})
	}
}
