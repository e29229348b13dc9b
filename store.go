package main

// This file opens the save folder, and finds the saved games in it.

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const oldFolder = "old"

// A store is the save folder. It contains one file for each unfinished game, a
// subfolder for ended and discarded games, and a file of best scores (best.go).
type store struct {
	dir, oldDir string // both "" if the user has no home folder
	best        *bestScores
}

// openStore returns the store in dir, with its best scores read. It also returns a notice if
// a best score could not be read. It does not create the folder, because a player who never
// makes a move should get no files.
func openStore(dir string) (s *store, notices []phrase) {
	s = &store{dir: dir, best: newBestScores(dir)}
	if dir != "" {
		s.oldDir = filepath.Join(dir, oldFolder)
	}
	if err := s.best.refresh(); err != nil {
		notices = []phrase{msgSkipped.with(bestFileName, causeOf(err))}
	}
	return s, notices
}

// A listedGame is a saved game that was found in a folder but has not been read.
// Its file may be gone by the time it is opened.
type listedGame struct {
	path       string
	lastPlayed time.Time
}

// listGames returns the games in a folder, most recently played first.
func listGames(dir string) (games []listedGame, err error) {
	folder, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	files, err := folder.Readdir(-1) // Readdir skips a file that is removed during the listing
	for _, file := range files {
		if isGameName(file.Name()) {
			path := filepath.Join(dir, file.Name())
			games = append(games, listedGame{path, modTimeOfTarget(path, file)})
		}
	}
	slices.SortFunc(games, latestFirst)
	return games, err
}

// modTimeOfTarget returns the modification time of the file at path. The parameter entry is
// what the folder's listing says about that file. For a symbolic link, the result is the time
// of the link's target, unless the target cannot be reached. Only links need a call to Stat,
// so listing thousands of games stays fast.
func modTimeOfTarget(path string, entry fs.FileInfo) time.Time {
	if entry.Mode().Type() == fs.ModeSymlink {
		if target, err := os.Stat(path); err == nil {
			return target.ModTime()
		}
	}
	return entry.ModTime()
}

// latestFirst sorts the most recently played game first. File times can be equal if
// the clock is coarse. Then it compares the file names, which start with the time
// of creation.
func latestFirst(a, b listedGame) int {
	return cmp.Or(b.lastPlayed.Compare(a.lastPlayed), strings.Compare(b.path, a.path))
}

// A whereSaved value says which folder has saved games.
type whereSaved int

const (
	savedNowhere   whereSaved = iota
	savedInOldOnly            // the "old" subfolder has games, and the main save folder has none
	savedInMain               // the main save folder has games, and "old" may have some too
)

// whereAreGamesBesides returns which folder has games other than the one at path. It looks
// only at file names, and reads no game.
func (s *store) whereAreGamesBesides(path string) whereSaved {
	switch {
	case folderHasGameBesides(s.dir, path):
		return savedInMain
	case folderHasGameBesides(s.oldDir, path):
		return savedInOldOnly
	}
	return savedNowhere
}

// folderHasGameBesides reports whether dir has a game other than the one at path.
// It stops at the first one, so that start-up stays fast with thousands of games.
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

// isGameName reports whether name is the name of a saved game: it ends in ".game",
// in either letter case. Names that start with a dot are excluded, because macOS and
// editors create such files next to real ones.
func isGameName(name string) bool {
	return strings.EqualFold(filepath.Ext(name), gameSuffix) && !strings.HasPrefix(name, ".")
}

// savedInAnotherFile reports whether another file has taken the place of f as the file of g.
// That usually means that another go2048 process has played or discarded g, but the player may
// also have renamed the file. It returns true if all of these are true:
//
//   - This process has saved every move of g to the file f.
//   - That file has since gone or changed.
//   - Another file, which is no older than our last save, holds all of g's moves.
func (s *store) savedInAnotherFile(g *game, f *gameFile) bool {
	if f.savedLetters != len(g.log) || f.unchanged() {
		return false
	}
	unfinished, _ := listGames(s.dir)
	old, _ := listGames(s.oldDir)
	text := formatSave(g)
	return slices.ContainsFunc(append(unfinished, old...), func(other listedGame) bool {
		playedSince := !other.lastPlayed.Before(f.lastPlayed()) // an older file cannot be a continuation, so do not read it
		return playedSince && other.path != f.path && fileContinuesSave(other.path, text)
	})
}
