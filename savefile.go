package main

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A save in format 1 is a header and then the game's log, so that playing only
// appends a letter:
//
//	go2048 save 1
//	rules original
//	seed 42
//	moves wasdwwdsu
const (
	saveMark    = "go2048 save"
	saveFormat  = 1
	maxSaveSize = 10 << 20
	maxWordSize = 64 // more than any word of a header
)

func saveHeader(g *game) string {
	return fmt.Sprintf("%s %d\nrules %s\nseed %d\nmoves ", saveMark, saveFormat, g.rules.name, g.seed)
}

// readSave returns the game in a file, and how many bytes the file held.
func readSave(path string) (*game, int64, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular(): // opening a named pipe would hang
		return nil, 0, errNotAFile
	case info.Size() > maxSaveSize:
		return nil, 0, errTooLarge
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, 0, err
	}
	g, err := parseSave(data)
	return g, int64(len(data)), err
}

// parseSave replays a save. It forgives what editors and power cuts do to a
// text file, but never guesses at a game.
func parseSave(data []byte) (*game, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, errUTF16
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	data = bytes.TrimRightFunc(data, func(r rune) bool { return r == 0 || unicode.IsSpace(r) })
	p := saveParser{rest: data}
	g, err := p.header()
	if err == nil {
		err = p.replay(g)
	}
	switch err {
	case nil:
		return g, nil
	case errNotASave, errCutOff:
		return nil, err
	}
	line := 1 + bytes.Count(data[:len(data)-len(p.rest)], []byte("\n"))
	return nil, errAtLine.with(line, err)
}

// A saveParser holds the unread part of a save. After an error, that tells
// the line.
type saveParser struct{ rest []byte }

// word returns the next word in lower case, or "" at the end.
func (p *saveParser) word() string {
	p.rest = bytes.TrimLeftFunc(p.rest, unicode.IsSpace)
	word := p.rest[:min(len(p.rest), maxWordSize)]
	if end := bytes.IndexFunc(word, unicode.IsSpace); end >= 0 {
		word = word[:end]
	}
	p.rest = p.rest[len(word):]
	return strings.ToLower(string(word))
}

// format reads the first line.
func (p *saveParser) format() error {
	switch start := strings.TrimSpace(p.word() + " " + p.word()); {
	case len(p.rest) == 0 && strings.HasPrefix(saveMark, start):
		return errCutOff
	case start != saveMark:
		return errNotASave
	}
	word := p.word()
	switch format, err := strconv.Atoi(word); {
	case err != nil || format < 1:
		return errBadFormat.with(word)
	case format > saveFormat:
		return errNewerFormat.with(format)
	}
	return nil
}

// header reads as far as the word "moves" and returns the game's opening.
func (p *saveParser) header() (*game, error) {
	if err := p.format(); err != nil {
		return nil, err
	}
	var rules *ruleSet
	var seed *uint64
	for name := p.word(); name != "moves"; name = p.word() {
		known := name == "rules" && rules == nil || name == "seed" && seed == nil
		if !known && len(p.rest) > 0 {
			return nil, errUnexpected.with(name)
		}
		value := p.word()
		switch {
		case len(p.rest) == 0:
			return nil, errCutOff
		case name == "rules":
			if rules = rulesNamed(value); rules == nil {
				return nil, errUnknownRules.with(value)
			}
		default:
			number, err := strconv.ParseUint(value, 10, 64)
			if err != nil {
				return nil, errBadSeed.with(value)
			}
			seed = &number
		}
	}
	switch {
	case rules == nil:
		return nil, errMissing.with("rules")
	case seed == nil:
		return nil, errMissing.with("seed")
	}
	return newGame(rules, *seed), nil
}

// replay plays the rest of the save on g.
func (p *saveParser) replay(g *game) error {
	g.log = make([]byte, 0, len(p.rest)+1) // room for the next move, which need not copy it all
	for len(p.rest) > 0 {
		r, size := utf8.DecodeRune(p.rest)
		played := true
		switch letter := unicode.ToLower(r); letter {
		case rune(up), rune(left), rune(down), rune(right):
			played = g.move(direction(letter))
		case undoLetter:
			played = g.undo()
		default:
			if !unicode.IsSpace(r) {
				return errNotAMove.with(p.rest[:size])
			}
		}
		if !played {
			return errUnplayable.with(len(g.log)+1, r)
		}
		p.rest = p.rest[size:]
	}
	return nil
}
