package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	oldFolder    = "old"
	bestFileName = "best"
)

// A store is a folder with a file for each unfinished game, the ended and
// discarded ones in a subfolder, and the bests.
type store struct {
	dir, oldDir string // "" if there is no home folder
	bestScores  map[*ruleSet]int
}

// openStore writes nothing: that waits for the first move.
func openStore(dir string) *store {
	s := &store{dir: dir}
	if dir != "" {
		s.oldDir = filepath.Join(dir, oldFolder)
	}
	s.bestScores, _ = s.readBestScores()
	return s
}

// A listedGame is a file that has a game's name. It may be gone by the time
// that it is opened.
type listedGame struct {
	path       string
	lastPlayed time.Time
}

// listGames returns the games in a folder, the last played first.
func listGames(dir string) (games []listedGame, err error) {
	folder, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	files, err := folder.Readdir(-1) // which leaves out a file that vanishes meanwhile
	games = make([]listedGame, 0, len(files))
	for _, file := range files {
		if isGameName(file.Name()) {
			path := dir + string(filepath.Separator) + file.Name() // Join would clean dir again for every game
			games = append(games, listedGame{path, file.ModTime()})
		}
	}
	slices.SortFunc(games, latestFirst)
	return games, err
}

// latestFirst goes by the names where a coarse clock ties two games.
func latestFirst(a, b listedGame) int {
	if order := b.lastPlayed.Compare(a.lastPlayed); order != 0 {
		return order
	}
	return strings.Compare(b.path, a.path)
}

// hasGameBesides reports whether there is any game but the one at path.
func (s *store) hasGameBesides(path string) bool {
	return folderHasGameBesides(s.dir, path) || folderHasGameBesides(s.oldDir, path)
}

// folderHasGameBesides stops at the first, so that start-up does not slow down as games pile up.
func folderHasGameBesides(dir, path string) bool {
	folder, err := openFolder(dir)
	if err != nil {
		return false
	}
	defer folder.Close()
	for err == nil {
		var names []string
		names, err = folder.Readdirnames(1)
		for _, name := range names {
			if isGameName(name) && filepath.Join(dir, name) != path {
				return true
			}
		}
	}
	return false
}

// openFolder looks first: opening a named pipe would hang, and Windows would
// call a file in the folder's place missing.
func openFolder(dir string) (*os.File, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, errNotAFolder
	}
	return os.Open(dir)
}

// isGameName leaves out the files that macOS and editors put beside others.
func isGameName(name string) bool {
	return strings.HasSuffix(name, gameSuffix) && !strings.HasPrefix(name, ".")
}

// continuedElsewhere reports whether another copy has continued g in a file of its own.
func (s *store) continuedElsewhere(g *game, f *gameFile) bool {
	if f.savedLetters != len(g.log) || f.unchanged() {
		return false
	}
	unfinished, _ := listGames(s.dir)
	old, _ := listGames(s.oldDir)
	text := formatSave(g)
	return slices.ContainsFunc(append(unfinished, old...), func(other listedGame) bool {
		playedSince := !other.lastPlayed.Before(f.lastPlayed()) // only those are worth opening
		return playedSince && other.path != f.path && fileContinuesSave(other.path, text)
	})
}

// readBestScores takes the maximum for each rule set from lines such as "web 5120".
func (s *store) readBestScores() (scores map[*ruleSet]int, err error) {
	scores = map[*ruleSet]int{}
	if s.dir == "" {
		return scores, errNoHome
	}
	text, _, err := readFile(filepath.Join(s.dir, bestFileName))
	for text != "" {
		var line string
		line, text, _ = strings.Cut(strings.TrimLeftFunc(text, isPadding), "\n")
		name, number, _ := strings.Cut(line, " ")
		if rules := rulesNamed(name); rules != nil {
			if points, err := strconv.Atoi(strings.TrimFunc(number, isPadding)); err == nil {
				scores[rules] = max(scores[rules], points)
			}
		}
	}
	return scores, err
}

// saveBestScores appends each best that the file lacks, so no copy lowers another's.
// A failure goes unreported: opening a game restores its points.
func (s *store) saveBestScores(g *game) {
	s.bestScores[g.rules] = s.bestScore(g)
	stored, err := s.readBestScores()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return
	}
	for _, rules := range ruleSets {
		if best := s.bestScores[rules]; best > stored[rules] {
			s.appendBestScore(rules, best)
		}
	}
}

func (s *store) appendBestScore(rules *ruleSet, points int) {
	file, err := openPrivate(filepath.Join(s.dir, bestFileName), os.O_APPEND)
	if err != nil {
		return
	}
	defer file.Close()
	// The line break comes first, to close a line that a full disk cut short.
	fmt.Fprintf(file, "\n%s %d", rules.name, points)
}

func (s *store) bestScore(g *game) int { return max(s.bestScores[g.rules], g.highestPoints) }

// isNewBest reports whether g has more points than any game that was kept.
func (s *store) isNewBest(g *game) bool { return g.highestPoints > s.bestScores[g.rules] }
