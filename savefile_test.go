package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func readText(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustParse(t testing.TB, save string) *game {
	t.Helper()
	g, err := parseSave([]byte(save))
	if err != nil {
		t.Fatalf("%.200q: %v", save, err)
	}
	return g
}

func checkSameGame(t testing.TB, got, want *game) {
	t.Helper()
	if got.rules != want.rules || got.seed != want.seed || got.position != want.position || !slices.Equal(got.history, want.history) {
		t.Errorf("got the game %s%.200s, want %s%.200s", saveHeader(got), got.log, saveHeader(want), want.log)
	}
}

// The fixtures hold what releases store. Like the pinned games, their boards
// come from a separate program, and must never change.
func TestFormat1Fixtures(t *testing.T) {
	for name, want := range map[string]position{
		"format1.game":    {board: board{{0, 2, 4, 8}, {0, 0, 0, 2}, {0, 0, 0, 2}}, moves: 7, points: 20},
		"combo-2048.game": {board: board{{2048}, {8, 16}, {8}, {4, 4}}, moves: 624, points: 18892},
		"web-8192.game":   {board: board{{8192}, {2, 4, 8, 2}, {4, 2}, {2}}, moves: 3761, points: 96948},
	} {
		g := mustParse(t, readText(t, "testdata", name))
		checkEqual(t, position{board: g.board, moves: g.moves, points: g.points}, want)
	}
}

const cleanHeader = "go2048 save 1\nrules original\nseed 42\nmoves "
const cleanSave = cleanHeader + "wasdwwdsu"

var toleratedSaves = []string{
	cleanSave,
	cleanSave + "\n",
	strings.ToUpper(cleanSave),
	"\uFEFF" + cleanSave,
	strings.ReplaceAll(cleanSave+"\n", "\n", "\r\n"),
	"\n" + strings.ReplaceAll(cleanSave, "\n", "\n \n\n"),
	"  " + strings.ReplaceAll(cleanSave, " ", " \t\u00a0 "),
	cleanHeader + "\nwas\r\nd w\n\nwdsu",
	cleanSave + "\x00\x00\x00",
	cleanSave + "\r\n\x00\x00\n",
	"go2048 save 1\nseed 042\nrules Original\nmoves wasdwwdsu",
}

func TestToleratedSpellings(t *testing.T) {
	want := play(t, newGame(originalRules, 42), "wasdwwdsu")
	for _, save := range toleratedSaves {
		got := mustParse(t, save)
		checkSameGame(t, got, want)
		checkEqual(t, saveHeader(got)+string(got.log), cleanSave)
	}
}

// damagedSaves gives each file with the cause that the player is told.
var damagedSaves = map[string]string{
	"":                             "cut off before its moves",
	"\x00\x00\x00":                 "cut off before its moves",
	"go2048 save 1\nrules orig":    "cut off before its moves",
	"\xff\xfeg\x00o\x00":           "saved as UTF-16, not UTF-8",
	"shopping list":                "not a go2048 save",
	"\x89PNG\r\n\x1a\n":            "not a go2048 save",
	"go2048 save 2\nanything":      "line 1: format 2 needs a newer go2048",
	"go2048 save 0\nrules web":     `line 1: bad format number "0"`,
	"go2048 save 1\nsize 5\nmoves": `line 2: unexpected "size"`,

	"go2048 save 1\nrules chess\nseed 1\nmoves":                  `line 2: unknown rules "chess"`,
	"go2048 save 1\nrules web\nseed -1\nmoves":                   `line 3: bad seed "-1"`,
	"go2048 save 1\nrules web\nseed 18446744073709551616\nmoves": `line 3: bad seed "18446744073709551616"`,
	"go2048 save 1\nrules web\nseed 1\nseed 2\nmoves":            `line 4: unexpected "seed"`,
	"go2048 save 1\nrules web\nmoves w":                          "line 3: no seed before the moves",
	"go2048 save 1\nseed 1\nmoves w":                             "line 3: no rules before the moves",

	cleanHeader + "wa\n\nsx":                         `line 6: "x" is not a move`,
	cleanHeader + "wa\x00s":                          `line 4: "\x00" is not a move`,
	cleanHeader + "wa\x1b[2J":                        `line 4: "\x1b" is not a move`,
	cleanHeader + "wa\xff":                           `line 4: "\xff" is not a move`,
	cleanHeader + "wuu":                              "line 4: move 3 (u) could not have been played",
	"go2048 save 1\nrules original\nseed 7\nmoves s": "line 4: move 1 (s) could not have been played",
}

func TestEveryCutIsSafe(t *testing.T) {
	for length := range len(cleanSave) {
		g, err := parseSave([]byte(cleanSave[:length]))
		if length < len(cleanHeader)-1 {
			checkEqual(t, fmt.Sprint(err), "cut off before its moves")
		} else if err != nil || !strings.HasPrefix("wasdwwdsu", string(g.log)) {
			t.Errorf("cut to %d bytes, the save gives %+v, %v", length, g, err)
		}
	}
}

func TestNoMoveFollowsTheEnd(t *testing.T) {
	_, err := parseSave([]byte(readText(t, "testdata", "combo-2048.game") + "d"))
	checkHas(t, fmt.Sprint(err), "move 625 (d) could not have been played")
}

func FuzzParseSave(f *testing.F) {
	for _, save := range toleratedSaves {
		f.Add(save)
	}
	for save := range damagedSaves {
		f.Add(save)
	}
	f.Fuzz(func(t *testing.T, save string) {
		g, err := parseSave([]byte(save))
		if err != nil {
			for _, cause := range causeOf(err) {
				checkLacks(t, cause, "\x1b", "\n", "\x00", "\u009b")
			}
			return
		}
		checkSameGame(t, mustParse(t, saveHeader(g)+string(g.log)), g)
		g.forgetUndone()
		checkSameGame(t, mustParse(t, saveHeader(g)+string(g.log)), g)
	})
}
