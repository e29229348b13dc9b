package main

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// An emulator shows what a terminal would make of the program's output. It
// knows the codes that the program may use, and takes any other for a fault.
type emulator struct {
	size          windowSize
	noAltScreen   bool // like a vt220
	wideBoxes     bool // like some East Asian set-ups
	cells, hidden [][]string
	row, column   int
	savedRow      int
	modes         map[string]bool // those switched away from the default
	unread        string
	faults        []string
}

var escapeCode = regexp.MustCompile(`^\x1b\[([?0-9;]*)([A-Za-z])`)

func (e *emulator) write(output string) {
	e.unread += output
	for e.unread != "" && utf8.FullRuneInString(e.unread) {
		r, size := utf8.DecodeRuneInString(e.unread)
		switch {
		case r == 0x1b:
			code := escapeCode.FindStringSubmatch(e.unread)
			if code == nil {
				return // the rest of it is still to come
			}
			e.obey(code[1], code[2])
			size = len(code[0])
		case r == '\r':
			e.column = 0
		case r == '\n':
			if e.row++; e.row == e.size.height {
				e.faults = append(e.faults, "scrolled")
			}
		default:
			e.put(r)
		}
		e.unread = e.unread[size:]
	}
}

func (e *emulator) line() *[]string {
	for len(e.cells) <= e.row {
		e.cells = append(e.cells, nil)
	}
	return &e.cells[e.row]
}

func (e *emulator) put(r rune) {
	glyph := []string{string(r)}
	if r >= 0x3000 || r >= 0x2500 && e.wideBoxes {
		glyph = append(glyph, "")
	}
	line, end := e.line(), e.column+len(glyph)
	for len(*line) < end {
		*line = append(*line, " ")
	}
	copy((*line)[e.column:], glyph)
	if e.column = end; e.size.width > 0 && end > e.size.width || r < ' ' {
		e.faults = append(e.faults, fmt.Sprintf("%q wrapped or is a control code", r))
	}
}

func (e *emulator) obey(params, final string) {
	switch params + final {
	case "H":
		e.row, e.column = 0, 0
	case "K", "J":
		line, column := e.line(), e.column
		if e.size.width > 0 {
			column = min(column, e.size.width-1) // the cursor stays on the last column
		}
		*line = (*line)[:min(column, len(*line))]
		if final == "J" {
			e.cells = e.cells[:e.row+1]
		}
	case "?25l", "?25h", "?2004h", "?2004l", "?1049h", "?1049l":
		on := (final == "h") != (params == "?25")
		if params == "?1049" && on != e.modes[params] && !e.noAltScreen {
			e.cells, e.hidden, e.row, e.savedRow = e.hidden, e.cells, e.savedRow, e.row
		}
		if e.modes == nil {
			e.modes = map[string]bool{}
		}
		if e.modes[params] = true; !on {
			delete(e.modes, params)
		}
	default:
		if final != "m" {
			e.faults = append(e.faults, "unknown code "+params+final)
		}
	}
}

// text returns the screen without trailing blanks.
func (e *emulator) text() string {
	var lines []string
	for _, line := range e.cells {
		lines = append(lines, strings.TrimRight(strings.Join(line, ""), " "))
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}
