package main

// This file decides which rows of text go with the grid, and how they fit into the window.
// screenText lists the rows and gives each a priority. fit then wraps them, and leaves out
// what the window has no room for.

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A textRow is one row of the text that goes with the grid, such as "Score: 8". In a
// narrow window, a row can take several lines of the screen.
type textRow struct {
	text      string
	highlight bool // draw the row in reverse video, unless style.colors is nil
	priority  priority
}

// A priority decides which rows are left out when the window is too short for all
// the text. The lowest priority is left out first.
type priority int

const (
	filler       priority = iota - 2 // the message row, when it is empty
	lateHelpForC                     // the help for C, once that key needs two presses
	ordinary                         // the zero value, which most rows have
	aboutSaves                       // notices such as "Saved game 1 of 2", and the help for C while one press is enough
	important                        // the statistics, "You win", and the help that says how to undo and quit
	essential                        // always keeps its first line: the end of the game, the restart prompt, and a failed save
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
	return textRow{text: printable(s.translate(text), asciiOnly), priority: aboutSaves}
}

// printable replaces control characters with "?", so that text such as a file name
// cannot send commands to the terminal. With asciiOnly it also replaces all
// non-ASCII characters, because a terminal that does not use UTF-8 may read their
// bytes as control codes.
func printable(text string, asciiOnly bool) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || (asciiOnly && r > unicode.MaxASCII) {
			return '?'
		}
		return r
	}, text)
}

// keyHelp returns the rows that list the keys. It lists only the keys that would do
// something now.
func (s style) keyHelp(v view) (rows []textRow) {
	if v.askingRestart {
		return []textRow{s.row(helpAnswer)}
	}
	if !v.game.ended() {
		rows = append(rows, s.row(helpMove))
	}
	rows = append(rows, s.row(v.undoAndQuitHelp()).withPriority(important))
	return append(rows, s.browseHelp(v)...)
}

// undoAndQuitHelp returns the row of help that says how to quit. If U would do anything,
// the row says that too, so that a window with room for only one row of help still shows how
// to undo. The row also lists R, except straight after a restart.
func (v view) undoAndQuitHelp() phrase {
	switch {
	case v.canUndoRestart:
		return helpAfterRestart
	case v.game.moves == 0:
		return helpNothingToUndo
	}
	return helpAfterMove
}

// browseHelp returns the help for the C key, or no row if the view has none. Once C needs two
// presses, the player probably wants to stay in this game. A short window then leaves out
// this help before any other text.
func (s style) browseHelp(v view) []textRow {
	if v.browseHelp == (phrase{}) {
		return nil
	}
	row := s.row(v.browseHelp).withPriority(aboutSaves)
	if v.cNeedsTwoPresses {
		row.priority = lateHelpForC
	}
	return []textRow{row}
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

// rulesAndSeed returns the rows that tell the player how to start the same game again.
func (s style) rulesAndSeed(g *game) []textRow {
	return append(s.ruleSetName(g), s.row(msgSeed, g.seed))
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

// wrap splits text into a head that fits in width columns, and the rest. It splits
// at a space if it can.
func wrap(text string, width int) (head, rest string) {
	end := len(text) // will be the length of the longest prefix that fits
	for i, glyph := range text {
		width -= glyphWidth(glyph)
		if width < 0 {
			end = i
			break
		}
	}
	if end == len(text) || end == 0 { // everything fits, or not even one character does
		return text[:end], ""
	}
	if space := strings.LastIndexByte(text[:end+1], ' '); space > 0 {
		return text[:space], text[space+1:]
	}
	return text[:end], text[end:]
}

// maxTextWidth returns the greatest number of columns that text can take up in a
// terminal.
func maxTextWidth(text string) (columns int) {
	for _, glyph := range text {
		columns += glyphWidth(glyph)
	}
	return columns
}

// glyphWidth returns the greatest number of columns that a character can take up.
// Terminals disagree about non-ASCII characters, so it assumes two for all of them.
func glyphWidth(glyph rune) int {
	if glyph > unicode.MaxASCII {
		return 2
	}
	return 1
}
