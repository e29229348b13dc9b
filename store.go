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
	oldFolder = "old"
	bestsName = "best"
)

// A store is a folder with a file for each unfinished game, the ended and
// discarded ones in a subfolder, and the bests.
type store struct {
	dir, oldDir string // "" if there is no home folder
	bests       map[*ruleSet]int
}

// openStore writes nothing: that waits for the first move.
func openStore(dir string) *store {
	s := &store{dir: dir}
	if dir != "" {
		s.oldDir = filepath.Join(dir, oldFolder)
	}
	s.bests, _ = s.readBests()
	return s
}

// A listedGame is a file that has a game's name. It may be gone by the time
// that it is opened.
type listedGame struct {
	path   string
	played time.Time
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
	if order := b.played.Compare(a.played); order != 0 {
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

// takenOn reports whether another copy has continued g in a file of its own.
func (s *store) takenOn(g *game, f *gameFile) bool {
	if f.letters != len(g.log) || f.unchanged() {
		return false
	}
	unfinished, _ := listGames(s.dir)
	old, _ := listGames(s.oldDir)
	text := saveText(g)
	return slices.ContainsFunc(append(unfinished, old...), func(other listedGame) bool {
		playedSince := !other.played.Before(f.lastPlayed()) // only those are worth opening
		return playedSince && other.path != f.path && fileContinues(other.path, text)
	})
}

// readBests takes the maximum for each rule set from lines such as "web 5120".
func (s *store) readBests() (bests map[*ruleSet]int, err error) {
	bests = map[*ruleSet]int{}
	if s.dir == "" {
		return bests, errNoHome
	}
	text, _, err := readFile(filepath.Join(s.dir, bestsName))
	for text != "" {
		var line string
		line, text, _ = strings.Cut(strings.TrimLeftFunc(text, isPadding), "\n")
		name, number, _ := strings.Cut(line, " ")
		if rules := rulesNamed(name); rules != nil {
			if points, err := strconv.Atoi(strings.TrimFunc(number, isPadding)); err == nil {
				bests[rules] = max(bests[rules], points)
			}
		}
	}
	return bests, err
}

// keepBests appends each best that the file lacks, so no copy lowers another's.
// A failure goes unreported: opening a game restores its points.
func (s *store) keepBests(g *game) {
	s.bests[g.rules] = s.best(g)
	stored, err := s.readBests()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return
	}
	for _, rules := range ruleSets {
		if best := s.bests[rules]; best > stored[rules] {
			s.appendBest(rules, best)
		}
	}
}

func (s *store) appendBest(rules *ruleSet, points int) {
	file, err := openPrivate(filepath.Join(s.dir, bestsName), os.O_APPEND)
	if err != nil {
		return
	}
	defer file.Close()
	// The line break comes first, to close a line that a full disk cut short.
	fmt.Fprintf(file, "\n%s %d", rules.name, points)
}

func (s *store) best(g *game) int { return max(s.bests[g.rules], g.mostPoints) }

// beatenBy reports whether g has more points than any game that was kept.
func (s *store) beatenBy(g *game) bool { return g.mostPoints > s.bests[g.rules] }
