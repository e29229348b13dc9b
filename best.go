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

// refreshBestScores copies any higher scores from the file "best" into s.bestScores. Another
// go2048 process may have written one since this process last read the file.
//
// It returns the scores that the file holds, and any error, exactly as readBestScores does.
func (s *store) refreshBestScores() (stored map[*ruleSet]int, err error) {
	stored, err = s.readBestScores()
	for rules, points := range stored {
		s.bestScores[rules] = max(s.bestScores[rules], points)
	}
	return stored, err
}

// readBestScores returns the scores in the file of best scores. A missing file counts as an
// empty one. If the file cannot be read, or there is no home folder to keep it in, scores is
// nil. If the file has a bad word, both scores and err are set: see parseBestScores.
//
// A nil map tells writeBestScores not to write to the file. For a broken link, the results are
// errBrokenLink and an empty map, so writeBestScores does try. If "best" itself is the link
// and its target's folder exists, that write creates the target. If the broken link is a folder
// above "best", the write fails.
func (s *store) readBestScores() (scores map[*ruleSet]int, err error) {
	if s.dir == "" {
		return nil, nil
	}
	text, _, err := readFile(filepath.Join(s.dir, bestFileName))
	if errors.Is(err, errBrokenLink) {
		return map[*ruleSet]int{}, err
	}
	if err != nil && !isMissing(err) {
		return nil, err
	}
	return parseBestScores(text)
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

// saveBestScores updates the best scores with g, and writes them to the file.
//
// If a new best score cannot be written, it stays in memory and the next call tries again.
// Until a call succeeds, s.bestSaveErr holds the cause, which saveBestScoresOnExit reports.
// If there is no new best score, an error in reading or writing the file is ignored.
func (s *store) saveBestScores(g *game) {
	hasUnsavedBest := s.isNewBest(g) || s.bestSaveErr != nil
	s.bestScores[g.rules] = s.bestScore(g)
	err := s.writeBestScores()
	if hasUnsavedBest {
		s.bestSaveErr = err
	}
}

// writeBestScores appends a line to the file for each rule set whose best score is now higher
// than the file says. The file is only ever appended to, so one process cannot lower a score that
// another wrote. writeBestScores first calls refreshBestScores, to see what the file says now.
//
// If the file exists but cannot be read, writeBestScores writes nothing and returns the cause,
// because an added line could not be read back either. With no home folder, it does nothing and
// returns nil.
func (s *store) writeBestScores() error {
	stored, err := s.refreshBestScores()
	if stored == nil {
		return err
	}
	for _, rules := range ruleSets {
		if best := s.bestScores[rules]; best > stored[rules] {
			if err := s.appendBestScore(rules, best); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *store) appendBestScore(rules *ruleSet, points int) error {
	file, err := openPrivate(filepath.Join(s.dir, bestFileName), os.O_APPEND)
	if err != nil {
		return err
	}
	// Start with a line break, because the file may not end with one, for example if a full
	// disk cut off its last line. End with one too, so that "echo >>" adds a separate line.
	_, err = fmt.Fprintf(file, "\n%s %d\n", rules.name, points)
	return cmp.Or(err, file.Close()) // a network file system may report a full disk only on Close
}

func (s *store) bestScore(g *game) int { return max(s.bestScores[g.rules], g.highestPoints) }

// isNewBest reports whether g has beaten the best score for its rule set.
func (s *store) isNewBest(g *game) bool { return g.highestPoints > s.bestScores[g.rules] }
