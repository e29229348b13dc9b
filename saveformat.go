package main

// This file turns a game into the text of its file, and that text back into a game. It does
// no I/O. docs/saved-games.md describes the format.

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// formatSave returns the text of g's file, in version 1 of the save format. Every
// future release must be able to read that version. The moves come last, so that
// saving a move only appends one letter.
func formatSave(g *game) string {
	return fmt.Sprintf("go2048 save 1\nrules %s\nseed %d\nmoves %s", g.rules.name, g.seed, g.log)
}

// parseSave rebuilds a game by replaying the text of its file. It accepts harmless
// changes that editors and power cuts make, such as extra white space or NUL bytes
// at the end. It returns an error if the header is wrong or a move cannot be played.
// It cannot detect all damage: a file that is cut off within its moves opens as a
// shorter game.
func parseSave(text string) (*game, error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	text = strings.TrimRightFunc(text, isPadding)
	text = strings.ToLower(text)

	rest := strings.NewReader(text)
	nextWord := func() (word string) {
		fmt.Fscan(rest, &word) // at the end of the text, word stays empty
		return word
	}
	title := nextWord() + " " + nextWord()
	format, _ := strconv.Atoi(nextWord())
	values := map[string]string{}
	for range 2 { // the rules and the seed, in either order
		name := nextWord()
		values[name] = nextWord()
	}
	lastWord := nextWord()

	rules := rulesNamed(values["rules"])
	seed, seedErr := strconv.ParseUint(values["seed"], 10, 64)
	switch {
	case text != "" && title != "go2048 save":
		return nil, errNotASave
	case format > 1:
		return nil, errNewerFormat.with(format)
	case format != 1 || lastWord != "moves":
		return nil, errBadHeader
	case rules == nil:
		return nil, errBadValue.with("rules", values["rules"])
	case seedErr != nil:
		return nil, errBadValue.with("seed", values["seed"])
	}
	g := newGame(rules, seed)
	moves := text[len(text)-rest.Len():]
	for _, letter := range moves {
		if unicode.IsSpace(letter) {
			continue
		}
		if !g.replay(letter) {
			return nil, errBadMove.with(len(g.log)+1, letter)
		}
	}
	return g, nil
}

// isPadding reports whether r is white space, a byte-order mark or NUL. Editors and
// power cuts can leave these before or after the real text.
func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == 0 }
