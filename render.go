package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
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

// unlimited is more columns or rows than any frame takes.
const unlimited = 1 << 30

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

// message returns row 13.
func (v view) message() phrase {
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

func (v view) messageIsUrgent() bool { return v.asking || v.game.ended() }

// urgentRows counts the rows whose first line stays in a short window, where
// the others give way from the bottom up.
func (v view) urgentRows() (count int) {
	if v.messageIsUrgent() {
		count++
	}
	if v.notSaved != nil {
		count++
	}
	return count
}

// A style is the way that frames are drawn.
type style struct {
	language language
	colors   *palette // nil for none
	ascii    bool
}

func (s style) say(p phrase) string { return p[s.language] }

// A windowSize is counted in columns and rows. Zero means unknown.
type windowSize struct{ width, height int }

func (w windowSize) tooSmall() bool {
	return 0 < w.width && w.width < minWidth || 0 < w.height && w.height < minHeight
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

const (
	resetColor       = "\x1b[m"
	reverseVideo     = "\x1b[7m"
	boldUnderlineOn  = "\x1b[1;4m"
	boldUnderlineOff = "\x1b[22;24m"
)

// A palette holds the colours of the tiles.
type palette struct {
	codes        []string // for the tiles 2, 4, 8 and so on; the list repeats if it is too short
	marksNewTile bool     // the number of the newest tile is bold and underlined
}

// These colours come from the part of the 256 that themes leave alone.
const black, white = 16, 231

var fullPalette = &palette{marksNewTile: true, codes: []string{
	paint(black, 252), paint(black, 222), paint(black, 208), paint(white, 160), // 2 to 16
	paint(black, 218), paint(white, 127), paint(black, 147), paint(white, 26), // 32 to 256
	paint(black, 117), paint(white, 28), paint(black, 226), paint(white, 93), // 512 to 4096
	paint(black, 43), paint(white, 94), paint(black, 154), paint(white, 24), // 8192 to 65536
	paint(black, 201),
}}

// The Linux console has seven backgrounds besides black. Here they are white,
// blue, green, red, cyan, magenta and yellow, under black or bold white.
// The newest tile is not marked, because that console shows underline as a colour.
var basicPalette = &palette{codes: []string{
	"\x1b[30;47m", "\x1b[1;37;44m", "\x1b[30;42m", "\x1b[1;37;41m", "\x1b[30;46m", "\x1b[1;37;45m", "\x1b[1;37;43m",
}}

func paint(text, background int) string {
	return fmt.Sprintf("\x1b[38;5;%d;48;5;%dm", text, background)
}

func (p *palette) code(tile int) string {
	return p.codes[bits.TrailingZeros(uint(tile/2))%len(p.codes)]
}

// A renderer appends each frame to the same buffer, so a frame is good until
// the next is made.
type renderer struct {
	style
	frame   []byte
	lineEnd string
	width   int // of the window
	room    int // lines left in it, less those kept for urgent rows
}

// screenFrame returns the codes and text that draw v over the previous frame.
func (r *renderer) screenFrame(v view, window windowSize) []byte {
	r.begin(window, eraseLine+"\r\n")
	r.print(resetColor, cursorHome) // whatever colours another program left on
	if window.tooSmall() {
		r.row(r.say(sayTooSmall.with(minWidth, minHeight)))
	} else {
		r.room -= v.urgentRows()
		r.grid(v.game.board, v.game.dealt)
		r.figures(v.game)
		r.highlightedMessage(v)
		r.points(v)
		r.notices(v)
		r.help(v)
		r.rules(v.game)
	}
	if r.room == 0 {
		return bytes.TrimSuffix(r.frame, []byte("\r\n")) // a new line here would scroll
	}
	r.print(eraseScreen)
	return r.frame
}

// plainFrame returns rows 1 to 14, with no cursor codes.
func (r *renderer) plainFrame(v view) []byte {
	r.beginPlain()
	r.grid(v.game.board, nowhere)
	r.figures(v.game)
	r.row(r.say(v.message()))
	r.points(v)
	return r.frame
}

// plainNotices returns what a player must be told that no plain frame shows.
func (r *renderer) plainNotices(v view) []byte {
	r.beginPlain()
	r.notices(v)
	r.offerC(v)
	return r.frame
}

// finalBoard returns the board that stays behind when the full screen is given back.
func (r *renderer) finalBoard(v view) []byte {
	r.beginPlain()
	r.grid(v.game.board, nowhere)
	r.figures(v.game)
	r.points(v)
	return r.frame
}

// recipe returns all that it takes to deal the game again.
func (r *renderer) recipe(g *game) []byte {
	r.beginPlain()
	r.rules(g)
	r.rowf(saySeed, g.seed)
	return r.frame
}

// grid draws rows 1 to 9, and marks the tile at newest.
func (r *renderer) grid(b board, newest spot) {
	glyphs := boxGrid
	if r.ascii {
		glyphs = asciiGrid
	}
	rule := glyphs.top
	for row, tiles := range b {
		r.line(widestGrid, "", rule)
		lineEnd := r.beginLine(widestGrid)
		for column, tile := range tiles {
			r.print(glyphs.bar)
			r.cell(tile, spot{row, column} == newest)
		}
		r.print(glyphs.bar, lineEnd)
		rule = glyphs.middle
	}
	r.line(widestGrid, "", glyphs.bottom)
}

func (r *renderer) cell(tile int, isNew bool) {
	if tile == 0 {
		r.print(blankCell)
		return
	}
	number := strconv.Itoa(tile)
	padding := blankCell[len(number):]
	switch {
	case r.colors == nil:
		r.print(number, padding)
	case isNew && r.colors.marksNewTile:
		r.print(r.colors.code(tile), boldUnderlineOn, number, boldUnderlineOff, padding, resetColor)
	default:
		r.print(r.colors.code(tile), number, padding, resetColor)
	}
}

// figures draws rows 10 to 12. The original's score is its largest tile.
func (r *renderer) figures(g *game) {
	r.rowf(sayScore, g.board.largestTile())
	r.rowf(sayMoves, g.moves)
	r.rowf(sayEmptyCells, g.board.emptyCells())
}

// highlightedMessage draws row 13 for the full screen.
func (r *renderer) highlightedMessage(v view) {
	text, color := r.say(v.message()), ""
	if text != "" && r.colors != nil {
		color = reverseVideo
	}
	if v.messageIsUrgent() {
		r.room++ // the line that was kept for it
	}
	r.rowIn(color, text)
}

// points draws row 14.
func (r *renderer) points(v view) {
	if v.saving {
		r.rowf(sayPointsAndBest, v.game.points, v.best)
	} else {
		r.rowf(sayPoints, v.game.points)
	}
}

func (r *renderer) notices(v view) {
	asciiOnly := r.ascii && r.language == english
	if v.notSaved != nil {
		r.room++ // the line that was kept for it
		r.row(printable(r.say(sayNotSaved.with(causeOf(v.notSaved))), asciiOnly))
	}
	for _, notice := range v.notices {
		r.row(printable(r.say(notice), asciiOnly))
	}
}

// help draws the keys that act now.
func (r *renderer) help(v view) {
	switch {
	case v.asking:
		r.row(r.say(helpAnswer))
		return
	case v.undoesRestart:
		r.row(r.say(helpUndoRestart))
	case v.game.ended():
		r.row(r.say(helpUndo))
	case v.game.moves == 0:
		r.row(r.say(helpMove))
	default:
		r.row(r.say(helpMoveAndUndo))
	}
	r.row(r.say(helpLeave))
	r.offerC(v)
}

func (r *renderer) offerC(v view) {
	if v.helpForC != (phrase{}) {
		r.row(r.say(v.helpForC))
	}
}

func (r *renderer) rules(g *game) {
	if g.rules != originalRules {
		r.rowf(sayRules, g.rules.name)
	}
}

func (r *renderer) begin(window windowSize, lineEnd string) {
	r.frame, r.lineEnd = r.frame[:0], lineEnd
	r.width, r.room = cmp.Or(window.width, unlimited), cmp.Or(window.height, unlimited)
}

func (r *renderer) beginPlain() { r.begin(windowSize{}, "\n") }

func (r *renderer) row(text string) { r.rowIn("", text) }

func (r *renderer) rowf(format phrase, args ...any) { r.row(fmt.Sprintf(r.say(format), args...)) }

// rowIn draws text below the grid, folded to the window, as far as there is room.
func (r *renderer) rowIn(color, text string) {
	for r.room > 0 {
		head, rest := fold(text, r.width)
		r.line(widest(head), color, head)
		if rest == "" {
			return
		}
		text = rest
	}
}

// line draws a line that takes at most so many columns.
func (r *renderer) line(columns int, color, text string) {
	lineEnd := r.beginLine(columns)
	r.printIn(color, text)
	r.print(lineEnd)
}

// beginLine returns what must end the line.
func (r *renderer) beginLine(columns int) (lineEnd string) {
	r.room--
	if columns < r.width {
		return r.lineEnd
	}
	r.print(eraseLine) // after a glyph in the last column, it would erase that glyph
	return "\r\n"
}

func (r *renderer) printIn(color, text string) {
	if color == "" {
		r.print(text)
	} else {
		r.print(color, text, resetColor)
	}
}

func (r *renderer) print(parts ...string) {
	for _, part := range parts {
		r.frame = append(r.frame, part...)
	}
}
