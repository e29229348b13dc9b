package main

// This file reads and writes the file of one saved game, in a way that needs no locks. The text
// inside the file is made and parsed in saveformat.go.

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const gameSuffix = ".game"

// A gameFile is the file of one saved game, as this process last saw it.
//
// Several go2048 processes can use the same folder without locks, because each
// follows three rules:
//
//   - It appends only to a file that it created. To continue any other game, it
//     writes a new file and then removes the previous one.
//   - It removes a file only after that file's moves are stored under another name.
//   - If its own file has gone, it writes the whole game to a new file.
//
// So if process B continues a game that process A has open, only B has a file for
// it. If A then makes another move, A writes a new file, and both versions are
// kept.
type gameFile struct {
	path         string
	info         fs.FileInfo // the result of Stat after the last read or write; nil if there is no file
	savedLetters int         // how many letters of the game's log the file holds
	mayModify    bool        // this process may append to the file or overwrite it; false for a file that it did not create
	handle       *os.File    // kept open between moves, because opening it each time is slower; nil if it is not open
}

// saveIn saves g in the folder dir, moving its file there if necessary. If it
// fails, earlier saves are unharmed, and the next call writes the missing moves.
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

// appendMoves appends the unsaved letters of g's log to the file, if this process
// may modify the file. It returns no error. Instead it updates f.savedLetters only
// when the letters are certainly in the file, and the caller checks that.
func (f *gameFile) appendMoves(g *game) {
	if !f.mayModify || f.savedLetters == len(g.log) {
		return
	}
	letters := g.log[f.savedLetters:]
	size := f.info.Size() + int64(len(letters))
	if size > maxFileSize {
		return
	}
	if f.handle == nil {
		handle, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return
		}
		f.handle = handle
	}
	_, writeErr := f.handle.Write(letters)
	// On Windows an open file cannot be renamed, and its modification time is
	// reliable only after it is closed.
	if runtime.GOOS == "windows" {
		f.close()
	}
	// Check the file again: another process may have renamed it during the write.
	now, err := os.Stat(f.path)
	if writeErr == nil && err == nil && os.SameFile(now, f.info) && now.Size() == size {
		f.info = now
		f.savedLetters = len(g.log)
	}
}

// rewrite writes all of g to a file in dir. Only after that succeeds does it remove
// the game's previous file.
func (f *gameFile) rewrite(dir string, g *game) error {
	f.close()
	// A file's modification time says when its game was last played. So keep the
	// previous file's time if there are no new moves, for example when a discarded
	// game is written to the "old" folder.
	var modTime time.Time
	if f.savedLetters == len(g.log) {
		modTime = f.lastPlayed()
	}
	text := formatSave(g)
	if len(text) > maxFileSize {
		// Without its undone moves the game always fits, because the board fills
		// up long before the moves reach maxFileSize.
		g.dropUndoneMoves()
		text = formatSave(g)
		// The existing file still has the undone moves, so letters from the shortened log
		// must not be appended to it, even if the write below fails.
		f.mayModify = false
	}
	path := newPath(dir)
	// Use the previous file's name instead, if this process may modify that file and
	// overwriting it loses no moves. A player who has the file open in an editor
	// then still finds the game under the same name.
	if f.mayModify && filepath.Dir(f.path) == dir && f.containedIn(g) {
		path = f.path
	}
	if err := writeAtomically(path, text, modTime); err != nil {
		return err
	}
	if f.path != "" && f.path != path {
		// Make sure that the new file's name is on the disk before removing the previous
		// file. Otherwise a power cut could leave the game with neither file.
		flushFolder(dir)
		if filepath.Base(dir) == oldFolder {
			flushFolder(filepath.Dir(dir)) // the "old" folder itself may have just been created
		}
		f.removeIfContainedIn(g)
	}
	*f = gameFile{path: path, savedLetters: len(g.log), mayModify: true}
	f.info, _ = os.Stat(path)
	return nil
}

// lastPlayed returns the file's modification time, or the zero time if there is no
// file.
func (f *gameFile) lastPlayed() time.Time {
	if f.info == nil {
		return time.Time{}
	}
	return f.info.ModTime()
}

// unchanged reports whether the file still exists, just as this process last saw
// it.
func (f *gameFile) unchanged() bool {
	now, err := os.Stat(f.path)
	if err != nil || !os.SameFile(now, f.info) {
		return false
	}
	return now.Size() == f.info.Size() && now.ModTime().Equal(f.info.ModTime())
}

// containedIn reports whether g includes every move in the file, so that removing
// the file would lose nothing.
func (f *gameFile) containedIn(g *game) bool {
	if f.unchanged() {
		return true
	}
	saved, _, err := readSave(f.path)
	return err == nil && g.isContinuationOf(saved)
}

// removeIfContainedIn removes the file, unless it has moves that g does not have.
// Errors are ignored, because they only leave an extra file.
//
// Another process may be appending a move at this moment, so the file is renamed
// before it is checked. If the move comes before the rename, the check sees it and
// the file is kept. If it comes after, the other process finds its file gone and
// saves its game again.
func (f *gameFile) removeIfContainedIn(g *game) {
	renamed := gameFile{path: newPath(filepath.Dir(f.path)), info: f.info}
	if err := os.Rename(f.path, renamed.path); err != nil {
		return
	}
	if renamed.containedIn(g) {
		os.Remove(renamed.path)
	} else {
		os.Rename(renamed.path, f.path)
	}
}

func (f *gameFile) close() {
	if f.handle != nil {
		f.handle.Close()
		f.handle = nil
	}
}

// newPath returns a path for a new saved game in dir. The name starts with the
// current time, so that games with equal modification times can be sorted by name.
func newPath(dir string) string {
	now := time.Now().Format("20060102-150405.000000")
	name := fmt.Sprintf("%s-%08x%s", now, rand.Uint32(), gameSuffix)
	return filepath.Join(dir, name)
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

// fileContinuesSave reports whether the file at path is a valid saved game that
// starts with saveText. Such a file holds the same game as saveText, perhaps with
// more moves. The texts are compared first, because checking that a file is valid
// means replaying all its moves.
func fileContinuesSave(path, saveText string) bool {
	text, _, _ := readFile(path)
	if !strings.HasPrefix(text, saveText) {
		return false
	}
	_, err := parseSave(text)
	return err == nil
}
