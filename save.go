package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	gameSuffix  = ".game"
	maxFileSize = 10 << 20
)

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
