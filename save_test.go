package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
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

func TestSavingWhereFsyncFails(t *testing.T) {
	saves := map[syscall.Errno]bool{syscall.EINVAL: true, syscall.ENOTSUP: true, syscall.ENOSYS: true, syscall.ENOTTY: true, syscall.EIO: false, syscall.ENOSPC: false}
	if runtime.GOOS == "windows" {
		const invalidFunction, notSupported, diskFull = 1, 50, 112 // from winerror.h
		saves = map[syscall.Errno]bool{invalidFunction: true, notSupported: true, diskFull: false}
	}
	t.Cleanup(func() { syncFile = (*os.File).Sync })
	for errno, saved := range saves {
		t.Run(errno.Error(), func(t *testing.T) {
			syncFile = func(file *os.File) error { return &fs.PathError{Op: "sync", Path: file.Name(), Err: errno} }
			f := newFolder(t)
			screen := f.open(42).press("was")
			if saved {
				checkLacks(t, screen, "Not saved")
				f.checkSavedMoves("was")
			} else {
				checkHas(t, screen, "Not saved: "+errno.Error())
				f.checkSavedMoves()
			}
		})
	}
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

func TestFailureToFlushAFolderIsIgnored(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	onFolderFlush(t, func(string) error { return syscall.EIO })
	checkLacks(t, f.open(42).press("cu"), "Not saved")
	f.checkSavedMoves("wasdwwdsuu")
}

// onFolderFlush makes the program call flush, with the folder's name, instead of flushing a
// folder to disk. That lasts until the test ends.
func onFolderFlush(t *testing.T, flush func(name string) error) {
	syncFile = func(file *os.File) error {
		if info, err := os.Stat(file.Name()); err == nil && info.IsDir() {
			return flush(info.Name())
		}
		return file.Sync()
	}
	t.Cleanup(func() { syncFile = (*os.File).Sync })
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
		checkHas(t, f.open(1).press("c"), "Moves: 0\n", "\nNo saved game\n"+notice)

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

func checkSameGame(t testing.TB, got, want *game) {
	t.Helper()
	if got.rules != want.rules || got.seed != want.seed || got.position != want.position || !slices.Equal(got.history, want.history) {
		t.Errorf("got the game %.250s, want %.250s", formatSave(got), formatSave(want))
	}
}

// The files in testdata are in the format that released versions write, so they
// must always load. The expected boards were computed by a separate program.
func TestFormat1Fixtures(t *testing.T) {
	for name, want := range map[string]position{
		"format1.game":    {board: board{{0, 2, 4, 8}, {0, 0, 0, 2}, {0, 0, 0, 2}}, moves: 7, points: 20},
		"combo-2048.game": {board: board{{2048}, {8, 16}, {8}, {4, 4}}, moves: 624, points: 18892},
		"web-8192.game":   {board: board{{8192}, {2, 4, 8, 2}, {4, 2}, {2}}, moves: 3761, points: 96948},
	} {
		t.Run(name, func(t *testing.T) {
			g := mustParse(t, readText(t, "testdata", name))
			checkEqual(t, position{board: g.board, moves: g.moves, points: g.points}, want)
		})
	}
}

var toleratedSaves = []string{
	sevenMoveSave,
	sevenMoveSave + "\n",
	strings.ToUpper(sevenMoveSave),
	"\uFEFF" + sevenMoveSave,
	strings.ReplaceAll(sevenMoveSave+"\n", "\n", "\r\n"),
	"\n" + strings.ReplaceAll(sevenMoveSave, "\n", "\n \n\n"),
	"  " + strings.ReplaceAll(sevenMoveSave, " ", " \t\u00a0 "),
	saveHeader + "\nwas\r\nd w\n\nwdsu",
	sevenMoveSave + "\x00\x00\x00",
	sevenMoveSave + "\r\n\x00\x00\n",
	strings.ReplaceAll(sevenMoveSave, "\n", " "),
	"go2048 save 01\nseed 042\nrules Original\nmoves wasdwwdsu",
}

func TestToleratedSpellings(t *testing.T) {
	want := play(t, newGame(originalRules, 42), "wasdwwdsu")
	for _, save := range toleratedSaves {
		t.Run(fmt.Sprintf("%q", save), func(t *testing.T) {
			got := mustParse(t, save)
			checkSameGame(t, got, want)
			checkEqual(t, formatSave(got), sevenMoveSave)
		})
	}
}

// damagedSaves maps the text of a damaged file to the cause that the player is
// shown.
var damagedSaves = map[string]string{
	"":                   "header damaged or cut off",
	"\x00\x00\x00":       "header damaged or cut off",
	"shopping list":      "not a go2048 save",
	"\x89PNG\r\n\x1a\n":  "not a go2048 save",
	"\xff\xfeg\x00o\x00": "not a go2048 save in UTF-8",

	"go2048 save 2\nanything":                         "format 2 needs a newer go2048",
	"go2048 save 0\nrules web\nseed 1\nmoves":         "header damaged or cut off",
	"go2048 save 1\nrules orig":                       "header damaged or cut off",
	"go2048 save 1\nsize 5\nmoves":                    "header damaged or cut off",
	"go2048 save 1\nrules web\nseed 1\nseed 2\nmoves": "header damaged or cut off",
	"go2048 save 1\nrules web\nmoves w":               "header damaged or cut off",
	"go2048 save 1\nseed 1\nmoves w":                  "header damaged or cut off",
	"go2048 save 1\nrules web\nseed 42moves w":        "header damaged or cut off",
	"go2048 save 1\nrules web\nseed 42\nmovesw":       "header damaged or cut off",

	"go2048 save 1\nrules chess\nseed 1\nmoves":                  `bad rules "chess"`,
	"go2048 save 1\nseed 1\nseed 1\nmoves":                       `bad rules ""`,
	"go2048 save 1\nrules web\nseed -1\nmoves":                   `bad seed "-1"`,
	"go2048 save 1\nrules web\nseed 18446744073709551616\nmoves": `bad seed "18446744073709551616"`,

	saveHeader + "wa\n\nsx":                          `move 4, 'x', cannot be played`,
	saveHeader + "wa\x00s":                           `move 3, '\x00', cannot be played`,
	saveHeader + "wa\x1b[2J":                         `move 3, '\x1b', cannot be played`,
	saveHeader + "wa\xff":                            "move 3, '\ufffd', cannot be played",
	saveHeader + "waų":                               "move 3, 'ų', cannot be played", // U+0173 must not be cut down to 0x73, which is 's'
	saveHeader + "wuu":                               "move 3, 'u', cannot be played",
	"go2048 save 1\nrules original\nseed 7\nmoves s": "move 1, 's', cannot be played",
}

func TestTruncatedSavesAreSafe(t *testing.T) {
	for length := range len(sevenMoveSave) {
		g, err := parseSave(sevenMoveSave[:length])
		if length < len(saveHeader)-1 {
			if err != errNotASave && err != errBadHeader {
				t.Errorf("cut to %d bytes, the save gives the error %v, want %q or %q", length, err, errNotASave, errBadHeader)
			}
		} else if err != nil || !strings.HasPrefix("wasdwwdsu", string(g.log)) {
			t.Errorf("cut to %d bytes, the save gives %+v, %v", length, g, err)
		}
	}
}

func TestNoMoveFollowsTheEnd(t *testing.T) {
	_, err := parseSave(readText(t, "testdata", "combo-2048.game") + "d")
	checkHas(t, fmt.Sprint(err), "move 625, 'd', cannot be played")
}

func FuzzParseSave(f *testing.F) {
	for _, save := range toleratedSaves {
		f.Add(save)
	}
	for save := range damagedSaves {
		f.Add(save)
	}
	f.Fuzz(func(t *testing.T, save string) {
		g, err := parseSave(save)
		if err != nil {
			for _, cause := range causeOf(err) {
				checkLacks(t, cause, "\x1b", "\n", "\x00", "\u009b")
			}
			return
		}
		checkSameGame(t, mustParse(t, formatSave(g)), g)
		g.dropUndoneMoves()
		checkSameGame(t, mustParse(t, formatSave(g)), g)
	})
}
