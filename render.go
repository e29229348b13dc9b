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
	game           *game
	askingRestart  bool // the restart question is open
	canUndoRestart bool // U takes the restart back
	savingOn       bool
	bestScore      int    // the most merge points under the game's rules, where saving is on
	browseHelp     phrase // empty unless C is on offer
	saveErr        error
	notices        []phrase
}

// message returns row 13.
func (v view) message() phrase {
	won, over := v.game.board.won(), v.game.board.noMovesLeft()
	switch {
	case v.askingRestart:
		return msgRestartPrompt
	case won && over:
		return msgWonAndGameOver
	case won:
		return msgWon
	case over:
		return msgGameOver
	}
	return phrase{}
}

func (v view) messageMustShow() bool { return v.askingRestart || v.game.ended() }

// reservedLines counts the rows whose first line stays in a short window, where
// the others give way from the bottom up.
func (v view) reservedLines() (count int) {
	if v.messageMustShow() {
		count++
	}
	if v.saveErr != nil {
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

func (s style) translate(p phrase) string { return p[s.language] }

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
	asciiGrid = gridGlyphs{top: asciiBorder, middle: asciiBorder, bottom: asciiBorder, bar: "|"}
)

const (
	asciiBorder  = "+-------+-------+-------+-------+"
	blankCell    = "       "
	maxGridWidth = minWidth + 5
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
	colorCode(black, 252), colorCode(black, 222), colorCode(black, 208), colorCode(white, 160), // 2 to 16
	colorCode(black, 218), colorCode(white, 127), colorCode(black, 147), colorCode(white, 26), // 32 to 256
	colorCode(black, 117), colorCode(white, 28), colorCode(black, 226), colorCode(white, 93), // 512 to 4096
	colorCode(black, 43), colorCode(white, 94), colorCode(black, 154), colorCode(white, 24), // 8192 to 65536
	colorCode(black, 201),
}}

// The Linux console has seven backgrounds besides black. Here they are white,
// blue, green, red, cyan, magenta and yellow, under black or bold white.
// The newest tile is not marked, because that console shows underline as a colour.
var basicPalette = &palette{codes: []string{
	"\x1b[30;47m", "\x1b[1;37;44m", "\x1b[30;42m", "\x1b[1;37;41m", "\x1b[30;46m", "\x1b[1;37;45m", "\x1b[1;37;43m",
}}

func colorCode(text, background int) string {
	return fmt.Sprintf("\x1b[38;5;%d;48;5;%dm", text, background)
}

func (p *palette) code(tile int) string {
	return p.codes[bits.TrailingZeros(uint(tile/2))%len(p.codes)]
}

// A renderer appends each frame to the same buffer, so a frame is good until
// the next is made.
type renderer struct {
	style
	frame     []byte
	lineEnd   string
	width     int // of the window
	linesLeft int // lines left in it, less those kept for urgent rows
}

// screenFrame returns the codes and text that draw v over the previous frame.
func (r *renderer) screenFrame(v view, window windowSize) []byte {
	r.begin(window, eraseLine+"\r\n")
	r.print(resetColor, cursorHome) // whatever colours another program left on
	if window.tooSmall() {
		r.row(r.translate(msgTooSmall.with(minWidth, minHeight)))
	} else {
		r.linesLeft -= v.reservedLines()
		r.grid(v.game.board, v.game.newTile)
		r.statistics(v.game)
		r.highlightedMessage(v)
		r.points(v)
		r.notices(v)
		r.help(v)
		r.ruleSetName(v.game)
	}
	if r.linesLeft == 0 {
		return bytes.TrimSuffix(r.frame, []byte("\r\n")) // a new line here would scroll
	}
	r.print(eraseScreen)
	return r.frame
}

// plainFrame returns rows 1 to 14, with no cursor codes.
func (r *renderer) plainFrame(v view) []byte {
	r.beginPlain()
	r.grid(v.game.board, nowhere)
	r.statistics(v.game)
	r.row(r.translate(v.message()))
	r.points(v)
	return r.frame
}

// plainNotices returns what a player must be told that no plain frame shows.
func (r *renderer) plainNotices(v view) []byte {
	r.beginPlain()
	r.notices(v)
	r.browseHelp(v)
	return r.frame
}

// finalBoard returns the board that stays behind when the full screen is given back.
func (r *renderer) finalBoard(v view) []byte {
	r.beginPlain()
	r.grid(v.game.board, nowhere)
	r.statistics(v.game)
	r.points(v)
	return r.frame
}

// rulesAndSeed returns all that it takes to deal the game again.
func (r *renderer) rulesAndSeed(g *game) []byte {
	r.beginPlain()
	r.ruleSetName(g)
	r.rowf(msgSeed, g.seed)
	return r.frame
}

// grid draws rows 1 to 9, and marks the tile at newest.
func (r *renderer) grid(b board, newTile location) {
	glyphs := boxGrid
	if r.ascii {
		glyphs = asciiGrid
	}
	border := glyphs.top
	for row, tiles := range b {
		r.line(maxGridWidth, "", border)
		lineEnd := r.beginLine(maxGridWidth)
		for column, tile := range tiles {
			r.print(glyphs.bar)
			r.cell(tile, location{row, column} == newTile)
		}
		r.print(glyphs.bar, lineEnd)
		border = glyphs.middle
	}
	r.line(maxGridWidth, "", glyphs.bottom)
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

// statistics draws rows 10 to 12. The original's score is its largest tile.
func (r *renderer) statistics(g *game) {
	r.rowf(msgScore, g.board.largestTile())
	r.rowf(msgMoves, g.moves)
	r.rowf(msgEmptyCells, g.board.emptyCells())
}

// highlightedMessage draws row 13 for the full screen.
func (r *renderer) highlightedMessage(v view) {
	text, color := r.translate(v.message()), ""
	if text != "" && r.colors != nil {
		color = reverseVideo
	}
	if v.messageMustShow() {
		r.linesLeft++ // the line that was kept for it
	}
	r.coloredRow(color, text)
}

// points draws row 14.
func (r *renderer) points(v view) {
	if v.savingOn {
		r.rowf(msgPointsAndBest, v.game.points, v.bestScore)
	} else {
		r.rowf(msgPoints, v.game.points)
	}
}

func (r *renderer) notices(v view) {
	asciiOnly := r.ascii && r.language == english
	if v.saveErr != nil {
		r.linesLeft++ // the line that was kept for it
		r.row(printable(r.translate(msgNotSaved.with(causeOf(v.saveErr))), asciiOnly))
	}
	for _, notice := range v.notices {
		r.row(printable(r.translate(notice), asciiOnly))
	}
}

// help draws the keys that act now.
func (r *renderer) help(v view) {
	switch {
	case v.askingRestart:
		r.row(r.translate(helpAnswer))
		return
	case v.canUndoRestart:
		r.row(r.translate(helpUndoRestart))
	case v.game.ended():
		r.row(r.translate(helpUndo))
	case v.game.moves == 0:
		r.row(r.translate(helpMove))
	default:
		r.row(r.translate(helpMoveAndUndo))
	}
	r.row(r.translate(helpRestartAndQuit))
	r.browseHelp(v)
}

func (r *renderer) browseHelp(v view) {
	if v.browseHelp != (phrase{}) {
		r.row(r.translate(v.browseHelp))
	}
}

func (r *renderer) ruleSetName(g *game) {
	if g.rules != originalRules {
		r.rowf(msgRules, g.rules.name)
	}
}

func (r *renderer) begin(window windowSize, lineEnd string) {
	r.frame, r.lineEnd = r.frame[:0], lineEnd
	r.width, r.linesLeft = cmp.Or(window.width, unlimited), cmp.Or(window.height, unlimited)
}

func (r *renderer) beginPlain() { r.begin(windowSize{}, "\n") }

func (r *renderer) row(text string) { r.coloredRow("", text) }

func (r *renderer) rowf(format phrase, args ...any) { r.row(fmt.Sprintf(r.translate(format), args...)) }

// coloredRow draws text below the grid, folded to the window, as far as there is room.
func (r *renderer) coloredRow(color, text string) {
	for r.linesLeft > 0 {
		head, rest := wrap(text, r.width)
		r.line(maxWidth(head), color, head)
		if rest == "" {
			return
		}
		text = rest
	}
}

// line draws a line that takes at most so many columns.
func (r *renderer) line(columns int, color, text string) {
	lineEnd := r.beginLine(columns)
	r.printColored(color, text)
	r.print(lineEnd)
}

// beginLine returns what must end the line.
func (r *renderer) beginLine(columns int) (lineEnd string) {
	r.linesLeft--
	if columns < r.width {
		return r.lineEnd
	}
	r.print(eraseLine) // after a glyph in the last column, it would erase that glyph
	return "\r\n"
}

func (r *renderer) printColored(color, text string) {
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
