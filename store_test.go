package main

import (
	"strings"
	"testing"
)

func TestBests(t *testing.T) {
	f := newFolder(t)
	low, high := f.open(7), f.open(7)
	checkHas(t, high.press(pinnedGames[0].moves), "Merge points: 2880 (best 2880)")
	checkHas(t, high.press(strings.Repeat("u", 250)), "Merge points: 0 (best 2880)")
	low.press("wasd")
	low.quit()
	checkHas(t, f.open(1).press(""), "(best 2880)")
	checkHas(t, f.openWith(options{rules: webRules}).press(""), "(best 0)")
}

func TestOpeningAGameRestoresItsPoints(t *testing.T) {
	f := newFolder(t)
	f.put("killed.game", cleanSave+"uuuuuuu", 1)
	s := f.open(1)
	checkHas(t, s.press("c"), "Merge points: 0 (best 24)")
	s.quit()
	checkHas(t, f.open(1).press(""), "(best 24)")
}

func TestBestsFile(t *testing.T) {
	fixture := readText(t, "testdata", "format1.best")
	for _, text := range []string{
		fixture,
		"\uFEFF" + strings.ReplaceAll(strings.ToUpper(fixture[1:]), "\n", " \r\n"),
		"nonsense\nweb lots\nchess 9000" + fixture + "\x00\x00\norig",
	} {
		f := newFolder(t)
		f.put("best", text, 1)
		f.openWith(options{rules: comboRules}).press(pinnedGames[1].moves)
		for rules, best := range map[*ruleSet]string{originalRules: "5120", comboRules: "2224", webRules: "96"} {
			checkHas(t, f.openWith(options{rules: rules}).press(""), "(best "+best+")")
		}
	}
}
