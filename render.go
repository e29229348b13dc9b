package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The clear-screen codes. Each frame overwrites the last and erases what is
// left of it: erasing the whole screen would flicker and fill the scrollback.
const (
	cursorHome  = "\x1b[H"
	eraseLine   = "\x1b[K" // from the cursor to the end of the line
	eraseScreen = "\x1b[J" // from the cursor to the end of the screen
)

// The original's screen is the smallest that can be played on.
const minWidth, minHeight = 33, 12

// A view is the state that a frame shows.
type view struct {
	game        *game
	asking      bool             // the restart question is open
	canContinue bool             // C would show a saved game
	bests       map[*ruleSet]int // nil where saving is off
	notSaved    error
	notices     []phrase
}

// A style is the way that frames are drawn.
type style struct {
	language language
	color    bool
	ascii    bool
}

// A windowSize is counted in columns and rows. Zero means unknown.
type windowSize struct{ width, height int }

func (w windowSize) tooSmall() bool {
	return 0 < w.width && w.width < minWidth || 0 < w.height && w.height < minHeight
}

// A row is a line of text below the grid.
type row struct {
	text   string
	urgent bool // stays in a window too short for every row
}

type gridGlyphs struct{ top, middle, bottom, bar string }

// Where box glyphs are double width the grid stays aligned, because every row
// has five of them. That is why the hyphens stay hyphens.
var (
	boxGrid = gridGlyphs{
		top:    "┌-------┬-------┬-------┬-------┐",
		middle: "├-------┼-------┼-------┼-------┤",
		bottom: "└-------┴-------┴-------┴-------┘",
		bar:    "│",
	}
	asciiGrid = gridGlyphs{top: asciiRule, middle: asciiRule, bottom: asciiRule, bar: "|"}
)

const asciiRule = "+-------+-------+-------+-------+"

// Colours come from the part of the 256-colour palette that themes leave alone.
const black, white = 16, 231

var tileColors = map[int]string{
	2: paint(black, 252), 4: paint(black, 222), 8: paint(black, 208), 16: paint(white, 160),
	32: paint(black, 218), 64: paint(white, 127), 128: paint(black, 147), 256: paint(white, 26),
	512: paint(black, 117), 1024: paint(white, 28), 2048: paint(black, 226), 4096: paint(white, 93),
	8192: paint(black, 43), 16384: paint(white, 94), 32768: paint(black, 154), 65536: paint(white, 24),
	131072: paint(black, 201),
}

const resetColor = "\x1b[m"

func paint(text, background int) string {
	return fmt.Sprintf("\x1b[38;5;%d;48;5;%dm", text, background)
}

// screenFrame returns the codes and text that draw v over the previous frame.
func (s style) screenFrame(v view, window windowSize) string {
	var lines []string
	if window.tooSmall() {
		lines = fit([]row{{text: s.say(sayTooSmall)}}, window)
	} else {
		lines = s.grid(&v.game.board)
		below := windowSize{window.width, max(window.height-len(lines), 0)}
		lines = append(lines, fit(s.rowsBelowGrid(v), below)...)
	}

	var frame strings.Builder
	frame.Grow(1200)
	frame.WriteString(cursorHome)
	for i, line := range lines {
		// Erasing after a glyph in the last column would erase that glyph.
		if window.width > 0 && widest(line) >= window.width {
			frame.WriteString(eraseLine + line)
		} else {
			frame.WriteString(line)
			frame.WriteString(eraseLine)
		}
		if i+1 == window.height {
			return frame.String() // a new line here would scroll
		}
		frame.WriteString("\r\n")
	}
	frame.WriteString(eraseScreen)
	return frame.String()
}

// plainFrame returns rows 1 to 14, with no cursor codes.
func (s style) plainFrame(v view) []string {
	return append(s.grid(&v.game.board), texts(s.figures(v))...)
}

// plainNotices returns what a player must be told that no plain frame shows.
func (s style) plainNotices(v view) []string {
	lines := texts(s.notices(v))
	if v.canContinue {
		lines = append(lines, s.say(helpContinue))
	}
	return lines
}

// finalFrame returns the board and figures that stay behind on exit.
func (s style) finalFrame(v view) []string {
	const messageRow = 13 // left out, for it speaks of keys
	return slices.Delete(s.plainFrame(v), messageRow-1, messageRow)
}

// farewell says what became of the game, where there is something to say.
func (s style) farewell(v view) []string {
	switch {
	case v.notSaved != nil:
		return []string{s.notSaved(v.notSaved)}
	case v.bests != nil && v.game.underWay():
		return []string{s.say(saySaved)}
	}
	return nil
}

// grid returns rows 1 to 9.
func (s style) grid(b *board) []string {
	glyphs := boxGrid
	if s.ascii {
		glyphs = asciiGrid
	}
	lines := []string{glyphs.top}
	for _, tiles := range b {
		lines = append(lines, s.tileRow(tiles, glyphs.bar), glyphs.middle)
	}
	lines[len(lines)-1] = glyphs.bottom
	return lines
}

func (s style) tileRow(tiles [4]int, bar string) string {
	line := append(make([]byte, 0, 160), bar...)
	for _, tile := range tiles {
		cell := []byte("       ")
		if tile != 0 {
			copy(cell, strconv.Itoa(tile))
		}
		if tile != 0 && s.color {
			line = append(line, tileColors[tile]+string(cell)+resetColor...)
		} else {
			line = append(line, cell...)
		}
		line = append(line, bar...)
	}
	return string(line)
}

func (s style) rowsBelowGrid(v view) []row {
	rows := append(s.figures(v), s.help(v)...)
	if v.game.rules != originalRules {
		rows = append(rows, row{text: s.say(sayRules) + v.game.rules.name})
	}
	return append(rows, s.notices(v)...)
}

// figures returns rows 10 to 14. The original's score is its largest tile.
func (s style) figures(v view) []row {
	g := v.game
	points := s.say(sayPoints) + strconv.Itoa(g.points)
	if v.bests != nil {
		points += fmt.Sprintf(s.say(sayBest), v.bests[g.rules])
	}
	return []row{
		{text: s.say(sayScore) + strconv.Itoa(g.board.largestTile())},
		{text: s.say(sayMoves) + strconv.Itoa(g.moves)},
		{text: s.say(sayEmptyCells) + strconv.Itoa(g.board.emptyCells())},
		{text: s.say(message(v)), urgent: v.asking || g.ended()},
		{text: points},
	}
}

// message returns row 13.
func message(v view) phrase {
	won, over := v.game.board.won(), v.game.board.over()
	switch {
	case v.asking:
		return sayRestart
	case won && over:
		return sayWonAndOver
	case won:
		return sayWon
	case over:
		return sayOver
	}
	return phrase{}
}

// help lists the keys that act now.
func (s style) help(v view) []row {
	if v.asking {
		return []row{{text: s.say(helpAnswer)}}
	}
	play := helpMoveAndUndo
	switch {
	case v.game.ended():
		play = helpUndo
	case v.game.moves == 0:
		play = helpMove
	}
	rows := []row{{text: s.say(play)}, {text: s.say(helpLeave)}}
	if v.canContinue && v.game.underWay() {
		rows = append(rows, row{text: s.say(helpOlder)})
	} else if v.canContinue {
		rows = append(rows, row{text: s.say(helpContinue)})
	}
	return rows
}

func (s style) notices(v view) (rows []row) {
	if v.notSaved != nil {
		rows = append(rows, row{text: s.notSaved(v.notSaved), urgent: true})
	}
	for _, notice := range v.notices {
		rows = append(rows, row{text: s.printable(s.say(notice))})
	}
	return rows
}

func (s style) notSaved(err error) string {
	return s.printable(s.say(sayNotSaved) + s.say(causeOf(err)))
}

func (s style) say(p phrase) string { return p[s.language] }

// printable keeps text from outside, such as a file's name, from reaching the
// terminal as control codes. Outside UTF-8, any byte past ASCII could be one.
func (s style) printable(text string) string {
	asciiOnly := s.ascii && s.language == english
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || asciiOnly && r > unicode.MaxASCII {
			return '?'
		}
		return r
	}, text)
}

func texts(rows []row) (lines []string) {
	for _, r := range rows {
		lines = append(lines, r.text)
	}
	return lines
}

// fit returns the lines of rows that space can hold. Long rows are folded;
// then lines give way from the bottom up, except the start of an urgent row.
func fit(rows []row, space windowSize) []string {
	folded := make([]row, 0, len(rows))
	for _, r := range rows {
		for space.width > 0 && widest(r.text) > space.width {
			head, rest := fold(r.text, space.width)
			if head == "" {
				return nil // not even one glyph fits
			}
			folded = append(folded, row{head, r.urgent})
			r = row{text: rest}
		}
		folded = append(folded, r)
	}
	for i := len(folded) - 1; space.height > 0 && len(folded) > space.height && i >= 0; i-- {
		if !folded[i].urgent {
			folded = slices.Delete(folded, i, i+1)
		}
	}
	return texts(folded)
}

// fold splits text so that the head fits in width, at a space if there is one.
func fold(text string, width int) (head, rest string) {
	for i, r := range text {
		if r == ' ' && i > 0 {
			head, rest = text[:i], text[i+1:]
		}
		if width -= widest(string(r)); width < 0 {
			if head == "" {
				return text[:i], text[i:]
			}
			return head, rest
		}
	}
	return text, ""
}

// widest returns the most columns that text can take: two for any glyph past
// ASCII, and none for a colour code.
func widest(text string) (columns int) {
	inCode := false
	for _, r := range text {
		switch {
		case inCode || r == esc:
			inCode = r != 'm'
		case r > unicode.MaxASCII:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
