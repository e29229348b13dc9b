package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// These clear-screen codes let a new frame be drawn over the old one. The cursor
// goes to the top left corner, the new text overwrites the old, and any old text
// that is left over is erased. Clearing the whole screen before each frame would
// flicker, and would fill the scrollback of some terminals.
const (
	cursorHome  = "\x1b[H"
	eraseLine   = "\x1b[K" // from the cursor to the end of the line
	eraseScreen = "\x1b[J" // from the cursor to the end of the screen
)

// gridWidth and gridHeight are the size of the grid, in columns and rows.
const gridWidth, gridHeight = 33, 9

// minWidth and minHeight are the smallest window that holds the grid with the three
// rows of statistics below it.
const minWidth, minHeight = gridWidth, gridHeight + 3

// unlimited is used as the width or height when the output has no known limit.
const unlimited = 1 << 30

// A view holds everything that one frame shows.
type view struct {
	game           *game
	askingRestart  bool // the restart prompt is waiting for an answer
	canUndoRestart bool // the U key would bring back the game from before a restart
	savingOn       bool
	bestScore      int    // the highest merge points for this rule set; shown only if savingOn
	browseHelp     phrase // the help line for the C key; empty to show none
	saveErr        error  // why the game is not saved; nil if nothing went wrong
	notices        []phrase
}

// message returns the restart prompt or the result of the game, if there is one.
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

// messageMustShow reports whether the message is important enough to be shown even
// in a window that is too short for the whole frame.
func (v view) messageMustShow() bool { return v.askingRestart || v.game.ended() }

// reservedLines returns how many lines to set aside for text that must always be
// visible: one for an important message, and one for "Not saved". In a short window
// the other text is dropped to make space, starting from the bottom.
func (v view) reservedLines() (count int) {
	if v.messageMustShow() {
		count++
	}
	if v.saveErr != nil {
		count++
	}
	return count
}

// A style holds the choices about how frames look.
type style struct {
	language language
	colors   *palette // nil for no colour
	ascii    bool     // draw the grid with + - | instead of box-drawing characters
}

func (s style) translate(p phrase) string { return p[s.language] }

// A windowSize is measured in columns and rows. Zero means that the size is
// unknown.
type windowSize struct{ width, height int }

// shortAndWide reports whether the text goes beside the grid instead of below it.
// That suits the terminal panel of an editor. A window of 18 rows or more has room
// for the usual text below the grid.
func (w windowSize) shortAndWide() bool {
	return gridHeight <= w.height && w.height < 18 && w.width >= textIndent+minWidth
}

// tooSmall reports whether the text fits neither below the grid nor beside it.
func (w windowSize) tooSmall() bool {
	return !w.shortAndWide() && (0 < w.width && w.width < minWidth || 0 < w.height && w.height < minHeight)
}

// gridGlyphs holds the three kinds of horizontal border, and the bar between cells.
type gridGlyphs struct{ top, middle, bottom, bar string }

// Some East Asian terminals draw each box-drawing character two columns wide. Every
// line of the grid has exactly five such characters, so all the lines grow equally
// and the cells stay aligned. That is why the borders use the ASCII hyphen: with "─"
// they would grow more than the lines between them.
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
	maxGridWidth = gridWidth + 5 // when the five box-drawing characters are double width
)

// textIndent is the number of columns to the left of text that is beside the grid.
// It leaves a gap even if the grid is maxGridWidth wide.
const textIndent = 40

// These strings are used to draw text beside the grid.
var (
	toLeftEdge = cursorToColumn(0)
	toText     = cursorToColumn(textIndent)
	eraseGap   = cursorToColumn(gridWidth) + strings.Repeat(" ", textIndent-gridWidth) // blanks the columns between grid and text
	belowGrid  = strings.Repeat(" ", gridWidth)                                        // takes the place of a grid line when the text is longer than the grid
)

// cursorToColumn returns the escape code that moves the cursor to a column of its
// line, without erasing anything. The leftmost column is 0.
func cursorToColumn(column int) string { return fmt.Sprintf("\x1b[%dG", column+1) }

const (
	resetColor       = "\x1b[m"
	reverseVideo     = "\x1b[7m"
	boldUnderlineOn  = "\x1b[1;4m"
	boldUnderlineOff = "\x1b[22;24m"
)

// A palette holds the colours of the tiles.
type palette struct {
	codes        []string // escape codes for the tiles 2, 4, 8 and so on; reused from the start if too few
	marksNewTile bool     // the number of the newest tile is bold and underlined
}

// black and white are indexes into the terminal's 256 colours.
const black, white = 16, 231

// fullPalette is for terminals with 256 colours. It avoids colours 0 to 15, because
// terminal themes change those.
var fullPalette = &palette{marksNewTile: true, codes: []string{
	colorCode(black, 252), colorCode(black, 222), colorCode(black, 208), colorCode(white, 160), // 2 to 16
	colorCode(black, 218), colorCode(white, 127), colorCode(black, 147), colorCode(white, 26), // 32 to 256
	colorCode(black, 117), colorCode(white, 28), colorCode(black, 226), colorCode(white, 93), // 512 to 4096
	colorCode(black, 43), colorCode(white, 94), colorCode(black, 154), colorCode(white, 24), // 8192 to 65536
	colorCode(black, 201),
}}

// basicPalette is for the Linux console, which has only seven background colours
// besides black. In order, they are white, blue, green, red, cyan, magenta and
// yellow, each with black or bold white text. The newest tile is not marked,
// because that console shows underline as a change of colour.
var basicPalette = &palette{codes: []string{
	"\x1b[30;47m", "\x1b[1;37;44m", "\x1b[30;42m", "\x1b[1;37;41m", "\x1b[30;46m", "\x1b[1;37;45m", "\x1b[1;37;43m",
}}

// colorCode returns the escape code that sets the text and background colours.
func colorCode(text, background int) string {
	return fmt.Sprintf("\x1b[38;5;%d;48;5;%dm", text, background)
}

// code returns the escape code that sets the colours of a tile.
func (p *palette) code(tile int) string {
	return p.codes[bits.TrailingZeros(uint(tile/2))%len(p.codes)]
}

// A renderer turns views into text for the terminal. It reuses one buffer, so the
// bytes that a method returns are valid only until the next call.
type renderer struct {
	style
	frame     []byte // the output so far
	lineEnd   string // what to write at the end of a line
	width     int    // the width of the window, in columns
	linesLeft int    // lines of the window that are neither used nor reserved
}

// screenFrame returns a frame for full-screen mode, which draws v over the previous
// frame.
func (r *renderer) screenFrame(v view, window windowSize) []byte {
	r.begin(window, eraseLine+"\r\n")
	r.print(resetColor, cursorHome) // another program may have left a colour on
	switch {
	case window.tooSmall():
		r.row(r.translate(msgTooSmall.with(minWidth, minHeight)))
	case window.shortAndWide():
		r.gridAndTextSideBySide(v, window)
	default:
		r.grid(v.game.board, v.game.newTile)
		r.text(v)
	}
	if r.linesLeft == 0 {
		return bytes.TrimSuffix(r.frame, []byte("\r\n")) // a line break on the last line would scroll the window
	}
	r.print(eraseScreen)
	return r.frame
}

// gridAndTextSideBySide draws the grid on the left and the text on the right. It
// draws the two parts separately, and then joins them line by line.
func (r *renderer) gridAndTextSideBySide(v view, window windowSize) {
	part := renderer{style: r.style, frame: make([]byte, 0, 1024)}
	part.beginPlain()
	part.grid(v.game.board, v.game.newTile)
	grid := string(part.frame)
	part.begin(windowSize{window.width - textIndent, window.height}, r.lineEnd)
	part.text(v)
	text := string(part.frame)

	for grid != "" || text != "" {
		var gridLine, textLine string
		gridLine, grid, _ = strings.Cut(grid, "\n")
		textLine, text, _ = strings.Cut(text, "\r\n")
		// A grid with double-width characters covers part of the gap. So erase the
		// gap before drawing the grid, or the grid's right edge would be erased.
		r.print(eraseGap, toLeftEdge, cmp.Or(gridLine, belowGrid))
		// Write the new text over the old. Erasing the old first would flicker.
		r.print(toText, cmp.Or(textLine, eraseLine), "\r\n")
		r.linesLeft--
	}
}

// plainFrame returns a frame for plain mode. It always has 14 lines, and no codes
// that move the cursor.
func (r *renderer) plainFrame(v view) []byte {
	r.beginPlain()
	r.grid(v.game.board, nowhere)
	r.statistics(v.game)
	r.row(r.translate(v.message()))
	r.points(v)
	return r.frame
}

// plainNotices returns the notices and the help line for the C key. They do not fit
// into the 14 lines of a plain frame, so the caller prints them separately.
func (r *renderer) plainNotices(v view) []byte {
	r.beginPlain()
	r.notices(v)
	r.browseHelp(v)
	return r.frame
}

// finalBoard returns the board and statistics to print when the program exits.
func (r *renderer) finalBoard(v view) []byte {
	r.beginPlain()
	r.grid(v.game.board, nowhere)
	r.statistics(v.game)
	r.points(v)
	return r.frame
}

// rulesAndSeed returns the lines that tell the player how to start the same game
// again.
func (r *renderer) rulesAndSeed(g *game) []byte {
	r.beginPlain()
	r.ruleSetName(g)
	r.rowf(msgSeed, g.seed)
	return r.frame
}

// grid draws the board, and marks the tile at newTile as the newest.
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

// text draws all of a full-screen frame except the grid.
func (r *renderer) text(v view) {
	r.linesLeft -= v.reservedLines()
	r.statistics(v.game)
	r.highlightedMessage(v)
	r.points(v)
	r.notices(v)
	r.help(v)
	r.ruleSetName(v.game)
	// Explain the score before the first move. Otherwise new players think that it
	// is broken, because most merges do not change it.
	if v.game.moves == 0 {
		r.row(r.translate(helpScore))
	}
}

// statistics draws the score, the number of moves and the number of empty cells. As
// in the original, the score is the largest tile.
func (r *renderer) statistics(g *game) {
	r.rowf(msgScore, g.board.largestTile())
	r.rowf(msgMoves, g.moves)
	r.rowf(msgEmptyCells, g.board.emptyCells())
}

// highlightedMessage draws the view's message, in reverse video if colour is on. If
// there is no message, it draws an empty row.
func (r *renderer) highlightedMessage(v view) {
	text, color := r.translate(v.message()), ""
	if text != "" && r.colors != nil {
		color = reverseVideo
	}
	if v.messageMustShow() {
		r.linesLeft++ // use the line that was reserved for the message
	}
	r.coloredRow(color, text)
}

// points draws the merge points, and the best score if saving is on.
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
		r.linesLeft++ // use the line that was reserved for "Not saved"
		r.row(printable(r.translate(msgNotSaved.with(causeOf(v.saveErr))), asciiOnly))
	}
	for _, notice := range v.notices {
		r.row(printable(r.translate(notice), asciiOnly))
	}
}

// help draws the key help. It lists only the keys that would do something now.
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

// begin empties the buffer to start a new frame.
func (r *renderer) begin(window windowSize, lineEnd string) {
	r.frame, r.lineEnd = r.frame[:0], lineEnd
	r.width, r.linesLeft = cmp.Or(window.width, unlimited), cmp.Or(window.height, unlimited)
}

func (r *renderer) beginPlain() { r.begin(windowSize{}, "\n") }

func (r *renderer) row(text string) { r.coloredRow("", text) }

func (r *renderer) rowf(format phrase, args ...any) { r.row(fmt.Sprintf(r.translate(format), args...)) }

// coloredRow draws one row of text, wrapping it if the window is too narrow. Any
// part that falls below the bottom of the window is dropped.
func (r *renderer) coloredRow(color, text string) {
	for r.linesLeft > 0 {
		head, rest := wrap(text, r.width)
		r.line(maxTextWidth(head), color, head)
		if rest == "" {
			return
		}
		text = rest
	}
}

// line draws text on a single line. columns is the greatest width that the text can
// have on the screen.
func (r *renderer) line(columns int, color, text string) {
	lineEnd := r.beginLine(columns)
	r.printColored(color, text)
	r.print(lineEnd)
}

// beginLine starts a line of text that is at most columns wide, and returns what
// the caller must write after the text.
func (r *renderer) beginLine(columns int) (lineEnd string) {
	r.linesLeft--
	if columns < r.width {
		return r.lineEnd
	}
	// The text may reach the last column. The cursor then stays on the last
	// character, and eraseLine would erase that character. So erase the old line
	// first.
	r.print(eraseLine)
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
