package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const exampleGrid = `┌-------┬-------┬-------┬-------┐
│2      │       │8      │8      │
├-------┼-------┼-------┼-------┤
│       │       │       │4      │
├-------┼-------┼-------┼-------┤
│       │2      │       │       │
├-------┼-------┼-------┼-------┤
│       │       │       │       │
└-------┴-------┴-------┴-------┘
`

func TestScreen(t *testing.T) {
	const inEnglish = "Score: 8\nMoves: 10\nEmpty cells: 11\n\nMerge points: 36 (best 5120)\nArrows move\nU undo   R restart   Esc quit"
	const inChinese = "分数：8\n操作次数：10\n剩余空间：11\n\n合并得分：36（最高 5120）\n方向键 移动\nU 撤销   R 重新开始   Esc 退出"
	inASCII := regexp.MustCompile(`[^ -~\n]`).ReplaceAllString(strings.ReplaceAll(exampleGrid, "│", "|"), "+")
	for s, want := range map[*style]string{
		{}:                    exampleGrid + inEnglish,
		{colors: fullPalette}: exampleGrid + inEnglish,
		{language: chinese}:   exampleGrid + inChinese,
		{ascii: true}:         inASCII + inEnglish,
	} {
		for _, size := range []windowSize{{80, 24}, {33, 16}, {}} {
			if got := shown(t, *s, exampleView(), size); got != want {
				t.Errorf("%+v at %v gives:\n%s\nwant:\n%s", *s, size, got, want)
			}
		}
	}
}

const exampleSideBySide = `┌-------┬-------┬-------┬-------┐  Score: 8
│2      │       │8      │8      │  Moves: 10
├-------┼-------┼-------┼-------┤  Empty cells: 11
│       │       │       │4      │
├-------┼-------┼-------┼-------┤  Merge points: 36 (best 5120)
│       │2      │       │       │  Arrows move
├-------┼-------┼-------┼-------┤  U undo   R restart   Esc quit
│       │       │       │       │
└-------┴-------┴-------┴-------┘`

func TestWindowSizeChoosesTheLayout(t *testing.T) {
	const below, tooSmall = exampleGrid + "Score: 8\n", "Window too small"
	for size, want := range map[windowSize]string{
		{73, 9}: exampleSideBySide, {73, 17}: exampleSideBySide, {100, 12}: exampleSideBySide, {300, 11}: exampleSideBySide,
		{72, 12}: below, {72, 17}: below, {73, 18}: below, {100, 0}: below, {0, 12}: below,
		{72, 9}: tooSmall, {72, 11}: tooSmall, {73, 8}: tooSmall, {300, 8}: tooSmall,
	} {
		if got := shown(t, style{colors: fullPalette}, exampleView(), size); !strings.HasPrefix(got, want) {
			t.Errorf("at %v the screen is:\n%s\nwant it to start with:\n%s", size, got, want)
		}
	}
}

// columns returns the part of the screen from column first up to, but not
// including, column end. Columns count from 0.
func (e *emulator) columns(first, end int) string {
	var part emulator
	for _, line := range e.cells {
		part.cells = append(part.cells, line[min(first, len(line)):min(end, len(line))])
	}
	return part.text()
}

// Both layouts must wrap and drop text in the same way. To check that, the test
// draws each view twice: in a short, wide window, and in a window that has exactly
// the same space for text below the grid.
func TestTextBesideTheGridIsTheUsualText(t *testing.T) {
	over := view{game: gameOn(webRules, largeTiles), saveErr: errNoHome}
	asking := exampleView()
	asking.askingRestart, asking.saveErr = true, errors.New(strings.Repeat("a long cause ", 9))
	browsing := exampleView()
	browsing.browseHelp = helpNext
	browsing.notices = []phrase{msgOldGame.with(3, 4, "2026-12-24 21:07"), msgSkipped.with(strings.Repeat("名", 50), errBadHeader)}
	for name, v := range map[string]view{"playing": exampleView(), "over": over, "asking": asking, "browsing": browsing} {
		for _, s := range []style{{colors: fullPalette}, {language: chinese}, {ascii: true}} {
			for _, width := range []int{73, 74, 75, 100} {
				for height := 9; height <= 17; height++ {
					usual := strings.SplitN(shown(t, s, v, windowSize{width - 40, height + 9}), "\n", 10)
					grid, want := usual[:9], strings.Split(usual[9], "\n")
					for len(want) < len(grid) {
						want = append(want, "")
					}
					for n, text := range want {
						left := strings.Repeat(" ", 33)
						if n < len(grid) {
							left = grid[n]
						}
						want[n] = strings.TrimRight(left+"  "+text, " ")
					}
					for _, wideBoxes := range []bool{false, true} {
						e := &emulator{size: windowSize{width, height}, wideBoxes: wideBoxes}
						if got, want := shownOn(t, e, s, v), strings.Join(want, "\n"); got != want {
							t.Fatalf("%s at %v, wideBoxes %v:\n%s\nwant:\n%s", name, e.size, wideBoxes, got, want)
						}
					}
				}
			}
		}
	}
}

// Each line must be written from left to right. Emacs's terminal and the vt100 get
// the code that moves to a column wrong, and Wine garbles a line that has a carriage
// return inside it.
func TestCursorNeverMovesWithinALine(t *testing.T) {
	allowed := regexp.MustCompile(`\r\n|\x1b\[[0-9;]*[mKJ]`) // line breaks, colours and erasing
	r := renderer{style: style{colors: fullPalette}}
	v := view{game: gameOn(webRules, largeTiles), saveErr: errors.New(strings.Repeat("a long cause ", 9))}
	for _, size := range []windowSize{{80, 24}, {33, 12}, {100, 12}, {73, 9}, {73, 17}, {20, 5}} {
		frame := strings.Replace(string(r.screenFrame(v, size)), "\x1b[H", "", 1)
		checkLacks(t, allowed.ReplaceAllString(frame+string(r.finalBoard(v, size)), ""), "\x1b", "\r", "\b", "\t")
	}
}

func TestFinalBoardInAShortWideWindow(t *testing.T) {
	const want = `┌-------┬-------┬-------┬-------┐  Score: 8
│2      │       │8      │8      │  Moves: 10
├-------┼-------┼-------┼-------┤  Empty cells: 11
│       │       │       │4      │  Merge points: 36 (best 5120)
├-------┼-------┼-------┼-------┤  Rules: web
│       │2      │       │       │  Seed: 42
├-------┼-------┼-------┼-------┤
│       │       │       │       │
└-------┴-------┴-------┴-------┘
`
	const below = exampleGrid + "Score: 8\nMoves: 10\nEmpty cells: 11\nMerge points: 36 (best 5120)\nRules: web\nSeed: 42\n"
	var r renderer
	v := exampleView()
	v.game.rules, v.game.seed = webRules, 42
	for size, want := range map[windowSize]string{
		{73, 9}: want, {100, 12}: want, {73, 17}: want,
		{72, 12}: below, {73, 18}: below, {120, 8}: below, {20, 5}: below, {}: below,
	} {
		if got := string(r.finalBoard(v, size)); got != want {
			t.Errorf("at %v the final board is:\n%s\nwant:\n%s", size, got, want)
		}
	}

	v.game.points, v.bestScore = 3932100, 3932100 // this row must wrap within its 33 columns
	checkHas(t, string(r.finalBoard(v, windowSize{73, 9})), "│  Merge points: 3932100 (best\n", "┤  3932100)\n")
}

// A terminal may update its window at any point in a frame. So when the same frame is
// drawn again, the text must stay as it is after every byte.
func TestTextBesideTheGridDoesNotFlicker(t *testing.T) {
	for _, wideBoxes := range []bool{false, true} {
		e := &emulator{size: windowSize{100, 12}, wideBoxes: wideBoxes}
		shownOn(t, e, style{}, exampleView())
		want, frame := e.columns(35, 100), frameOf(style{}, exampleView(), e.size)
		for i := range len(frame) {
			e.write(frame[i : i+1])
			if got := e.columns(35, 100); got != want {
				t.Fatalf("with wideBoxes %v, after %q the text is:\n%s\nwant:\n%s", wideBoxes, frame[:i+1], got, want)
			}
		}
	}
}

func TestLargeTilesStayAligned(t *testing.T) {
	v := view{game: gameOn(webRules, largeTiles)}
	checkHas(t, shown(t, style{colors: fullPalette}, v, windowSize{80, 24}),
		"│131072 │65536  │32768  │16384  │\n", "│4      │8      │16     │32     │\n", "Score: 131072\n", "Rules: web")

	e := emulator{size: windowSize{38, 24}, wideBoxes: true}
	e.write(frameOf(style{colors: fullPalette}, v, e.size))
	for _, line := range e.cells[:9] {
		checkEqual(t, len(line), 38)
	}
}

func TestMessageIsInReverseVideo(t *testing.T) {
	asking := exampleView()
	asking.askingRestart = true
	for want, v := range map[string]view{
		"":                                   exampleView(),
		"Discard this game? (Y/N)":           asking,
		"You win":                            {game: gameOn(webRules, board{{2048}})},
		"You win. Game over, press Q toquit": {game: gameOn(webRules, largeTiles)}, // wrapping removes the space before "quit"
	} {
		t.Run(want, func(t *testing.T) {
			e := emulator{size: windowSize{33, 24}}
			r := renderer{style: style{colors: fullPalette}}
			e.write(string(r.screenFrame(v, e.size)))
			checkEqual(t, e.textByColor["7"], want)
			checkLacks(t, string(r.plainFrame(v))+frameOf(style{}, v, e.size), "\x1b[7m")
		})
	}
}

// markedTiles returns the cells of a frame that are coloured from edge to edge,
// with only the number bold and underlined.
func markedTiles(frame string) (cells []location) {
	marked := regexp.MustCompile(`^\x1b\[38;5;\d+;48;5;\d+m\x1b\[1;4m[24]\x1b\[22;24m {6}\x1b\[m$`)
	for i, line := range strings.Split(frame, "\n")[:9] {
		for j, cell := range strings.Split(line, "│") {
			if marked.MatchString(cell) {
				cells = append(cells, location{i / 2, j - 1})
			}
		}
	}
	return cells
}

func TestNewTileIsBoldAndUnderlined(t *testing.T) {
	for _, pinned := range pinnedGames {
		t.Run(pinned.rules.name, func(t *testing.T) {
			g := newGame(pinned.rules, pinned.seed)
			check := func(g *game, want string) {
				t.Helper()
				v := view{game: g}
				r := renderer{style: style{colors: fullPalette}}
				checkEqual(t, fmt.Sprint(markedTiles(string(r.screenFrame(v, windowSize{80, 24})))), want)
				checkEqual(t, fmt.Sprint(markedTiles(string(r.screenFrame(v, windowSize{100, 12})))), want)
				for _, unmarked := range []string{
					string(r.plainFrame(v)), string(r.finalBoard(v, windowSize{80, 24})), string(r.finalBoard(v, windowSize{100, 12})),
					frameOf(style{colors: basicPalette}, v, windowSize{}), frameOf(style{}, v, windowSize{}),
				} {
					checkLacks(t, unmarked, "\x1b[1;4m", "\x1b[m ")
				}
				checkEqual(t, shown(t, style{colors: fullPalette}, v, windowSize{}), shown(t, style{}, v, windowSize{}))
			}
			wanted := []string{"[]"} // wanted[n] is the marked cell after n moves
			for _, letter := range pinned.moves {
				slid, _ := modelSlide(g.board, direction(letter))
				play(t, g, string(letter))
				for i := range 16 {
					if slid[i/4][i%4] != g.board[i/4][i%4] {
						wanted = append(wanted, fmt.Sprint([]location{{i / 4, i % 4}}))
					}
				}
				check(g, wanted[g.moves])
			}
			for g.moves > 0 {
				play(t, g, "u")
				check(g, wanted[g.moves])
			}
			check(mustParse(t, formatSave(g)+pinned.moves[:9]+"u"), wanted[8]) // a game loaded from a file has the mark too
		})
	}
}

func TestLinuxConsoleColors(t *testing.T) {
	readable := regexp.MustCompile(`\n│\x1b\[(30;4[267]|1;37;4[1345])m`)
	previous := ""
	for tile := 2; tile <= 131072; tile *= 2 {
		frame := frameOf(style{colors: basicPalette}, view{game: gameOn(webRules, board{{tile}})}, windowSize{})
		checkHas(t, frame, fmt.Sprintf("m%-7d\x1b[m│", tile)) // the colour ends with the cell
		code := readable.FindString(frame)
		if code == "" || code == previous {
			t.Errorf("%d has the colours %q after %q", tile, code, previous)
		}
		previous = code
	}
}

func TestEveryWindowSize(t *testing.T) {
	full := &fs.PathError{Op: "write", Path: "/some/long/path", Err: syscall.ENOSPC}
	over := view{game: gameOn(webRules, largeTiles), saveErr: full}
	asking := exampleView()
	asking.askingRestart, asking.saveErr = true, full
	asking.notices = []phrase{msgSkipped.with(strings.Repeat("名", 50), errBadHeader)}
	for width := 1; width <= 40; width++ {
		for height := 1; height <= 22; height++ {
			t.Run(fmt.Sprintf("%dx%d", width, height), func(t *testing.T) {
				size, inColor, inChinese := windowSize{width, height}, style{colors: fullPalette}, style{language: chinese}
				screens := []string{
					shown(t, inColor, exampleView(), size), shown(t, inColor, over, size), shown(t, inColor, asking, size),
					shown(t, inChinese, over, size), shown(t, inChinese, asking, size),
				}
				if width >= 33 && height >= 12 {
					checkHas(t, screens[0], exampleGrid+"Score: 8\nMoves: 10\nEmpty cells: 11")
					checkHas(t, screens[1], "┘\nScore: 131072", "You win. Game over", "Not saved: no space left")
					checkHas(t, screens[2], exampleGrid, "Discard this game?", "Not saved: no space left")
					checkHas(t, screens[3], "游戏结束,按Q键退出", "未保存：no space left")
					checkHas(t, screens[4], "放弃本局", "未保存：no space left")
				} else if width >= 37 || (width >= 20 && height > 1) || (width >= 17 && height > 2) {
					checkEqual(t, strings.ReplaceAll(screens[0], "\n", " "), "Window too small: needs 33x12 or 73x9")
					checkEqual(t, strings.ReplaceAll(screens[3], "\n", " "), "窗口太小：需要 33x12 或 73x9")
				} else if width >= 29 || (width >= 17 && height > 1) { // there is room for the first size only
					checkHas(t, strings.ReplaceAll(screens[0], "\n", " "), "Window too small: needs 33x12")
					checkEqual(t, strings.ReplaceAll(screens[3], "\n", " "), "窗口太小：需要 33x12 或 73x9")
				}
			})
		}
	}
}

func TestFrameSize(t *testing.T) {
	v := view{game: gameOn(comboRules, largeTiles), savingOn: true, bestScore: 3932100, browseHelp: helpContinue}
	v.game.moves, v.game.points = 131038, 3932100
	for _, lang := range []language{english, chinese} {
		size := len(frameOf(style{language: lang, colors: fullPalette}, v, windowSize{80, 24}))
		t.Logf("%d bytes", size)
		if size > 1200 {
			t.Error("want 1200 or fewer")
		}
	}
}

// linearRGB returns the red, green and blue light, each from 0 to 1, of one of
// xterm's colours 16 to 255.
func linearRGB(index int) (rgb [3]float64) {
	for i, divisor := range []int{36, 6, 1} {
		level := []float64{0, 95, 135, 175, 215, 255}[(index-16)/divisor%6]
		if index >= 232 {
			level = float64(8 + 10*(index-232))
		}
		rgb[i] = level / 255 / 12.92
		if level > 10 {
			rgb[i] = math.Pow((level/255+0.055)/1.055, 2.4)
		}
	}
	return rgb
}

func luminance(index int) float64 {
	c := linearRGB(index)
	return 0.2126*c[0] + 0.7152*c[1] + 0.0722*c[2]
}

// colorDistance returns how different two colours look, by the CIE76 formula. A
// distance of about 2 is just noticeable.
func colorDistance(first, second int) float64 {
	lab := func(index int) (l, a, b float64) {
		c := linearRGB(index)
		x := math.Cbrt((0.4124*c[0] + 0.3576*c[1] + 0.1805*c[2]) / 0.9505)
		y := math.Cbrt(luminance(index))
		z := math.Cbrt((0.0193*c[0] + 0.1192*c[1] + 0.9505*c[2]) / 1.089)
		return 116*y - 16, 500 * (x - y), 200 * (y - z)
	}
	l1, a1, b1 := lab(first)
	l2, a2, b2 := lab(second)
	return math.Hypot(l1-l2, math.Hypot(a1-a2, b1-b2))
}

func TestTileColors(t *testing.T) {
	var backgrounds []int
	for tile := 2; tile <= 131072; tile *= 2 {
		cell := regexp.MustCompile(fmt.Sprintf(`\n│\x1b\[38;5;(\d+);48;5;(\d+)m%-7d\x1b\[m│`, tile))
		match := cell.FindStringSubmatch(frameOf(style{colors: fullPalette}, view{game: gameOn(webRules, board{{tile}})}, windowSize{}))
		if match == nil {
			t.Fatalf("%d is not coloured across its cell", tile)
		}
		text, _ := strconv.Atoi(match[1])
		background, _ := strconv.Atoi(match[2])
		if min(text, background) < 16 {
			t.Fatalf("%d uses a colour that themes change", tile)
		}
		a, b := luminance(text)+0.05, luminance(background)+0.05
		if contrast := max(a/b, b/a); contrast < 4.5 {
			t.Errorf("%d has a contrast of %.2f", tile, contrast)
		}
		for i, earlier := range backgrounds {
			distance := colorDistance(earlier, background)
			if distance < 20 || (i == len(backgrounds)-1 && distance < 40) {
				t.Errorf("%d and %d are only %.0f apart", 2<<i, tile, distance)
			}
		}
		backgrounds = append(backgrounds, background)
	}
}
