package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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
	bestsName   = "best"
	maxSaveSize = 10 << 20
)

// A store keeps the unfinished games and the bests in a folder.
//
// Any number of copies of the program can share it without locks. Each appends
// only to a game file that it made itself, removes a file only if nobody has
// added to it, and writes its game afresh if its own file has gone.
type store struct {
	dir         string   // "" if there is no home folder
	file        gameFile // holds the game in view; zero if no file does
	bests       map[*ruleSet]int
	storedBests map[*ruleSet]int // lags behind bests while saving fails

	gameOut, bestsOut appender
}

// A gameFile is a file as this process last saw it.
type gameFile struct {
	path    string
	size    int64
	own     bool // made by this process, which may append to it
	letters int  // how much of the game's log an own file holds
}

// openStore reads the bests. It writes nothing: that waits for the first move.
func openStore(dir string) *store {
	s := &store{dir: dir, bests: map[*ruleSet]int{}, storedBests: map[*ruleSet]int{}}
	s.readBests()
	return s
}

// hasGames reports whether any game is saved. It stops at the first, so that
// start-up does not slow down as they pile up.
func (s *store) hasGames() bool {
	dir, err := os.Open(s.dir)
	if err != nil {
		return false
	}
	defer dir.Close()
	for {
		names, err := dir.Readdirnames(1)
		if err != nil {
			return false
		}
		if strings.HasSuffix(names[0], gameSuffix) {
			return true
		}
	}
}

// games returns the paths of the saved games, the last played first.
func (s *store) games() ([]string, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(info.Name(), gameSuffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), strings.Compare(b.Name(), a.Name()))
	})
	var paths []string
	for _, file := range files {
		paths = append(paths, filepath.Join(s.dir, file.Name()))
	}
	return paths, nil
}

// openNext returns the next older saved game than the one in view, going round,
// or nil if none opens. It leaves the files as they are, and returns a notice
// for each that it had to skip.
func (s *store) openNext() (g *game, skipped []phrase) {
	paths, err := s.games()
	if err != nil {
		return nil, []phrase{saySkipped.with(s.dir, causeOf(err))}
	}
	next := slices.Index(paths, s.file.path) + 1
	for _, path := range slices.Concat(paths[next:], paths[:next]) {
		g, size, err := readSave(path)
		if err == nil {
			s.file = gameFile{path: path, size: size}
			s.raiseBest(g)
			return g, skipped
		}
		skipped = append(skipped, saySkipped.with(filepath.Base(path), causeOf(err)))
	}
	return nil, skipped
}

// save brings the folder up to date with g, the game in view. After a failure
// the folder holds what it held before, and the next call makes up for it.
func (s *store) save(g *game) error {
	s.raiseBest(g)
	if s.dir == "" {
		return errNoHome
	}
	var err error
	if g.ended() {
		s.discard()
	} else if !s.extend(g) {
		err = s.writeWhole(g)
	}
	return cmp.Or(err, s.writeBests())
}

// extend appends what is new in g to this process's own file, and reports
// whether that file now holds the game.
func (s *store) extend(g *game) bool {
	f := &s.file
	if !f.own {
		return false
	}
	letters := g.log[f.letters:]
	if f.size+int64(len(letters)) > maxSaveSize || s.gameOut.append(f.path, 0, letters) != nil {
		return false
	}
	f.size += int64(len(letters))
	f.letters = len(g.log)
	return f.unchanged() // checked last, in case another copy took it meanwhile
}

// writeWhole stores g under a new name, and only then gives up its old file.
func (s *store) writeWhole(g *game) error {
	s.file.own = false
	header := saveHeader(g)
	if len(header)+len(g.log) > maxSaveSize {
		g.forgetUndone() // no board has room for that many moves to stand
	}
	data := append([]byte(header), g.log...)
	path := s.newPath()
	if err := createWhole(path, data); err != nil {
		return err
	}
	s.discard()
	s.file = gameFile{path: path, size: int64(len(data)), own: true, letters: len(g.log)}
	return nil
}

// discard removes the file of the game in view, unless another copy has played
// on in it. Failures are not reported: a file left behind loses nothing.
func (s *store) discard() {
	f := s.file
	s.file = gameFile{}
	if f.path == "" || !f.unchanged() {
		return
	}
	// Another copy may be appending just now. With the file moved first, either
	// that copy finds it gone or this one finds it longer.
	aside := gameFile{path: s.newPath(), size: f.size}
	if os.Rename(f.path, aside.path) == nil && aside.unchanged() {
		os.Remove(aside.path)
	}
}

func (f gameFile) unchanged() bool {
	info, err := os.Stat(f.path)
	return err == nil && info.Size() == f.size
}

func (s *store) newPath() string {
	name := fmt.Sprintf("%s-%08x%s", time.Now().Format("20060102-150405"), rand.Uint32(), gameSuffix)
	return filepath.Join(s.dir, name)
}

func (s *store) raiseBest(g *game) { s.bests[g.rules] = max(s.bests[g.rules], g.points) }

// readBests takes the maximum for each rule set from lines such as "web 5120".
// The file is only ever appended to, so no copy can lower another's best.
func (s *store) readBests() {
	if s.dir == "" {
		return
	}
	data, _ := os.ReadFile(filepath.Join(s.dir, bestsName)) // no file, no bests
	for _, line := range strings.Split(string(data), "\n") {
		name, number, _ := strings.Cut(strings.Trim(line, padding), " ")
		points, err := strconv.Atoi(strings.Trim(number, padding))
		if rules := rulesNamed(name); rules != nil && err == nil && points > s.bests[rules] {
			s.bests[rules], s.storedBests[rules] = points, points
		}
	}
}

// padding is what an editor or a power cut may leave around a best.
const padding = " \t\r\x00\uFEFF"

func (s *store) writeBests() error {
	for _, rules := range ruleSets {
		if best := s.bests[rules]; best > s.storedBests[rules] {
			// The line break comes first, to close a line that a full disk cut short.
			line := fmt.Appendf(nil, "\n%s %d", rules.name, best)
			if err := s.bestsOut.append(filepath.Join(s.dir, bestsName), os.O_CREATE, line); err != nil {
				return err
			}
			s.storedBests[rules] = best
		}
	}
	return nil
}

// An appender holds open the file that it last added to, because opening it
// costs more than all the rest of a move.
type appender struct{ file *os.File }

// append adds data to a file. With os.O_CREATE it makes the file and its folder
// if they are not there, private to the user.
func (a *appender) append(path string, flags int, data []byte) (err error) {
	if flags&os.O_CREATE != 0 {
		if _, err := os.Stat(path); err != nil {
			a.close()
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				return err
			}
		}
	}
	if a.file == nil || a.file.Name() != path {
		a.close()
		if a.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|flags, 0o600); err != nil {
			return err
		}
	}
	_, err = a.file.Write(data)
	if err != nil || runtime.GOOS == "windows" { // which cannot rename an open file
		a.close()
	}
	return err
}

func (a *appender) close() {
	if a.file != nil {
		a.file.Close()
		a.file = nil
	}
}

// createWhole makes a file that is never seen half written. It waits
// for the disk, as the caller is about to remove the only other copy.
func createWhole(path string, data []byte) error {
	draft := path + ".tmp"
	var out appender
	defer out.close()
	err := out.append(draft, os.O_CREATE|os.O_EXCL|os.O_SYNC, data)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		os.Remove(draft)
	}
	return err
}

// saveHeader starts a save in format 1. The game's log follows it, so that
// playing only appends a letter.
func saveHeader(g *game) string {
	return fmt.Sprintf("go2048 save 1\nrules %s\nseed %d\nmoves ", g.rules.name, g.seed)
}

// parseSave replays a save. It forgives what editors and power cuts do to a
// text file, but never guesses at a game.
func parseSave(text string) (*game, error) {
	text = strings.ToLower(strings.TrimRightFunc(strings.TrimPrefix(text, byteOrderMark), isPadding))
	var program, kind, number, name1, value1, name2, value2, moves string
	rest := strings.NewReader(text)
	fmt.Fscan(rest, &program, &kind, &number, &name1, &value1, &name2, &value2, &moves) // a missing word stays empty
	values := map[string]string{name1: value1, name2: value2}
	format, _ := strconv.Atoi(number)
	rules := rulesNamed(values["rules"])
	seed, seedErr := strconv.ParseUint(values["seed"], 10, 64)
	switch {
	case program != "go2048" || kind != "save":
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

const byteOrderMark = "\uFEFF"

func isPadding(r rune) bool { return r == 0 || unicode.IsSpace(r) }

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
	g, err := parseSave(string(data))
	return g, int64(len(data)), err
}
