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
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"
)

const (
	gameSuffix  = ".game"
	maxFileSize = 10 << 20
)

// A gameFile is the file that holds a game, as this process last saw it.
//
// Any number of copies of the program can share a folder without locks. Each
// appends only to a file that it made, removes a file only once its game is
// stored under another name, and writes its game whole if its own file has gone.
// So a game that another copy took on lives in that copy's log alone, until the
// first copy's next move.
type gameFile struct {
	path         string
	info         fs.FileInfo
	savedLetters int      // how much of the game's log it holds
	createdHere  bool     // made by this process, which may append to it
	handle       *os.File // kept open, because opening costs more than all the rest of a move
}

// saveIn brings the file up to date with g, and into dir. After a failure the
// folders hold what they held before, and the next call makes up for it.
func (f *gameFile) saveIn(dir string, g *game) error {
	if dir == "" {
		return errNoHome
	}
	if filepath.Dir(f.path) == dir && f.unchanged() {
		f.appendMoves(g)
		if f.savedLetters == len(g.log) {
			return nil
		}
	}
	return f.rewrite(dir, g)
}

// appendMoves appends what is new in g, if this process made the file. It counts
// the letters only once it is sure that the file holds them.
func (f *gameFile) appendMoves(g *game) {
	if !f.createdHere || f.savedLetters == len(g.log) {
		return
	}
	letters := g.log[f.savedLetters:]
	size := f.info.Size() + int64(len(letters))
	if size > maxFileSize {
		return
	}
	if f.handle == nil {
		f.handle, _ = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0) // if this fails, so does the write
	}
	_, writeErr := f.handle.Write(letters)
	if runtime.GOOS == "windows" { // where an open file cannot be renamed, and its time is unsure
		f.close()
	}
	now, err := os.Stat(f.path) // again, for another copy may have taken it meanwhile
	if writeErr == nil && err == nil && os.SameFile(now, f.info) && now.Size() == size {
		f.info, f.savedLetters = now, len(g.log)
	}
}

// rewrite stores g in dir, and only then gives up its former file.
func (f *gameFile) rewrite(dir string, g *game) error {
	f.close()
	var modTime time.Time // zero for now
	if f.savedLetters == len(g.log) {
		modTime = f.lastPlayed() // moving a game is not playing it
	}
	text := formatSave(g)
	if len(text) > maxFileSize {
		g.dropUndoneMoves() // no board has room for that many moves to stand
		text, f.createdHere = formatSave(g), false
	}
	path := newPath(dir)
	if f.createdHere && filepath.Dir(f.path) == dir && f.containedIn(g) { // an editor's copy: the game keeps its name
		path = f.path
	}
	err := writeAtomically(path, text, modTime)
	if err != nil {
		return err
	}
	if path != f.path {
		f.removeIfContainedIn(g)
	}
	*f = gameFile{path: path, savedLetters: len(g.log), createdHere: true}
	f.info, _ = os.Stat(path)
	return nil
}

// lastPlayed returns the file's time, or zero if it was never seen.
func (f *gameFile) lastPlayed() time.Time {
	if f.info == nil {
		return time.Time{}
	}
	return f.info.ModTime()
}

func (f *gameFile) unchanged() bool {
	now, err := os.Stat(f.path)
	return err == nil && os.SameFile(now, f.info) && now.Size() == f.info.Size() && now.ModTime().Equal(f.info.ModTime())
}

// containedIn reports whether the file holds nothing that g lacks.
func (f *gameFile) containedIn(g *game) bool {
	if f.unchanged() {
		return true
	}
	saved, _, err := readSave(f.path)
	return err == nil && g.isContinuationOf(saved)
}

// removeIfContainedIn removes the file unless it has moves that g lacks. Another copy may
// be appending just now: with the file moved aside first, either that copy finds
// it gone or this one finds it longer. A failure only leaves a file behind.
func (f *gameFile) removeIfContainedIn(g *game) {
	renamed := gameFile{path: newPath(filepath.Dir(f.path)), info: f.info}
	err := os.Rename(f.path, renamed.path)
	if err != nil {
		return
	}
	if renamed.containedIn(g) {
		os.Remove(renamed.path)
	} else {
		os.Rename(renamed.path, f.path)
	}
}

func (f *gameFile) close() {
	f.handle.Close()
	f.handle = nil
}

// newPath returns a name that sorts by time, to order games that a coarse clock ties.
func newPath(dir string) string {
	return filepath.Join(dir, fmt.Sprintf("%s-%08x%s", time.Now().Format("20060102-150405.000000"), rand.Uint32(), gameSuffix))
}

// writeAtomically makes a file that is never seen half written, though kill -9 may
// leave its draft. It waits for the disk, as the only other copy is about to go.
func writeAtomically(path, text string, modTime time.Time) error {
	temp, err := openPrivate(path+".tmp", os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = temp.WriteString(text)
	err = cmp.Or(err, flushToDisk(temp), temp.Close())
	if err == nil {
		os.Chtimes(temp.Name(), modTime, modTime) // a failure only misdates the game
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		os.Remove(temp.Name())
	}
	return err
}

// syncFile is a variable so that tests can make it fail. Opening the file with
// O_SYNC is no substitute: on macOS that does not flush the drive.
var syncFile = (*os.File).Sync

// flushToDisk waits until the file's contents are on the disk. Some file systems,
// such as an SMB share on macOS, cannot do that. Games are still saved there.
func flushToDisk(file *os.File) error {
	err := syncFile(file)
	if errors.Is(err, errInvalidCall) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// openPrivate opens a file for writing. It makes the file and its folder if
// need be, private to the user.
func openPrivate(path string, flags int) (*os.File, error) {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if errors.Is(err, syscall.ENOTDIR) { // which Windows words as a path not found
		return nil, errNotAFolder
	}
	if err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flags, 0o600)
}

// readFile refuses what could hang the program or fill its memory.
func readFile(path string) (text string, info fs.FileInfo, err error) {
	info, err = os.Stat(path)
	switch {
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
	return g, gameFile{path: path, info: info, savedLetters: len(g.log)}, nil
}

// fileContinuesSave reports whether path holds the earlier save with any letters
// added. Comparing the text first spares other games a replay.
func fileContinuesSave(path, earlier string) bool {
	text, _, _ := readFile(path)
	if !strings.HasPrefix(text, earlier) {
		return false
	}
	_, err := parseSave(text)
	return err == nil
}

// formatSave returns g in format 1, which every later release must open. The log
// comes last, so that playing only appends a letter.
func formatSave(g *game) string {
	return fmt.Sprintf("go2048 save 1\nrules %s\nseed %d\nmoves %s", g.rules.name, g.seed, g.log)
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
		if unicode.IsSpace(letter) {
			continue
		}
		legal := g.replay(letter)
		if !legal {
			return nil, errBadMove.with(len(g.log)+1, letter)
		}
	}
	return g, nil
}

// isPadding reports whether an editor or a power cut may leave r around the text.
func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == 0 }
