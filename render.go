package main

// This file turns the state of the game into a frame. screenFrame does that in three
// steps:
//
//   - screenText (textrows.go) lists the rows of text, such as "Score: 8".
//   - fit (textrows.go) wraps those rows, and drops what the window has no room for.
//   - gridWithTextBelow or gridWithTextBeside writes the grid and the text to a buffer.
//
// The colours, and the output for plain mode and for quitting, are at the end.

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// These clear-screen codes let a new frame be drawn over the old one. cursorHome moves the
// cursor to the top left corner, and the new text then overwrites the old. eraseLine erases
// the old text to the right of each new line, and eraseScreen erases everything below the
// last line.
//
// A frame never clears the whole screen at once. That would flicker, and would fill the
// scrollback of some terminals.
const (
	cursorHome  = "\x1b[H"
	eraseLine   = "\x1b[K" // from the cursor to the end of the line
	eraseScreen = "\x1b[J" // from the cursor to the end of the screen
)

// A view holds everything that one frame shows.
type view struct {
	game             *game
	askingRestart    bool // the restart prompt is waiting for an answer
	canUndoRestart   bool // the U key would bring back the game from before a restart
	savingOn         bool
	bestScore        int    // the highest merge points for this rule set; shown only if savingOn
	browseHelp       phrase // the help line for the C key; empty to show none
	cNeedsTwoPresses bool   // the player has made so many moves that C must be pressed twice to switch games
	saveErr          error  // why the game is not saved; nil if nothing went wrong
	previousSaveErr  error  // why the game from before a restart is not saved; nil if nothing went wrong
	notices          []phrase
}

// A style holds the choices about how frames look.
type style struct {
	language language
	colors   *palette // nil for no colour, and also no bold, underline or reverse video
	ascii    bool     // draw the grid with + - | instead of box-drawing characters
}

func (s style) translate(p phrase) string { return p[s.language] }

// A renderer turns views into text for the terminal. It reuses one buffer, so the
// bytes that a method returns are valid only until the next call.
type renderer struct {
	style
	frame   []byte // the output so far
	lineEnd string // what to write at the end of a line
	width   int    // the width of the window, in columns
}

// screenFrame returns a frame for full-screen mode, which redraws the box-drawing
// grid and its text over the previous frame.
func (r *renderer) screenFrame(v view, window windowSize) []byte {
	width := cmp.Or(window.width, unlimited)
	height := cmp.Or(window.height, unlimited)
	r.begin(width, eraseLine+"\r\n")
	r.print(resetColor, cursorHome) // another program may have left a colour on
	switch {
	case window.shortAndWide():
		lines := fit(r.screenText(v), width-gridAndGapWidth, height)
		r.gridWithTextBeside(v.game.board, v.game.newTile, lines)
	case window.tooSmall():
		message := r.row(msgTooSmall, minWidth, minHeight, minWidthBeside, gridHeight)
		r.textLines(fit([]textRow{message}, width, height), 0)
	default:
		lines := fit(r.screenText(v), width, height-gridHeight)
		r.gridWithTextBelow(v.game.board, v.game.newTile, lines)
	}
	if bytes.Count(r.frame, []byte("\n")) == height {
		return bytes.TrimSuffix(r.frame, []byte("\r\n")) // a line break on the window's last line would scroll it
	}
	r.print(eraseScreen)
	return r.frame
}

// gridWithTextBelow draws the usual layout: the grid, and then the lines of text.
func (r *renderer) gridWithTextBelow(b board, newTile location, lines []textRow) {
	for n := range gridHeight {
		lineEnd := r.prepareLine(maxGridWidth)
		r.gridLine(n, b, newTile)
		r.print(lineEnd)
	}
	r.textLines(lines, 0)
}

// gap separates the grid from text that is beside it.
const gap = "  "

// gridWithTextBeside draws the layout for a short, wide window: each line of the grid
// has a line of text to its right. The gap between them is made of spaces, because Emacs
// and the vt100 mishandle the escape code that moves the cursor to a given column.
func (r *renderer) gridWithTextBeside(b board, newTile location, lines []textRow) {
	for n := range max(gridHeight, len(lines)) {
		if n < gridHeight {
			r.gridLine(n, b, newTile)
		} else {
			r.print(strings.Repeat(" ", gridWidth)) // the grid has no more lines, so indent the text with spaces
		}
		if n < len(lines) && lines[n].text != "" {
			r.print(gap)
			r.textLines(lines[n:n+1], gridAndGapWidth)
		} else {
			r.print(r.lineEnd)
		}
	}
}

// boxBorders holds the horizontal borders of the grid, from top to bottom.
//
// Some East Asian terminals draw each box-drawing character two columns wide. Every
// line of the grid has exactly five such characters, so all the lines grow equally
// and the cells stay aligned. That is why the borders use the ASCII hyphen: with "─"
// they would grow more than the lines between them.
var boxBorders = [...]string{
	"┌-------┬-------┬-------┬-------┐",
	"├-------┼-------┼-------┼-------┤",
	"├-------┼-------┼-------┼-------┤",
	"├-------┼-------┼-------┼-------┤",
	"└-------┴-------┴-------┴-------┘",
}

// gridLine draws line n of the grid, counting from 0. Even lines are borders, and odd
// lines hold the tiles. The tile at newTile is marked as the newest.
func (r *renderer) gridLine(n int, b board, newTile location) {
	row := n / 2
	border := boxBorders[row]
	bar := "│"
	if r.ascii {
		border = "+-------+-------+-------+-------+"
		bar = "|"
	}
	if n%2 == 0 {
		r.print(border)
		return
	}
	for column, tile := range b[row] {
		r.print(bar)
		r.cell(tile, location{row, column} == newTile)
	}
	r.print(bar)
}

func (r *renderer) cell(tile int, isNew bool) {
	const blankCell = "       "
	number := strconv.Itoa(tile)
	padding := blankCell[len(number):]
	switch {
	case tile == 0:
		r.print(blankCell)
	case r.colors == nil:
		r.print(number, padding)
	case isNew && r.colors.marksNewTile:
		r.print(r.colors.code(tile), boldUnderlineOn, number, boldUnderlineOff, padding, r.colors.endCode)
	default:
		r.print(r.colors.code(tile), number, padding, r.colors.endCode)
	}
}

// These sizes are in columns and rows.
const (
	gridWidth    = 33
	gridHeight   = 9
	maxGridWidth = gridWidth + 5 // when the five box-drawing characters of a line are double width

	// minWidth and minHeight are the smallest window that holds the grid with the
	// three rows of statistics below it, if the box-drawing characters are single width.
	minWidth  = gridWidth
	minHeight = gridHeight + 3

	// In a window of roomyHeight rows or more, the text always goes below the grid. The
	// window then has room for at least nine rows of text. That holds all the text, unless
	// there are notices or hints. With those, some rows may be left out.
	roomyHeight = gridHeight + 9

	// gridAndGapWidth is how many columns to reserve for the grid and the gap, when the
	// text is beside them. The program cannot tell whether the box-drawing characters are
	// double width, so it assumes that they are.
	gridAndGapWidth = maxGridWidth + len(gap)

	// minWidthBeside is the width that a window needs to show the text beside the grid:
	// the grid, the gap, and minWidth columns for the text.
	minWidthBeside = gridAndGapWidth + minWidth

	// unlimited is used as the width or height when the output has no known limit.
	unlimited = 1 << 30
)

// A windowSize is measured in columns and rows. Zero means that the size is
// unknown.
type windowSize struct{ width, height int }

// shortAndWide reports whether the text goes beside the grid instead of below it.
// That suits the terminal panel of an editor.
func (w windowSize) shortAndWide() bool {
	return gridHeight <= w.height && w.height < roomyHeight && w.width >= minWidthBeside
}

// tooSmall reports whether the window is below the minimum size of both layouts.
func (w windowSize) tooSmall() bool {
	tooNarrow := 0 < w.width && w.width < minWidth
	tooShort := 0 < w.height && w.height < minHeight
	return (tooNarrow || tooShort) && !w.shortAndWide()
}

// begin empties the buffer to start a new frame.
func (r *renderer) begin(width int, lineEnd string) {
	r.frame = r.frame[:0]
	r.width = width
	r.lineEnd = lineEnd
}

// textLines draws lines of text, and ends each line. usedWidth is how many columns
// may already be filled on the line: gridAndGapWidth beside the grid, and otherwise 0.
func (r *renderer) textLines(lines []textRow, usedWidth int) {
	for _, line := range lines {
		lineEnd := r.prepareLine(usedWidth + maxTextWidth(line.text))
		if line.highlight && line.text != "" && r.colors != nil {
			r.print(reverseVideo, line.text, resetColor, lineEnd)
		} else {
			r.print(line.text, lineEnd)
		}
	}
}

// prepareLine is called before a line is written, and returns what the caller must write
// to end that line. It makes sure that the previous frame's text is erased from the line.
// maxWidth is the greatest number of columns that the new line can take up.
func (r *renderer) prepareLine(maxWidth int) (lineEnd string) {
	if maxWidth < r.width {
		return r.lineEnd
	}
	// The new text may reach the last column. The cursor then stays on the last
	// character, and eraseLine would erase that character. So erase the old text
	// first.
	r.print(eraseLine)
	return "\r\n"
}

func (r *renderer) print(parts ...string) {
	for _, part := range parts {
		r.frame = append(r.frame, part...)
	}
}

const (
	resetColor       = "\x1b[m"
	reverseVideo     = "\x1b[7m"
	boldUnderlineOn  = "\x1b[1;4m"
	boldUnderlineOff = "\x1b[22;24m"
)

// A palette holds the colours of the tiles.
type palette struct {
	codes        []string // escape codes for the tiles 2, 4, 8 and so on; reused from the start if too few
	endCode      string   // the escape code that turns the colours off after a tile
	marksNewTile bool     // the number of the newest tile is bold and underlined
}

// black and white are indexes into the terminal's 256 colours.
const (
	black = 16
	white = 231
)

// fullPalette is for terminals with 256 colours. It avoids colours 0 to 15, because
// terminal themes change those.
var fullPalette = &palette{marksNewTile: true, endCode: resetColor, codes: []string{
	colorCode(black, 252), colorCode(black, 222), colorCode(black, 208), colorCode(white, 160), // 2 to 16
	colorCode(black, 218), colorCode(white, 127), colorCode(black, 147), colorCode(white, 26), // 32 to 256
	colorCode(black, 117), colorCode(white, 28), colorCode(black, 226), colorCode(white, 93), // 512 to 4096
	colorCode(black, 43), colorCode(white, 94), colorCode(black, 154), colorCode(white, 24), // 8192 to 65536
	colorCode(black, 201),
}}

// basicPalette is for the Linux console, which has only seven background colours
// besides black. The newest tile is not marked, because that console shows underline as
// a change of colour.
var basicPalette = &palette{endCode: resetColor, codes: []string{
	"\x1b[30;47m",   // black on white
	"\x1b[1;37;44m", // bold white on blue
	"\x1b[30;42m",   // black on green
	"\x1b[1;37;41m", // bold white on red
	"\x1b[30;46m",   // black on cyan
	"\x1b[1;37;45m", // bold white on magenta
	"\x1b[1;37;43m", // bold white on yellow
}}

// noColorPalette replaces fullPalette when the environment variable NO_COLOR turns colour
// off. Every tile uses its one empty code. NO_COLOR forbids only colour, so the newest tile
// is still bold and underlined, and a message such as "You win" is still in reverse video.
var noColorPalette = &palette{marksNewTile: true, endCode: "", codes: []string{""}}

// colorCode returns the escape code that sets the text and background colours.
func colorCode(text, background int) string {
	return fmt.Sprintf("\x1b[38;5;%d;48;5;%dm", text, background)
}

// code returns the escape code that sets the colours of a tile.
func (p *palette) code(tile int) string {
	return p.codes[bits.TrailingZeros(uint(tile/2))%len(p.codes)]
}

// plainFrame returns a frame for plain mode. It always has 14 lines, and no codes
// that move the cursor.
func (r *renderer) plainFrame(v view) []byte {
	r.begin(unlimited, "\n")
	rows := append(r.statistics(v.game), r.row(v.message()), r.points(v))
	r.gridWithTextBelow(v.game.board, nowhere, rows)
	return r.frame
}

// plainNotices returns the notices and the help line for the C key. They do not fit
// into the 14 lines of a plain frame, so the caller prints them separately.
//
// The help is left out after five moves, when C starts to need two presses. Repeating it after
// every frame of a long game would be noise. Also, if stderr is a pipe that a bot never reads,
// the pipe would fill up and the program would block.
func (r *renderer) plainNotices(v view) []byte {
	if v.cNeedsTwoPresses {
		return r.plainText(r.notices(v))
	}
	return r.plainText(slices.Concat(r.notices(v), r.browseHelp(v)))
}

// plainText returns rows as lines of text, with no grid.
func (r *renderer) plainText(rows []textRow) []byte {
	r.begin(unlimited, "\n")
	r.textLines(rows, 0)
	return r.frame
}

// finalBoard returns what to print when the program exits: the board, the statistics, the
// merge points, the rule set unless it is the default, and the seed. In a short, wide window
// the text goes beside the grid, so that the output needs fewer rows.
func (r *renderer) finalBoard(v view, window windowSize) []byte {
	r.begin(unlimited, "\n")
	rows := append(r.statistics(v.game), r.points(v))
	rows = append(rows, r.rulesAndSeed(v.game)...)
	if window.shortAndWide() {
		r.gridWithTextBeside(v.game.board, nowhere, fit(rows, window.width-gridAndGapWidth, unlimited))
	} else {
		r.gridWithTextBelow(v.game.board, nowhere, rows)
	}
	return r.frame
}
