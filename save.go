package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	gameSuffix  = ".game"
	oldFolder   = "old"
	bestsName   = "best"
	maxFileSize = 10 << 20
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

// A round is the games that C goes through: the unfinished ones, and then the
// one that last went to the old ones.
type round struct {
	paths      []string
	unfinished int
	place      int      // of the game in view, from 1; 0 before and after the round
	skipped    []phrase // a notice for each file that would not open
}

// newRound leaves out the file of the game in view.
func (s *store) newRound(inView string) round {
	paths, err := s.games("", math.MaxInt)
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == inView })
	old, oldErr := s.games(oldFolder, math.MaxInt)
	r := round{paths: append(paths, old[:min(len(old), 1)]...), unfinished: len(paths)}
	r.skip(s.dir, err)
	r.skip(oldFolder, oldErr)
	return r
}

// next opens the next game that it can, or returns nil at the end of the round.
// It leaves the files as they are.
func (r *round) next() (*game, gameFile) {
	for r.place++; r.place <= len(r.paths); r.place++ {
		g, file, err := readSave(r.paths[r.place-1])
		if err == nil {
			return g, file
		}
		r.skip(filepath.Base(r.paths[r.place-1]), err)
	}
	r.place = 0
	return nil, gameFile{}
}

// skip has no word for a file that is gone: another copy has taken it on.
func (r *round) skip(name string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.skipped = append(r.skipped, saySkipped.with(name, causeOf(err)))
	}
}

func (r *round) atOldGame() bool { return r.place > r.unfinished }

// label says where in the round g, the game in view, stands.
func (r *round) label(g *game) phrase {
	switch {
	case !r.atOldGame():
		return sayPlace.with(r.place, r.unfinished)
	case g.ended():
		return sayLastEnded
	}
	return sayLastDiscarded
}

// A gameFile is the file that holds a game, as this process last saw it.
type gameFile struct {
	path    string
	seen    fs.FileInfo
	letters int      // how much of the game's log it holds
	own     bool     // made by this process, which may append to it
	out     *os.File // kept open, because opening costs more than all the rest of a move
}

// extend appends what is new in g to this process's own file, and reports
// whether that file now holds the game.
func (f *gameFile) extend(g *game) bool {
	if !f.own || !f.unchanged() {
		return false
	}
	if f.out == nil {
		f.out, _ = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0) // if this fails, so does the write
	}
	letters := g.log[f.letters:]
	size := f.seen.Size() + int64(len(letters))
	if size > maxFileSize {
		return false
	}
	_, writeErr := f.out.Write(letters)
	if runtime.GOOS == "windows" { // where an open file cannot be renamed, and its time is unsure
		f.close()
	}
	now, err := os.Stat(f.path) // again, for another copy may have taken it meanwhile
	if writeErr != nil || err != nil || !os.SameFile(now, f.seen) || now.Size() != size {
		return false
	}
	f.seen, f.letters = now, len(g.log)
	return true
}

func (f *gameFile) unchanged() bool {
	now, err := os.Stat(f.path)
	return err == nil && os.SameFile(now, f.seen) && now.Size() == f.seen.Size() && now.ModTime().Equal(f.seen.ModTime())
}

// containedIn reports whether the file holds nothing that g lacks.
func (f *gameFile) containedIn(g *game) bool {
	if f.unchanged() {
		return true
	}
	saved, _, err := readSave(f.path)
	return err == nil && g.continues(saved)
}

// removeIfIn removes the file unless it has moves that g lacks. Another copy may
// be appending just now: with the file moved aside first, either that copy finds
// it gone or this one finds it longer. A failure only leaves a file behind.
func (f *gameFile) removeIfIn(g *game) {
	aside := gameFile{path: newPath(filepath.Dir(f.path)), seen: f.seen}
	switch {
	case f.path == "" || os.Rename(f.path, aside.path) != nil:
	case aside.containedIn(g):
		os.Remove(aside.path)
	default:
		os.Rename(aside.path, f.path)
	}
}

func (f *gameFile) close() {
	f.out.Close()
	f.out = nil
}

// newPath returns a name that sorts by time, to order games that a coarse clock ties.
func newPath(dir string) string {
	return filepath.Join(dir, fmt.Sprintf("%s-%08x%s", time.Now().Format("20060102-150405.000000"), rand.Uint32(), gameSuffix))
}

// createWhole makes a file that is never seen half written, though kill -9 may
// leave its draft. It waits for the disk, as the only other copy is about to go.
func createWhole(path string, data []byte) error {
	draft, err := openPrivate(path+".tmp", os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	err = cmp.Or(err, draft.Sync(), draft.Close()) // on macOS, O_SYNC would not flush the drive
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		os.Remove(draft.Name())
	}
	return err
}

// openPrivate opens a file for writing. It makes the file and its folder if
// need be, private to the user.
func openPrivate(path string, flags int) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flags, 0o600)
}

// readFile refuses what could hang the program or fill its memory.
func readFile(path string) (text string, info fs.FileInfo, err error) {
	switch info, err = os.Stat(path); {
	case err != nil:
		return "", nil, err
	case !info.Mode().IsRegular():
		return "", nil, errNotAFile
	case info.Size() > maxFileSize:
		return "", nil, errTooLarge
	}
	data, err := os.ReadFile(path)
	return string(data), info, err
}

func readSave(path string) (*game, gameFile, error) {
	text, info, err := readFile(path)
	if err != nil {
		return nil, gameFile{}, err
	}
	g, err := parseSave(text)
	if err != nil {
		return nil, gameFile{}, err
	}
	return g, gameFile{path: path, seen: info, letters: len(g.log)}, nil
}

// saveHeader starts a save in format 1. The game's log follows it, so that
// playing only appends a letter. Every later release must open what this writes.
func saveHeader(g *game) string {
	return fmt.Sprintf("go2048 save 1\nrules %s\nseed %d\nmoves ", g.rules.name, g.seed)
}

// parseSave replays a save. It forgives what editors and power cuts do to a
// text file, but never guesses at a game.
func parseSave(text string) (*game, error) {
	text = strings.ToLower(strings.TrimRightFunc(strings.TrimPrefix(text, "\uFEFF"), isPadding))
	var program, kind, number, name1, value1, name2, value2, moves string
	rest := strings.NewReader(text)
	fmt.Fscan(rest, &program, &kind, &number, &name1, &value1, &name2, &value2, &moves) // a missing word stays empty
	values := map[string]string{name1: value1, name2: value2}
	format, _ := strconv.Atoi(number)
	rules := rulesNamed(values["rules"])
	seed, seedErr := strconv.ParseUint(values["seed"], 10, 64)
	switch {
	case text != "" && (program != "go2048" || kind != "save"):
		return nil, errNotASave
	case format > 1:
		return nil, errNewerFormat.with(format)
	case format != 1 || moves != "moves":
		return nil, errBadHeader
	case rules == nil:
		return nil, errBadValue.with("rules", values["rules"])
	case seedErr != nil:
		return nil, errBadValue.with("seed", values["seed"])
	}
	g := newGame(rules, seed)
	for _, letter := range text[len(text)-rest.Len():] {
		if !unicode.IsSpace(letter) && !g.replay(letter) {
			return nil, errBadMove.with(len(g.log)+1, letter)
		}
	}
	return g, nil
}

// isPadding reports whether an editor or a power cut may leave r around the text.
func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == 0 }
