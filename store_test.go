package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	checkLacks(t, f.open(1).press(""), "Skipped best") // there is no file named "best"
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
		if s, _ := openStore(f.path); s.whereAreGamesBesides("") != savedInMain {
			t.Error("the store found no game")
		}
	}
}

func TestLinkToTheCurrentGameIsKeptWhenItBreaks(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", saveHeader+"was", 1)
	unmount, mount := f.moveToOtherDisk(f.onlyGame())
	s := f.open(1)
	s.press("c")
	unmount()
	checkLacks(t, s.press("d"), "Not saved")
	s.quit()
	mount()
	f.checkSavedMoves("was", "wasd")
}

func TestLinkedGameIsOrderedByTheTimeOfItsTarget(t *testing.T) {
	f := newFolder(t)
	// A negative age dates a file in the future. The links made below are dated now, so
	// latest.game comes first only if the time of its target is used.
	f.put("latest.game", saveHeader+"was", -2)
	f.put("plain.game", saveHeader+"wa", -1)
	f.put("older.game", saveHeader+"w", 1)
	f.put("oldest.game", sevenMoveSave, 2)
	f.moveToOtherDisk(filepath.Join(f.path, "latest.game"))
	f.moveToOtherDisk(filepath.Join(f.path, "oldest.game"))
	checkHas(t, f.openWith(options{continueLatest: true}).press(""), "Moves: 3\n")
	s := f.open(1)
	for _, moves := range []string{"3", "2", "1", "7"} {
		checkHas(t, s.press("c"), "Moves: "+moves+"\n")
	}
}
