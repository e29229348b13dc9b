package main

import (
	"bytes"
	"fmt"
	"math/bits"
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
	game          *game
	asking        bool // the restart question is open
	undoesRestart bool // U takes the restart back
	saving        bool
	best          int    // the most merge points under the game's rules, where saving is on
	helpForC      phrase // empty unless C is on offer
	notSaved      error
	notices       []phrase
}

// A style is the way that frames are drawn.
type style struct {
	language language
	colors   palette // nil for none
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
	color  string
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

const (
	asciiRule  = "+-------+-------+-------+-------+"
	blankCell  = "       "
	widestGrid = minWidth + 5
)

const resetColor, reverseVideo = "\x1b[m", "\x1b[7m"

// A palette holds the colour codes of the tiles from 2 up, and then repeats.
type palette []string

// These colours come from the part of the 256 that themes leave alone.
const black, white = 16, 231

var fullPalette = palette{
	paint(black, 252), paint(black, 222), paint(black, 208), paint(white, 160), // 2 to 16
	paint(black, 218), paint(white, 127), paint(black, 147), paint(white, 26), // 32 to 256
	paint(black, 117), paint(white, 28), paint(black, 226), paint(white, 93), // 512 to 4096
	paint(black, 43), paint(white, 94), paint(black, 154), paint(white, 24), // 8192 to 65536
	paint(black, 201),
}

// The Linux console has seven backgrounds besides black. Here they are white,
// blue, green, red, cyan, magenta and yellow, under black or bold white.
var basicPalette = palette{
	"\x1b[30;47m", "\x1b[1;37;44m", "\x1b[30;42m", "\x1b[1;37;41m", "\x1b[30;46m", "\x1b[1;37;45m", "\x1b[1;37;43m",
}

func paint(text, background int) string {
	return fmt.Sprintf("\x1b[38;5;%d;48;5;%dm", text, background)
}

func (p palette) code(tile int) string {
	if tile == 0 || p == nil {
		return ""
	}
	return p[bits.TrailingZeros(uint(tile/2))%len(p)]
}

// reset returns the code that ends a colour, if there is one.
func reset(color string) string {
	if color == "" {
		return ""
	}
	return resetColor
}

// A renderer appends each frame to the same buffer, so a frame is good until
// the next is made.
type renderer struct {
	style
	frame     []byte
	lines     int   // in the frame so far
	rows      []row // wait to be fitted below them
	window    windowSize
	overwrite bool // the frame is drawn over the previous one
}

func (r *renderer) begin(window windowSize, overwrite bool) {
	*r = renderer{style: r.style, frame: r.frame[:0], rows: r.rows[:0], window: window, overwrite: overwrite}
}

// screenFrame returns the codes and text that draw v over the previous frame.
func (r *renderer) screenFrame(v view, window windowSize) []byte {
	r.begin(window, true)
	r.frame = append(r.frame, resetColor+cursorHome...) // whatever colours another program left on
	if window.tooSmall() {
		r.addRow(r.say(sayTooSmall.with(minWidth, minHeight)))
	} else {
		r.grid(&v.game.board)
		r.figures(v)
		r.help(v)
		r.rules(v.game)
		r.notices(v)
	}
	if r.finish(); r.lines == window.height && r.lines > 0 {
		return bytes.TrimSuffix(r.frame, []byte("\r\n")) // a new line here would scroll
	}
	r.frame = append(r.frame, eraseScreen...)
	return r.frame
}

// plainFrame returns rows 1 to 14, with no cursor codes.
func (r *renderer) plainFrame(v view) []byte {
	r.begin(windowSize{}, false)
	r.grid(&v.game.board)
	r.figures(v)
	return r.finish()
}

// plainNotices returns what a player must be told that no plain or final frame shows.
func (r *renderer) plainNotices(v view) []byte {
	r.begin(windowSize{}, false)
	r.notices(v)
	r.addRow(r.say(v.helpForC))
	return r.finish()
}

// finalFrame returns what stays behind on exit: all that it takes to deal the
// game again, and the board if no plain frame has left it there.
func (r *renderer) finalFrame(v view, withBoard bool) []byte {
	r.begin(windowSize{}, false)
	if withBoard {
		r.grid(&v.game.board)
		r.figures(v)
		r.rows = slices.Delete(r.rows, 3, 4) // the message, which speaks of keys
	}
	r.rules(v.game)
	r.addRow(r.say(saySeed) + strconv.FormatUint(v.game.seed, 10))
	return r.finish()
}

// grid draws rows 1 to 9.
func (r *renderer) grid(b *board) {
	glyphs := boxGrid
	if r.ascii {
		glyphs = asciiGrid
	}
	rule := glyphs.top
	for _, tiles := range b {
		r.line(widestGrid, rule)
		parts := make([]string, 0, 21)
		for _, tile := range tiles {
			number := ""
			if tile != 0 {
				number = strconv.Itoa(tile)
			}
			color := r.colors.code(tile)
			parts = append(parts, glyphs.bar, color, number, blankCell[len(number):], reset(color))
		}
		r.line(widestGrid, append(parts, glyphs.bar)...)
		rule = glyphs.middle
	}
	r.line(widestGrid, glyphs.bottom)
}

// figures adds rows 10 to 14. The original's score is its largest tile.
func (r *renderer) figures(v view) {
	g, news := v.game, row{text: r.say(message(v)), urgent: v.asking || v.game.ended()}
	if news.text != "" && r.overwrite && r.colors != nil {
		news.color = reverseVideo
	}
	points := r.say(sayPoints) + strconv.Itoa(g.points)
	if v.saving {
		points += r.say(sayBest) + strconv.Itoa(v.best) + r.say(sayBestEnd) // Sprintf would slow every key
	}
	r.rows = append(r.rows,
		row{text: r.say(sayScore) + strconv.Itoa(g.board.largestTile())},
		row{text: r.say(sayMoves) + strconv.Itoa(g.moves)},
		row{text: r.say(sayEmptyCells) + strconv.Itoa(g.board.emptyCells())},
		news,
		row{text: points},
	)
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

// help adds the keys that act now.
func (r *renderer) help(v view) {
	switch {
	case v.asking:
		r.addRow(r.say(helpAnswer))
		return
	case v.game.ended():
		r.addRow(r.say(helpUndo))
	case v.undoesRestart:
		r.addRow(r.say(helpUndoRestart))
	case v.game.moves == 0:
		r.addRow(r.say(helpMove))
	default:
		r.addRow(r.say(helpMoveAndUndo))
	}
	r.addRow(r.say(helpLeave))
	r.addRow(r.say(v.helpForC))
}

func (r *renderer) rules(g *game) {
	if g.rules != originalRules {
		r.addRow(r.say(sayRules) + g.rules.name)
	}
}

func (r *renderer) notices(v view) {
	if v.notSaved != nil {
		r.rows = append(r.rows, row{text: r.printable(r.say(sayNotSaved) + r.say(causeOf(v.notSaved))), urgent: true})
	}
	for _, notice := range v.notices {
		r.addRow(r.printable(r.say(notice)))
	}
}

func (r *renderer) addRow(text string) {
	if text != "" {
		r.rows = append(r.rows, row{text: text})
	}
}

// finish draws the rows that the window can hold. Long rows are folded; then
// lines give way from the bottom up, except the start of an urgent row.
func (r *renderer) finish() []byte {
	for i := 0; i < len(r.rows); i++ {
		if long := r.rows[i]; r.window.width > 0 && widest(long.text) > r.window.width {
			head, rest := fold(long.text, r.window.width)
			if head == "" {
				return r.frame // not even one glyph fits
			}
			r.rows = slices.Replace(r.rows, i, i+1, row{text: head, urgent: long.urgent, color: long.color}, row{text: rest, color: long.color})
		}
	}
	for i := len(r.rows) - 1; r.window.height > 0 && r.lines+len(r.rows) > r.window.height; i-- {
		if !r.rows[i].urgent {
			r.rows = slices.Delete(r.rows, i, i+1)
		}
	}
	for _, row := range r.rows {
		r.line(widest(row.text), row.color, row.text, reset(row.color))
	}
	return r.frame
}

// line appends a line that takes at most so many columns.
func (r *renderer) line(columns int, parts ...string) {
	end := "\n"
	if r.overwrite {
		end = eraseLine + "\r\n"
	}
	if 0 < r.window.width && r.window.width <= columns {
		// Erasing after a glyph in the last column would erase that glyph.
		r.frame, end = append(r.frame, eraseLine...), "\r\n"
	}
	for _, part := range parts {
		r.frame = append(r.frame, part...)
	}
	r.frame = append(r.frame, end...)
	r.lines++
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

// widest returns the most columns that text can take: two for any glyph past ASCII.
func widest(text string) (columns int) {
	for _, r := range text {
		if columns++; r > unicode.MaxASCII {
			columns++
		}
	}
	return columns
}
