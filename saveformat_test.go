package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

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
