package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const bestFileName = "best"

// A bestScores holds the best score for each rule set, and keeps those scores in the file
// "best". A best score is the most merge points (game.points) reached under one rule set.
type bestScores struct {
	path    string // the file's path; "" if the user has no home folder
	points  map[*ruleSet]int
	saveErr error // why a new best score could not be written; nil again once it is written
}

// newBestScores returns the best scores for the save folder dir, which is "" if the user has
// no home folder. They are all 0 until refresh reads the file.
func newBestScores(dir string) *bestScores {
	b := &bestScores{points: map[*ruleSet]int{}}
	if dir != "" {
		b.path = filepath.Join(dir, bestFileName)
	}
	return b
}

// scoreFor returns the best score for g's rule set, counting g itself.
func (b *bestScores) scoreFor(g *game) int { return max(b.points[g.rules], g.highestPoints) }

// isBeatenBy reports whether g has beaten the best score for its rule set.
func (b *bestScores) isBeatenBy(g *game) bool { return g.highestPoints > b.points[g.rules] }

// saveError returns why the last attempt to write a new best score failed. It returns nil if
// that attempt succeeded, or if there has been none.
func (b *bestScores) saveError() error { return b.saveErr }

// refresh raises the scores in memory to those in the file. Another go2048 process may have
// written a higher score since this process last read the file.
//
// It returns an error if the file cannot be read, or if it has a bad word: see parseBestScores.
func (b *bestScores) refresh() error {
	text, err := b.read()
	if err != nil {
		return err
	}
	stored, err := parseBestScores(text)
	b.raiseTo(stored) // the other scores count, even if one word is bad
	return err
}

// read returns the text of the file. If the file is missing, or there is no home folder to keep
// it in, the text is empty and there is no error.
func (b *bestScores) read() (string, error) {
	text, _, err := readFile(b.path)
	if isMissing(err) { // this is also true for an empty path
		return "", nil
	}
	return text, err
}

// raiseTo replaces each best score with the one in scores, if that is higher.
func (b *bestScores) raiseTo(scores map[*ruleSet]int) {
	for rules, points := range scores {
		b.points[rules] = max(b.points[rules], points)
	}
}

// save updates the best scores with g, and writes them to the file.
//
// If a new best score cannot be written, it stays in memory and the next call tries again.
// Until a call succeeds, saveError returns the cause.
//
// Even with no new best score, save writes any score that the file has lost, for example because
// it was deleted. An error is then ignored.
func (b *bestScores) save(g *game) {
	hasUnsavedBest := b.isBeatenBy(g) || b.saveErr != nil
	b.points[g.rules] = b.scoreFor(g)
	err := b.updateFile()
	if hasUnsavedBest {
		b.saveErr = err
	}
}

// updateFile appends a line for each rule set whose best score is higher than the file says. The
// file is only ever appended to, so one process cannot lower a score that another wrote. Like
// refresh, updateFile also raises the scores in memory to those in the file.
func (b *bestScores) updateFile() error {
	if b.path == "" {
		return nil // with no home folder there is no file to write, and that is not an error
	}
	// Do not write to a file that cannot be read, because the added line could not be read back.
	// A broken symbolic link is the exception, because writing can create the link's target. That
	// fails if the target's folder is missing, or if the broken link is a folder above "best".
	text, err := b.read()
	if err != nil && !errors.Is(err, errBrokenLink) {
		return err
	}
	stored, _ := parseBestScores(text) // a bad word does not prevent writing
	b.raiseTo(stored)
	for _, rules := range ruleSets {
		if best := b.points[rules]; best > stored[rules] {
			if err := b.appendLine(rules, best); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bestScores) appendLine(rules *ruleSet, points int) error {
	file, err := openPrivate(b.path, os.O_APPEND)
	if err != nil {
		return err
	}
	// Start with a line break, because the file may not end with one, for example if a full
	// disk cut off its last line. End with one too, so that "echo >>" adds a separate line.
	_, err = fmt.Fprintf(file, "\n%s %d\n", rules.name, points)
	return cmp.Or(err, file.Close()) // a network file system may report a full disk only on Close
}

// parseBestScores returns the scores in text, which has lines such as "web 5120". If a rule
// set has several lines, the highest number counts.
//
// It looks at words, not lines: a score is a number that follows the name of a rule set.
// Other words are ignored, such as a title, or a line that a full disk cut off before its number.
//
// People edit the file, so an ignored word may be a mistyped score, such as "5,120". Such a
// word is called bad if it has a digit, or if it is not UTF-8. The error describes the first bad
// word, and the other scores are returned with it.
func parseBestScores(text string) (scores map[*ruleSet]int, err error) {
	scores = map[*ruleSet]int{}
	var previous *ruleSet // the rule set that the previous word names; nil if it names none
	for word, rest := cutWord(text); word != ""; word, rest = cutWord(rest) {
		points, isScore := 0, false
		if previous != nil { // check this first, because strconv.Atoi allocates an error for each word that is not a number
			points, isScore = parsePoints(word)
		}
		switch {
		case isScore:
			scores[previous] = max(scores[previous], points)
		case err != nil: // an earlier word was bad, and only the first is reported
		case !utf8.ValidString(word):
			err = errNotUTF8
		case strings.ContainsFunc(word, unicode.IsDigit):
			err = errBadScore.with(word)
		}
		previous = rulesNamed(word)
	}
	return scores, err
}

// parsePoints returns the number in word, and reports whether it is a whole number that is
// not negative.
func parsePoints(word string) (points int, ok bool) {
	points, err := strconv.Atoi(word)
	return points, err == nil && points >= 0
}

// cutWord returns the first word of text, or "" if there is none, and the text after that
// word. It skips white space and comments. A comment starts with # and ends with its line,
// which may end in LF, CRLF or CR.
//
// cutWord copies no text and builds no list of words, so a large file needs no extra memory.
func cutWord(text string) (word, rest string) {
	inComment := func(r rune) bool { return r != '\n' && r != '\r' }
	inWord := func(r rune) bool { return r != '#' && !isPadding(r) }

	text = strings.TrimLeftFunc(text, isPadding)
	for strings.HasPrefix(text, "#") {
		text = strings.TrimLeftFunc(text, inComment)
		text = strings.TrimLeftFunc(text, isPadding)
	}
	rest = strings.TrimLeftFunc(text, inWord)
	return text[:len(text)-len(rest)], rest
}
