package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

func TestMessageRow(t *testing.T) {
	for _, c := range []struct {
		board board
		want  [2]string
	}{
		{board{{1024}}, [2]string{"", ""}},
		{checkered, [2]string{"Game over, press Q to quit", "游戏结束,按Q键退出"}},
		{board{{2048}}, [2]string{"You win", "你赢了"}},
		{board{{4096}}, [2]string{"You win", "你赢了"}},
		{largeTiles, [2]string{"You win. Game over, press Q to quit", "你赢了。游戏结束,按Q键退出"}},
	} {
		t.Run(fmt.Sprint(c.board), func(t *testing.T) {
			for lang, want := range c.want {
				r := renderer{style: style{language: language(lang)}}
				frame := strings.Split(string(r.plainFrame(view{game: gameOn(originalRules, c.board)})), "\n")
				checkEqual(t, len(frame)-1, 14)
				checkEqual(t, frame[12], want)
			}
		})
	}
}

// Each case lists the lines of text from top to bottom. The number before a line is the
// height of the shortest window that shows it.
func TestOrderOfLeavingOut(t *testing.T) {
	returning := view{game: newGame(webRules, 5), browseHelp: helpContinue}
	restarted := returning
	restarted.canUndoRestart = true
	notSaved := exampleView()
	notSaved.saveErr = errors.New("no space left on device")
	notSaved.notices = []phrase{msgNewGame}
	notSaved.browseHelp = helpContinue
	asking := exampleView()
	asking.askingRestart = true
	afterFiveMoves := viewAfterMoves(webRules, board{{64}})
	afterFiveMoves.browseHelp, afterFiveMoves.cNeedsTwoPresses = helpContinue, true
	for name, c := range map[string]struct {
		view  view
		lines string
	}{
		"ordinary play": {exampleView(), `
			12 Score: 8
			12 Moves: 10
			12 Empty cells: 11
			16
			14 Merge points: 36 (best 5120)
			15 Arrows move
			13 U undo   R restart   Esc quit`},
		"a returning player": {returning, `
			12 Score: 2
			12 Moves: 0
			12 Empty cells: 14
			20
			15 Merge points: 0
			16 Arrows move
			13 R restart   Esc quit
			14 C continue a saved game
			17 Rules: web
			18 Merge equal tiles to make 2048
			19 Score is the largest tile`},
		"after five moves": {afterFiveMoves, `
			12 Score: 64
			12 Moves: 900
			12 Empty cells: 15
			18
			14 Merge points: 0
			15 Arrows move
			13 U undo   R restart   Esc quit
			17 C continue a saved game
			16 Rules: web`},
		"won": {viewAfterMoves(originalRules, board{{2048}}), `
			12 Score: 2048
			12 Moves: 900
			12 Empty cells: 15
			13 You win
			15 Merge points: 0
			16 Arrows move
			14 U undo   R restart   Esc quit
			17 Keep playing for a larger tile`},
		"won under combo": {viewAfterMoves(comboRules, board{{2048}}), `
			12 Score: 2048
			12 Moves: 900
			13 Empty cells: 15
			12 You win
			15 Merge points: 0
			14 U undo   R restart   Esc quit
			16 Rules: combo
			17 These rules end the game at 2048`},
		"won and over": {viewAfterMoves(originalRules, largeTiles), `
			12 Score: 131072
			12 Moves: 900
			13 Empty cells: 0
			12 You win. Game over, press Q to
			14 quit
			16 Merge points: 0
			15 U undo   R restart   Esc quit`},
		"not saved": {notSaved, `
			12 Score: 8
			12 Moves: 10
			13 Empty cells: 11
			20
			18 Merge points: 36 (best 5120)
			12 Not saved: no space left on
			14 device
			16 New game
			19 Arrows move
			15 U undo   R restart   Esc quit
			17 C continue a saved game`},
		"after a restart": {restarted, `
			12 Score: 2
			12 Moves: 0
			12 Empty cells: 14
			20
			15 Merge points: 0
			16 Arrows move
			13 U undo restart   Esc quit
			14 C continue a saved game
			17 Rules: web
			18 Merge equal tiles to make 2048
			19 Score is the largest tile`},
		"the restart prompt": {asking, `
			12 Score: 8
			12 Moves: 10
			13 Empty cells: 11
			12 Discard this game? (Y/N)
			14 Merge points: 36 (best 5120)
			15 Y new game    Other keys cancel`},
	} {
		for height := 12; height <= 21; height++ {
			t.Run(fmt.Sprintf("%s in %d rows", name, height), func(t *testing.T) {
				var want []string
				for _, line := range strings.Split(c.lines, "\n")[1:] {
					number, text, _ := strings.Cut(strings.TrimSpace(line), " ")
					if shortest, _ := strconv.Atoi(number); height >= shortest {
						want = append(want, text)
					}
				}
				_, got, _ := strings.Cut(shown(t, style{}, c.view, windowSize{33, height}), "┘\n")
				checkEqual(t, got, strings.Join(want, "\n"))
			})
		}
	}
}

// viewAfterMoves returns the view of a game that has reached b after 900 moves.
func viewAfterMoves(rules *ruleSet, b board) view {
	g := gameOn(rules, b)
	g.moves = 900
	return view{game: g}
}

func TestShortWindowWastesNoRowAndSaysHowToQuit(t *testing.T) {
	browsing := exampleView()
	browsing.browseHelp = helpNext
	browsing.notices = []phrase{msgOldGame.with(3, 4, "2026-12-24 21:07"), msgSkipped.with(strings.Repeat("名", 50), errBadHeader)}
	for _, v := range []view{exampleView(), browsing, {game: newGame(webRules, 5), browseHelp: helpContinue}} {
		for lang, quit := range []string{english: "Esc quit", chinese: "Esc 退出"} {
			s := style{language: language(lang)}
			for width := 33; width <= 72; width++ {
				whole := shown(t, s, v, windowSize{width, 30})
				for height := 13; height <= 24; height++ {
					screen := shown(t, s, v, windowSize{width, height})
					checkHas(t, screen, quit)
					if screen != whole {
						checkLacks(t, screen, "\n\n")
						checkEqual(t, strings.Count(screen, "\n")+1, height)
					}
				}
			}
		}
	}
}

func TestHints(t *testing.T) {
	aim := phrase{"Merge equal tiles to make 2048", "合并相同的方块，目标是 2048"}
	score := phrase{"Score is the largest tile", "分数是最大方块的数值"}
	keepPlaying := phrase{"Keep playing for a larger tile", "可以继续玩，合成更大的方块"}
	rulesEndIt := phrase{"These rules end the game at 2048", "此规则下，合成 2048 后游戏结束"}
	for name, c := range map[string]struct {
		view view
		want []phrase
	}{
		"no move yet":              {view{game: newGame(webRules, 5), browseHelp: helpContinue}, []phrase{aim, score}},
		"one move":                 {view{game: play(t, newGame(webRules, 5), "w")}, nil},
		"one move, undone":         {view{game: play(t, newGame(webRules, 5), "wu")}, []phrase{aim, score}},
		"not won yet":              {viewAfterMoves(comboRules, board{{1024}}), nil},
		"won under original":       {viewAfterMoves(originalRules, board{{2048}}), []phrase{keepPlaying}},
		"won under web":            {viewAfterMoves(webRules, board{{4096}}), []phrase{keepPlaying}},
		"won under combo":          {viewAfterMoves(comboRules, board{{2048}}), []phrase{rulesEndIt}},
		"over":                     {viewAfterMoves(comboRules, checkered), nil},
		"won and over":             {viewAfterMoves(originalRules, largeTiles), nil},
		"won and over under combo": {viewAfterMoves(comboRules, largeTiles), nil},
	} {
		t.Run(name, func(t *testing.T) {
			asking := c.view
			asking.askingRestart = true
			for _, lang := range []language{english, chinese} {
				r := renderer{style: style{language: lang}}
				for _, size := range []windowSize{{80, 24}, {33, 24}, {100, 12}, {73, 12}} {
					screen := shown(t, r.style, c.view, size)
					lines := strings.Split(screen, "\n")
					for n, hint := range c.want { // the hints are the last rows, and do not wrap
						checkHas(t, lines[lastLineWithText(lines)+1-len(c.want)+n], hint[lang])
					}
					elsewhere := shown(t, r.style, asking, size) + string(r.plainFrame(c.view))
					elsewhere += string(r.plainNotices(c.view))
					elsewhere += string(r.finalBoard(c.view, size))
					for _, hint := range []phrase{aim, score, keepPlaying, rulesEndIt} {
						checkHasIf(t, slices.Contains(c.want, hint), screen, hint[lang])
						checkLacks(t, elsewhere, hint[lang])
					}
				}
			}
		})
	}
}

// lastLineWithText returns the index of the last line that has a letter in it.
func lastLineWithText(lines []string) (last int) {
	for n, line := range lines {
		if strings.ContainsFunc(line, unicode.IsLetter) {
			last = n
		}
	}
	return last
}

func TestOutsideTextIsMadeHarmless(t *testing.T) {
	v := exampleView()
	v.notices = []phrase{msgSkipped.with("a\x1b[2J\n\u009b\x9b\u202e名.game", errBadHeader)}
	v.saveErr = errors.New("b\x07")
	checkHas(t, shown(t, style{}, v, windowSize{80, 24}), "Skipped a?[2J??\ufffd?名.game: header", "Not saved: b?")
	checkHas(t, shown(t, style{ascii: true}, v, windowSize{80, 24}), "Skipped a?[2J?????.game")
}

func TestLabelsWrapInTheNarrowestWindow(t *testing.T) {
	const date = "2026-12-24 21:07"
	for label, want := range map[phrase]phrase{
		msgSavedGame.with(2, 16, date):        {"Saved game 2 of 16, 2026-12-24\n21:07", "存档 2，共 16 个，2026-12-24\n21:07"},
		msgOldGame.with(3, 4, date):           {"Old game 3 of 4, 2026-12-24 21:07", "旧存档 3，共 4 个，2026-12-24\n21:07"},
		msgSavedGame.with(10000, 10000, date): {"Saved game 10000 of 10000,\n2026-12-24 21:07", "存档 10000，共 10000\n个，2026-12-24 21:07"},
	} {
		v := exampleView()
		v.notices = []phrase{label}
		for lang, lines := range want {
			checkHas(t, shown(t, style{language: language(lang)}, v, windowSize{33, 24}), "\n"+lines+"\n")
		}
	}
}

func TestChineseNoticesWithTheASCIIGrid(t *testing.T) {
	v := exampleView()
	v.saveErr, v.notices = errNoHome, []phrase{msgNewGame}
	checkHas(t, shown(t, style{ascii: true, language: chinese}, v, windowSize{80, 24}), "\n未保存：没有主目录\n新游戏\n")
}

func TestNoticesFitTheGrid(t *testing.T) {
	for _, notice := range []phrase{
		msgNewGame, msgStartedFrom, msgNoOtherSave, msgNoUnfinished,
		helpNext, helpAfterRestart, msgSeed.with(uint64(math.MaxUint64)),
	} {
		checkLacks(t, notice[chinese], notice[english])
		for _, text := range notice {
			e := emulator{size: windowSize{33, 1}}
			e.write(text)
			if len(e.faults) > 0 || text == "" {
				t.Errorf("%q is empty or over 33 columns", text)
			}
		}
	}
}
