package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	oldFolder = "old"
	bestsName = "best"
)

// A store is a folder with a file for each unfinished game, the ended and
// discarded ones in a subfolder, and the bests.
//
// Any number of copies of the program can share it without locks. Each appends
// only to a game file that it made, removes a file only once its game is stored
// under another name, and writes its game whole if its own file has gone.
// So a game that another copy took on lives in that copy's log alone, until the
// first copy's next move.
type store struct {
	dir   string // "" if there is no home folder
	bests map[*ruleSet]int
}

// openStore writes nothing: that waits for the first move.
func openStore(dir string) *store {
	s := &store{dir: dir}
	s.bests, _ = s.readBests()
	return s
}

// save brings f up to date with g. After a failure the folder holds what it
// held before, and the next call makes up for it.
func (s *store) save(g *game, f *gameFile) error {
	if f.letters == len(g.log) && f.unchanged() {
		return nil
	}
	if !f.extend(g) {
		if err := s.writeWhole(g, f, ""); err != nil {
			return err
		}
	}
	if g.ended() {
		s.retire(g, f)
	}
	return nil
}

// retire moves g to the old games. If that fails it stays where it was, which
// loses nothing.
func (s *store) retire(g *game, f *gameFile) {
	f.own = false
	s.writeWhole(g, f, oldFolder)
	s.keepBests(g)
}

// writeWhole stores g in a subfolder, and only then gives up its former file.
func (s *store) writeWhole(g *game, f *gameFile, subfolder string) error {
	if s.dir == "" {
		return errNoHome
	}
	f.close()
	header := saveHeader(g)
	if len(header)+len(g.log) > maxFileSize {
		g.forgetUndone() // no board has room for that many moves to stand
		f.own = false
	}
	path := newPath(filepath.Join(s.dir, subfolder))
	if f.own && f.containedIn(g) { // an editor's copy: the game keeps its name
		path = f.path
	}
	if err := createWhole(path, append([]byte(header), g.log...)); err != nil {
		return err
	}
	if path != f.path {
		f.removeIfIn(g)
	}
	*f = gameFile{path: path, letters: len(g.log), own: subfolder == ""}
	f.seen, _ = os.Stat(path)
	return nil
}

// takenOn reports whether another copy has continued g in a file of its own.
func (s *store) takenOn(g *game, f *gameFile) bool {
	if f.letters != len(g.log) || f.unchanged() {
		return false
	}
	unfinished, _ := s.games("", math.MaxInt)
	old, _ := s.games(oldFolder, math.MaxInt)
	return slices.ContainsFunc(append(unfinished, old...), func(path string) bool {
		saved, _, err := readSave(path)
		return err == nil && path != f.path && saved.continues(g)
	})
}

// hasGames stops at the first, so that start-up does not slow down as they pile up.
func (s *store) hasGames() bool {
	paths, _ := s.games("", 1)
	if len(paths) == 0 {
		paths, _ = s.games(oldFolder, 1)
	}
	return len(paths) > 0
}

// games returns the paths of up to limit games in a subfolder, the last played first.
func (s *store) games(subfolder string, limit int) (paths []string, err error) {
	if s.dir == "" {
		return nil, nil
	}
	dir := filepath.Join(s.dir, subfolder)
	folder, err := os.Open(dir + "/.") // the dot keeps a named pipe from hanging it
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	type entry struct {
		path   string
		played int64 // a plain number, so that sorting costs little beside listing
	}
	var entries []entry
	for err == nil && len(entries) < limit {
		var next []fs.FileInfo
		if next, err = folder.Readdir(1); err == nil && strings.HasSuffix(next[0].Name(), gameSuffix) {
			entries = append(entries, entry{filepath.Join(dir, next[0].Name()), next[0].ModTime().UnixNano()})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.played != b.played {
			return cmp.Compare(b.played, a.played)
		}
		return strings.Compare(b.path, a.path)
	})
	for _, e := range entries {
		paths = append(paths, e.path)
	}
	if err == io.EOF {
		err = nil
	}
	return paths, err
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
