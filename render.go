package main

// This file turns the state of the game into a frame. screenFrame does that in three
// steps:
//
//   - screenText lists the rows of text, such as "Score: 8".
//   - fit wraps those rows, and drops what the window has no room for.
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

// These clear-screen codes let a new frame be drawn over the old one. The cursor
// goes to the top left corner, the new text overwrites the old, and any old text
// that is left over is erased. Clearing the whole screen before each frame would
// flicker, and would fill the scrollback of some terminals.
const (
	cursorHome  = "\x1b[H"
	eraseLine   = "\x1b[K" // from the cursor to the end of the line
	eraseScreen = "\x1b[J" // from the cursor to the end of the screen
)

// A view holds everything that one frame shows.
type view struct {
	game            *game
	askingRestart   bool // the restart prompt is waiting for an answer
	canUndoRestart  bool // the U key would bring back the game from before a restart
	savingOn        bool
	bestScore       int    // the highest merge points for this rule set; shown only if savingOn
	browseHelp      phrase // the help line for the C key; empty to show none
	saveErr         error  // why the game is not saved; nil if nothing went wrong
	previousSaveErr error  // why the game from before a restart is not saved; nil if nothing went wrong
	notices         []phrase
}

// message returns the restart prompt or the result of the game, if there is one.
func (v view) message() phrase {
	won := v.game.board.won()
	over := v.game.board.noMovesLeft()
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

// A style holds the choices about how frames look.
type style struct {
	language language
	colors   *palette // nil for no colour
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
		r.print(r.colors.code(tile), boldUnderlineOn, number, boldUnderlineOff, padding, resetColor)
	default:
		r.print(r.colors.code(tile), number, padding, resetColor)
	}
}

// A textRow is one row of the text that goes with the grid, such as "Score: 8". In a
// narrow window, a row can take several lines of the screen.
type textRow struct {
	text      string
	highlight bool // draw the row in reverse video, if colour is on
	priority  priority
}

// A priority decides which rows are left out when the window is too short for all
// the text. The lowest priority is left out first.
type priority int

const (
	filler    priority = iota - 1 // the message row, when it is empty
	ordinary                      // the zero value, which most rows have
	locating                      // the rows that say where a game is: notices, the help for C, and "U undo restart"
	important                     // the statistics, "You win", and the help that says how to quit
	essential                     // never left out: the end of the game, the restart prompt, and a failed save
)

// withPriority returns a copy of row that has priority p.
func (row textRow) withPriority(p priority) textRow {
	row.priority = p
	return row
}

// row returns an ordinary row. It translates format, and fills in args as Sprintf does.
func (s style) row(format phrase, args ...any) textRow {
	return textRow{text: fmt.Sprintf(s.translate(format), args...)}
}

// screenText returns all the text of a full-screen frame, from top to bottom.
func (s style) screenText(v view) []textRow {
	return slices.Concat(
		s.statistics(v.game),
		[]textRow{s.messageRow(v), s.points(v)},
		s.notices(v),
		s.keyHelp(v),
		s.ruleSetName(v.game),
		s.hints(v),
	)
}

// statistics returns the score, the number of moves and the number of empty cells. As
// in the original, the score is the largest tile.
func (s style) statistics(g *game) []textRow {
	return []textRow{
		s.row(msgScore, g.board.largestTile()).withPriority(important),
		s.row(msgMoves, g.moves).withPriority(important),
		s.row(msgEmptyCells, g.board.emptyCells()).withPriority(important),
	}
}

// messageRow returns the row that shows the restart prompt or the result of the game.
// In ordinary play the row is empty.
func (s style) messageRow(v view) textRow {
	row := textRow{text: s.translate(v.message()), highlight: true}
	switch {
	case row.text == "":
		return row.withPriority(filler)
	case v.askingRestart || v.game.ended():
		return row.withPriority(essential) // without it, the player could not tell why the arrows do not move
	}
	return row.withPriority(important)
}

// points returns the merge points, and the best score if saving is on.
func (s style) points(v view) textRow {
	if v.savingOn {
		return s.row(msgPointsAndBest, v.game.points, v.bestScore)
	}
	return s.row(msgPoints, v.game.points)
}

// notices returns a row for each notice. A notice that a game is not saved comes first and
// must stay visible, because the player could otherwise lose that game without knowing.
func (s style) notices(v view) (rows []textRow) {
	if v.saveErr != nil {
		warning := s.notice(msgNotSaved.with(causeOf(v.saveErr)))
		rows = append(rows, warning.withPriority(essential))
	}
	if v.previousSaveErr != nil {
		warning := s.notice(msgPreviousNotSaved.with(causeOf(v.previousSaveErr)))
		rows = append(rows, warning.withPriority(essential))
	}
	for _, notice := range v.notices {
		rows = append(rows, s.notice(notice))
	}
	return rows
}

// notice returns the row for one notice. A notice can contain a file name, so any
// character that could send a command to the terminal is replaced.
func (s style) notice(text phrase) textRow {
	asciiOnly := s.ascii && s.language == english
	return textRow{text: printable(s.translate(text), asciiOnly), priority: locating}
}

// keyHelp returns the rows that list the keys. It lists only the keys that would do
// something now.
func (s style) keyHelp(v view) []textRow {
	moveAndUndo := s.row(helpMoveAndUndo)
	switch {
	case v.askingRestart:
		return []textRow{s.row(helpAnswer)}
	case v.canUndoRestart:
		moveAndUndo = s.row(helpUndoRestart).withPriority(locating)
	case v.game.ended():
		moveAndUndo = s.row(helpUndo)
	case v.game.moves == 0:
		moveAndUndo = s.row(helpMove)
	}
	rows := []textRow{
		moveAndUndo,
		s.row(helpRestartAndQuit).withPriority(important),
	}
	return append(rows, s.browseHelp(v)...)
}

// browseHelp returns the help for the C key, or no row if the view has none.
func (s style) browseHelp(v view) []textRow {
	if v.browseHelp == (phrase{}) {
		return nil
	}
	return []textRow{s.row(v.browseHelp).withPriority(locating)}
}

// ruleSetName returns the name of the game's rule set, or no row if that is the default.
func (s style) ruleSetName(g *game) []textRow {
	if g.rules == originalRules {
		return nil
	}
	return []textRow{s.row(msgRules, g.rules.name)}
}

// hints returns the rows that explain what the player cannot tell from the board.
func (s style) hints(v view) []textRow {
	g := v.game
	switch {
	case v.askingRestart:
		return nil
	case g.moves == 0:
		// Explain the score too. Most merges do not change it, which looks like a bug.
		return []textRow{s.row(hintAim), s.row(hintScore)}
	case g.board.won() && !g.ended():
		return []textRow{s.row(hintKeepPlaying)}
	case g.ended() && !g.board.noMovesLeft(): // tiles could still move, but the rules end the game on a win
		return []textRow{s.row(hintWinEndsGame)}
	}
	return nil
}

// These sizes are in columns and rows.
const (
	gridWidth    = 33
	gridHeight   = 9
	maxGridWidth = gridWidth + 5 // when the five box-drawing characters of a line are double width

	// minWidth and minHeight are the smallest window that holds the grid with the
	// three rows of statistics below it.
	minWidth  = gridWidth
	minHeight = gridHeight + 3

	// In a window of roomyHeight rows or more, the text always goes below the grid. It
	// then has at least nine rows, which hold the usual text and a notice.
	roomyHeight = gridHeight + 9

	// gridAndGapWidth is how many columns to reserve for the grid and the gap, when the
	// text is beside them. The program cannot tell whether the box-drawing characters are
	// double width, so it assumes that they are.
	gridAndGapWidth = maxGridWidth + len(gap)

	// minWidthBeside is the narrowest window that has the text beside the grid. It gives
	// the text as many columns as the narrowest window gives it below the grid.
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

// fit turns rows into the lines that fit into width columns and height lines. First it
// wraps each row that is too wide. Then it leaves out lines until the rest fit: the
// lowest priority first, and within one priority from the bottom up. It never leaves
// out an essential line.
func fit(rows []textRow, width, height int) []textRow {
	lines := make([]textRow, 0, len(rows))
	for _, row := range rows {
		var rest string
		row.text, rest = wrap(row.text, width)
		lines = append(lines, row)
		// Only the first line of a row can be essential. Otherwise one long row could
		// need more lines than the window has.
		row.priority = min(row.priority, important)
		for rest != "" {
			row.text, rest = wrap(rest, width)
			lines = append(lines, row)
		}
	}
	for p := filler; p < essential; p++ {
		for n := len(lines) - 1; n >= 0 && len(lines) > height; n-- {
			if lines[n].priority == p {
				lines = slices.Delete(lines, n, n+1)
			}
		}
	}
	return lines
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
	marksNewTile bool     // the number of the newest tile is bold and underlined
}

// black and white are indexes into the terminal's 256 colours.
const (
	black = 16
	white = 231
)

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
// besides black. The newest tile is not marked, because that console shows underline as
// a change of colour.
var basicPalette = &palette{codes: []string{
	"\x1b[30;47m",   // black on white
	"\x1b[1;37;44m", // bold white on blue
	"\x1b[30;42m",   // black on green
	"\x1b[1;37;41m", // bold white on red
	"\x1b[30;46m",   // black on cyan
	"\x1b[1;37;45m", // bold white on magenta
	"\x1b[1;37;43m", // bold white on yellow
}}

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
func (r *renderer) plainNotices(v view) []byte {
	return r.plainText(slices.Concat(r.notices(v), r.browseHelp(v)))
}

// plainText returns rows as lines of text, with no grid.
func (r *renderer) plainText(rows []textRow) []byte {
	r.begin(unlimited, "\n")
	r.textLines(rows, 0)
	return r.frame
}

// finalBoard returns the board, statistics, rule set and seed to print when the
// program exits. In a short, wide window the text goes beside the grid, so that the
// output needs fewer rows.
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

// rulesAndSeed returns the rows that tell the player how to start the same game again.
func (s style) rulesAndSeed(g *game) []textRow {
	return append(s.ruleSetName(g), s.row(msgSeed, g.seed))
}
