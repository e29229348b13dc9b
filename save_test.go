package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestTwoProcessesOnOneGame(t *testing.T) {
	// Each case is a list of steps, and the unfinished games that must result. A
	// step is a process (1 or 2) and the keys that it gets. A "." means that the
	// process quits.
	for steps, want := range map[string][]string{
		"1c 2c 1d 2a":          {"wasa", "wasd"},
		"1c 1d 2c 2a 1w":       {"wasda", "wasdw"},
		"1c 1d 2c 1w 1. 2a":    {"wasda", "wasdw"},
		"1c 1d 2c 2a 1.":       {"wasda"},
		"1c 1d 2c 2ry 1.":      nil,
		"1c 1d 2c 1w 2a":       {"wasda", "wasdw"}, // process 1 moves after process 2 has loaded the game
		"1c 1d 2c 1w 2w":       {"wasdw"},
		"1c 1d 2c 1w 2ry":      {"wasdw"},
		"1c 1d 2c 2ry 1w":      {"wasdw"},
		"1c 2c 1d 1. 2.":       {"wasd"},
		"1c 1d 2c 2u 1w 2u 1u": {"wasduu", "wasdwu"},
	} {
		t.Run(steps, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", saveHeader+"was", 1)
			processes := map[byte]*player{'1': f.open(1), '2': f.open(2)}
			for _, step := range strings.Fields(steps) {
				if s := processes[step[0]]; step[1] == '.' {
					s.quit()
				} else {
					s.press(step[1:])
				}
			}
			f.checkSavedMoves(want...)
		})
	}
}

func TestProcessesRacing(t *testing.T) {
	for range 10 {
		f := newFolder(t)
		first := f.open(42)
		first.press("was")
		second := f.open(1)
		second.press("c")
		var both sync.WaitGroup
		for s, keys := range map[*player]string{first: "du", second: "au"} {
			both.Add(1)
			go func() {
				defer both.Done()
				s.press(strings.Repeat(keys, 20))
			}()
		}
		both.Wait()
		checkHas(t, fmt.Sprint(f.savedMoves()), "was"+strings.Repeat("du", 20), "was"+strings.Repeat("au", 20))
	}
}

// Another process can remove a game's file just before we append a move to it. The
// move then goes to a file that is no longer in the save folder, so it must be saved
// again.
func TestMoveWrittenToALostFileIsSavedAgain(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	s.press("w")
	var err error
	s.file.handle, err = os.Create(filepath.Join(t.TempDir(), "aside"))
	f.must(err)
	s.press("a")
	f.checkSavedMoves("wa")
}

func TestFolderIsFlushedBeforeThePreviousFileIsRemoved(t *testing.T) {
	// Each string in want describes one flush. "old 1 1" means that the folder "old" was
	// flushed while there was 1 file in the save folder, which is named "go2048", and 1 in
	// "old". The total must be 2: the game's previous file and its new one.
	for name, c := range map[string]struct {
		file, keys string
		want       []string
	}{
		"continuing a game":      {"a.game", "cu", []string{"go2048 2 0"}},
		"later moves":            {"a.game", "cuuuw", []string{"go2048 2 0"}},
		"discarding a game":      {"a.game", "cry", []string{"old 1 1", "go2048 1 1"}},
		"continuing an old game": {"old/a.game", "cu", []string{"go2048 1 1"}},
		"moves in a new game":    {"a.game", "wasd", nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put(c.file, sevenMoveSave, 1)
			var flushes []string
			onFolderFlush(t, func(name string) error {
				flushes = append(flushes, fmt.Sprint(name, " ", len(f.savedMoves()), " ", len(f.old().savedMoves())))
				return nil
			})
			s := f.open(42)
			s.press(c.keys)
			s.quit()
			checkEqual(t, fmt.Sprint(flushes), fmt.Sprint(c.want))
		})
	}
}

func TestEditorChangesTheSave(t *testing.T) {
	const otherSeed = "go2048 save 1\nrules original\nseed 43\nmoves was"
	const otherRules = "go2048 save 1\nrules combo\nseed 42\nmoves "
	// Each case is the text that an editor writes, and whether the program must keep
	// it. The program may overwrite a text only if the game being played ("was")
	// includes all of its moves.
	for text, kept := range map[string]bool{
		saveHeader + "was": false, saveHeader + "was\n": false, saveHeader + "WAS\r\n\x00": false, saveHeader + "w": false,
		saveHeader + "wau": true, saveHeader + "wax": true, otherSeed: true, otherRules: true, "": true,
	} {
		for _, inPlace := range []bool{false, true} {
			for keys, log := range map[string]string{"d": "wasd", "dw": "wasdw", "": "was"} {
				t.Run(fmt.Sprintf("%q, inPlace %v, then %q", text, inPlace, keys), func(t *testing.T) {
					f := newFolder(t)
					s := f.open(42)
					s.press("was")
					path := f.onlyGame()
					if inPlace {
						f.put(filepath.Base(path), text, 1)
					} else {
						f.replace(path, text)
					}
					s.press(keys)
					if keys == "" {
						s.quit()
					}
					if kept {
						checkEqual(t, readText(t, path), text)
						f.must(os.Remove(path))
					} else {
						checkEqual(t, f.onlyGame(), path)
					}
					checkEqual(t, readText(t, f.onlyGame()), saveHeader+log)
				})
			}
		}
	}
}

func TestDamagedSavesAreNamedAndLeft(t *testing.T) {
	check := func(t *testing.T, save, cause string) {
		f := newFolder(t)
		f.put("bad.game", save, 1)
		notice := "Skipped bad.game: " + cause
		// The notices start below the row of merge points, which ends in "(best 0)".
		checkHas(t, f.open(1).press("c"), "Moves: 0\n", "(best 0)\n"+notice, "\nNo saved game\nArrows move")

		f.put("good.game", sevenMoveSave, 2)
		s := f.open(1)
		checkHas(t, s.press("c"), "Moves: 7\n", notice)
		checkLacks(t, s.screenIn(style{language: chinese}), cause, "%!")
		checkLacks(t, s.press("c"), notice)
		checkHas(t, s.press("c"), notice) // the notice returns when browsing starts again
		checkLacks(t, s.press("sry"), notice)
		if readText(t, f.path, "bad.game") != save {
			t.Errorf("%.100q was changed", save)
		}
	}
	for save, cause := range damagedSaves {
		t.Run(fmt.Sprintf("%q", save), func(t *testing.T) { check(t, save, cause) })
	}
	check(t, sevenMoveSave+strings.Repeat(" ", 10<<20+1-len(sevenMoveSave)), "over 10 MiB")

	f := newFolder(t)
	f.must(os.MkdirAll(filepath.Join(f.path, "folder.game"), 0o700))
	checkHas(t, f.open(1).press("c"), "Skipped folder.game: not a regular file")
}

func TestPlayNeverOutgrowsTheSizeLimit(t *testing.T) {
	f := newFolder(t)
	s := f.open(42)
	s.game.log = []byte(strings.Repeat("wu", (10<<20-len(saveHeader))/2))
	s.press("w")
	checkEqual(t, len(readText(t, f.onlyGame())), 10<<20)
	s.press("asu")
	f.checkSavedMoves("wasu")

	f.put("padded.game", sevenMoveSave+strings.Repeat("\x00", 10<<20-len(sevenMoveSave)), -1)
	checkHas(t, f.open(1).press("c"), "Moves: 7\n")
}
