package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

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

// checkNoticeAboutBest checks that the program starts with exactly one notice about the file
// "best", in both languages and with or without -continue. The notice must name the given
// cause, and must disappear at the first move.
func (f folder) checkNoticeAboutBest(cause phrase) {
	f.t.Helper()
	f.put("a.game", saveHeader+"was", 1)
	for _, continueLatest := range []bool{true, false} {
		s := f.openWith(options{seed: 42, continueLatest: continueLatest})
		screen := s.press("")
		checkHas(f.t, screen, "\nSkipped best: "+cause[english]+"\n")
		checkHas(f.t, s.screenIn(style{language: chinese}), "\n已跳过 best："+cause[chinese]+"\n")
		checkEqual(f.t, strings.Count(screen, "Skipped"), 1)
		checkHasIf(f.t, continueLatest, screen, "\nSaved game 1 of 1")
		checkLacks(f.t, s.press("d"), "Skipped")
		checkLacks(f.t, s.press("ry"), "Skipped") // a restart reads the file again
	}
}

func TestBadScoreGetsANotice(t *testing.T) {
	for line, quoted := range map[string]string{
		"original 5,120":                        `"5,120"`,
		"original=5120":                         `"original=5120"`,
		"original: 5120":                        `"5120"`,
		"orignal 5120":                          `"5120"`,
		"original 28web 100":                    `"28web"`,
		"original -5120":                        `"-5120"`,
		"original ５１２０":                         `"５１２０"`, // the digits of a Chinese input method
		"original 0 5120":                       `"5120"`,
		"original 1,000 \xff 2,000":             `"1,000"`,
		"original 5\x1b[2J\u009b":               `"5\x1b[2J\u009b"`,
		"original " + strings.Repeat("9", 1000): `"` + strings.Repeat("9", 24) + `"`,
	} {
		t.Run(fmt.Sprintf("%.30q", line), func(t *testing.T) {
			f, text := newFolder(t), "combo 8\n"+line+"\nweb 96\n"
			f.put("best", text, 1)
			checkHas(t, f.open(1).press(""), "(best 0)")
			checkHas(t, f.openWith(options{rules: comboRules}).press(""), "(best 8)")
			checkHas(t, f.openWith(options{rules: webRules}).press(""), "(best 96)")
			f.open(7).press(pinnedGames[0].moves)
			checkEqual(t, readText(t, f.path, "best"), text+"\noriginal 2880\n") // a new best score is still added
			f.checkNoticeAboutBest(phrase{"bad score " + quoted, "得分 " + quoted + " 无效"})
		})
	}
}

func TestBestScoreFileThatIsNotUTF8GetsANotice(t *testing.T) {
	withNULs := func(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") }
	for name, text := range map[string]string{
		"UTF-16, as Windows PowerShell 5 writes it": "\xff\xfe" + withNULs("original 5120\r\n") + "\x00",
		"UTF-16 that starts with a comment":         "\xff\xfe" + withNULs("# mine\r\nweb 96") + "\x00",
		"UTF-16, high byte first":                   "\xfe\xff\x00" + withNULs("original 5120\n"),
		"a no-break space in Latin-1":               "original\xa05120\n",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("best", text, 1)
			f.checkNoticeAboutBest(phrase{"not UTF-8", "不是 UTF-8 编码"})
		})
	}
}

// session_unix_test.go has the case of a file that the user has no permission to read.
func TestUnreadableBestScoreFileGetsANotice(t *testing.T) {
	tooLarge := newFolder(t)
	tooLarge.put("best", strings.Repeat(" ", 10<<20+1), 1)
	tooLarge.checkNoticeAboutBest(phrase{"over 10 MiB", "超过 10 MiB"})
	checkEqual(t, len(readText(t, tooLarge.path, "best")), 10<<20+1)

	notAFile := newFolder(t)
	notAFile.must(os.MkdirAll(filepath.Join(notAFile.path, "best"), 0o700))
	notAFile.checkNoticeAboutBest(phrase{"not a regular file", "不是普通文件"})
}

func TestHarmlessTextInTheBestScoreFileGetsNoNotice(t *testing.T) {
	checkLacks(t, newFolder(t).open(1).press(""), "Skipped") // there is no file
	for name, c := range map[string]struct{ text, best string }{
		"nothing":              {"", "0"},
		"an earlier release":   {readText(t, "testdata", "format1.best"), "5120"},
		"a byte-order mark":    {"\uFEFForiginal 5120\n", "5120"},
		"CRLF":                 {"web 96\r\noriginal 5120\r\n", "5120"},
		"a title":              {"My scores\noriginal 5120\n", "5120"},
		"a comment":            {"# 2048 最高分\noriginal 5120 # 5,120\n", "5120"},
		"a comment in GBK":     {"# \xd7\xee\xb8\xdf 2048\noriginal 5120\n", "5120"},
		"a comment in Latin-1": {"original 5120 # \xe9t\xe9 2026\n", "5120"},
		"lines cut off":        {"web\noriginal 5120\norig", "5120"},
		"trailing NULs":        {"original 5120\x00\x00\x00", "5120"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("best", c.text, 1)
			screen := f.open(1).press("")
			checkHas(t, screen, "(best "+c.best+")")
			checkLacks(t, screen, "Skipped")
		})
	}
}

func TestLineAddedWithEchoIsASeparateLine(t *testing.T) {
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
		"one long number":      "5",
		"bad scores":           "5,120 ",
		"comments":             "web 8 # 5120\n",
		"not UTF-8":            "\xff",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("best", strings.Repeat(filler, (fileSize-len(lastLine))/len(filler))+lastLine, 1)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			s, _ := openStore(f.path)
			runtime.ReadMemStats(&after)
			checkEqual(t, s.best.scoreFor(newGame(webRules, 1)), 96)
			if name == "names with no number" {
				return // Atoi allocates an error for each name. They are freed at once, but TotalAlloc counts them.
			}
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 3*fileSize {
				t.Errorf("reading allocated %d MiB, want at most three times the file's size", allocated>>20)
			}
		})
	}
}

// movesFor24Points are keys that earn 24 merge points in a game started with the seed 42.
const movesFor24Points = "wasdwwds"

// linkedBest returns a save folder whose file "best" is a symbolic link to a file with the
// given text. Calling unmount breaks the link, and calling mount mends it.
func linkedBest(t *testing.T, text string) (f folder, unmount, mount func()) {
	f = newFolder(t)
	f.put("best", text, 1)
	unmount, mount = f.moveToOtherDisk(filepath.Join(f.path, "best"))
	return f, unmount, mount
}

func TestBrokenLinkToBestIsNamedAtTheStart(t *testing.T) {
	f, unmount, mount := linkedBest(t, "original 5120\n")
	unmount()
	f.checkNoticeAboutBest(phrase{"broken link", "符号链接已失效"})
	mount()
	screen := f.open(1).press("")
	checkHas(t, screen, "(best 5120)")
	checkLacks(t, screen, "Skipped")

	throughAFile := newFolder(t)
	throughAFile.put("file", "", 1)
	throughAFile.link(filepath.Join(throughAFile.path, "best"), filepath.Join("file", "best"))
	checkHas(t, throughAFile.open(1).press(""), "\nSkipped best: broken link\n")
}

func TestFirstWriteCreatesTheTargetOfALinkedBest(t *testing.T) {
	f, target := newFolder(t), filepath.Join(t.TempDir(), "scores")
	f.link(filepath.Join(f.path, "best"), target)
	s := f.open(42)
	s.press(movesFor24Points)
	checkLacks(t, s.noticesOnExit(), "not saved")
	checkEqual(t, readText(t, target), "\noriginal 24\n")
}

func TestUnsavedBestScoreIsReportedOnlyOnExit(t *testing.T) {
	for name, c := range map[string]struct {
		seed uint64
		keys string
	}{
		"quitting":               {42, movesFor24Points},
		"a restart":              {42, movesFor24Points + "ry"},
		"a restart, then a move": {42, movesFor24Points + "ry" + "wa"},
		"switching games":        {42, movesFor24Points + "cc"},
		"game over":              {7, pinnedGames[0].moves},
	} {
		t.Run(name, func(t *testing.T) {
			f, unmount, mount := linkedBest(t, "original 8\n")
			f.put("a.game", saveHeader+"w", 1)
			unmount()
			s := f.open(c.seed)
			checkLacks(t, s.press(c.keys), "broken link")
			last := s.quit()
			inEnglish, inChinese := renderer{}, renderer{style: style{language: chinese}}
			checkEqual(t, strings.Count(string(inEnglish.plainNotices(last)), "Best score not saved: broken link\n"), 1)
			checkHas(t, string(inChinese.plainNotices(last)), "最高分未保存：符号链接已失效\n")
			mount()
			checkEqual(t, readText(t, f.path, "best"), "original 8\n")
		})
	}
}

func TestQuittingTriesAgainToSaveTheBestScore(t *testing.T) {
	for before, after := range map[string]string{
		"original 8":    "original 8\noriginal 24\n",
		"original 5120": "original 5120", // 24 was not a new best score after all
	} {
		t.Run(before, func(t *testing.T) {
			f, unmount, mount := linkedBest(t, before)
			unmount()
			s := f.open(42)
			s.press(movesFor24Points + "ry")
			mount()
			checkEqual(t, s.noticesOnExit(), "")
			checkEqual(t, readText(t, f.path, "best"), after)
		})
	}
}

func TestNothingIsReportedIfNoNewBestScoreIsLost(t *testing.T) {
	for name, c := range map[string]struct{ best, keys string }{
		"no move":                      {"original 8", ""},
		"no merge":                     {"", "w"},
		"a lower score":                {"original 5120", movesFor24Points},
		"an equal score":               {"original 24", movesFor24Points},
		"a score that R already wrote": {"original 8", movesFor24Points + "ryu"},
	} {
		t.Run(name, func(t *testing.T) {
			f, unmount, _ := linkedBest(t, c.best)
			s := f.open(42)
			s.press(c.keys)
			unmount()
			checkLacks(t, s.noticesOnExit(), "not saved")
		})
	}
}

func TestUnsavedBestScoreIsReportedBesideAnUnsavedGame(t *testing.T) {
	for keys, aboutTheGame := range map[string]string{
		movesFor24Points:        "Not saved: ",
		movesFor24Points + "ry": "The previous game was not saved: ",
	} {
		checkNoticesOnExit := func(t *testing.T, s *player, cause string) {
			t.Helper()
			checkLacks(t, s.press(keys), "Best score")
			checkEqual(t, s.noticesOnExit(), aboutTheGame+cause+"\nBest score not saved: "+cause+"\n")
		}
		t.Run(keys+", the save folder is a file", func(t *testing.T) {
			f := newFolder(t)
			f.must(os.WriteFile(f.path, nil, 0o600))
			checkNoticesOnExit(t, f.open(42), "not a folder")
		})
		t.Run(keys+", the save folder is a broken link", func(t *testing.T) {
			f := newFolder(t)
			f.put("best", "original 8\n", 1)
			unmount, _ := f.moveToOtherDisk(f.path)
			s := f.open(42)
			unmount()
			checkNoticesOnExit(t, s, "broken link")
		})
	}
}

func TestUnreadableBestIsNamedOnExitIfANewBestScoreIsLost(t *testing.T) {
	f := newFolder(t)
	startedBefore := f.open(42)
	f.must(os.MkdirAll(filepath.Join(f.path, "best"), 0o700))
	startedAfter := f.open(42)
	checkHas(t, startedAfter.press(""), "Skipped best: not a regular file")

	for _, s := range []*player{startedBefore, startedAfter} {
		checkLacks(t, s.press(movesFor24Points), "not saved")
		checkHas(t, s.noticesOnExit(), "\nBest score not saved: not a regular file\n")
	}

	withoutAMerge := f.open(42)
	withoutAMerge.press("w")
	checkLacks(t, withoutAMerge.noticesOnExit(), "not saved")
}

func TestBestScoreIsNotReportedWithoutAHomeFolder(t *testing.T) {
	s := newPlayer(options{save: true, seed: 42})
	checkLacks(t, s.press(""), "Skipped")
	checkHas(t, s.press(movesFor24Points), "(best 24)")
	checkEqual(t, s.noticesOnExit(), "Not saved: no home folder\n")
	checkMissing(t, "best") // with no save folder, the file must not end up in the current folder
}
