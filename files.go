package main

// This file has the basic file operations for saved games and best scores: replacing a file,
// flushing it to disk, opening it, reading it, and recognising a broken symbolic link.

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const maxFileSize = 10 << 20

// writeAtomically writes text to a temporary file and renames that to path, so path
// is never half written. A "kill -9" can leave the temporary file behind. The data
// is flushed to disk first, because the caller is about to remove the game's
// previous file.
//
// The file gets modTime as its modification time, unless modTime is zero.
func writeAtomically(path, text string, modTime time.Time) error {
	temp, err := openPrivate(path+".tmp", os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = temp.WriteString(text)
	err = cmp.Or(err, flushToDisk(temp), temp.Close())
	if err == nil {
		os.Chtimes(temp.Name(), modTime, modTime) // if this fails, the game only shows the wrong date
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		os.Remove(temp.Name())
	}
	return err
}

// syncFile is a variable so that tests can watch it or make it fail.
var syncFile = (*os.File).Sync

// flushToDisk waits until the file's contents are on the disk. (Opening the file
// with O_SYNC would not ensure that on macOS.) Some file systems do not support
// flushing, and that is not treated as an error. On macOS, for example, an SMB share
// answers "not supported", and exFAT may answer ENOTTY.
func flushToDisk(file *os.File) error {
	err := syncFile(file)
	if errors.Is(err, errInvalidCall) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOTTY) {
		return nil
	}
	return err
}

// flushFolder waits until the names of the files in dir are on the disk. Flushing a file
// does not do that for its name. Errors are ignored, because Windows and some file systems
// refuse to flush a folder.
func flushFolder(dir string) {
	if folder, err := openFolder(dir); err == nil {
		syncFile(folder)
		folder.Close()
	}
}

// openPrivate opens a file for writing. It creates the file and its folder if
// necessary, with access for this user only.
func openPrivate(path string, flags int) (*os.File, error) {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if errors.Is(err, syscall.ENOTDIR) { // Windows would describe this as "path not found"
		err = errNotAFolder
	}
	if err != nil {
		return nil, explainBrokenLink(path, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flags, 0o600)
	return file, explainBrokenLink(path, err)
}

// readFile returns the contents of a regular file of at most maxFileSize bytes. It
// refuses anything else, because a pipe could hang the program and a huge file
// could fill its memory.
func readFile(path string) (text string, info fs.FileInfo, err error) {
	info, err = os.Stat(path)
	switch {
	case err != nil:
		return "", nil, explainBrokenLink(path, err)
	case !info.Mode().IsRegular():
		return "", nil, errNotAFile
	case info.Size() > maxFileSize:
		return "", nil, errTooLarge
	}
	data, err := os.ReadFile(path)
	return string(data), info, err
}

// openFolder opens dir after checking that it really is a folder. Without the
// check, opening a named pipe would hang, and on Windows an ordinary file would
// give a misleading "not found" error.
func openFolder(dir string) (*os.File, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, explainBrokenLink(dir, err)
	}
	if !info.IsDir() {
		return nil, errNotAFolder
	}
	return os.Open(dir)
}

// explainBrokenLink takes the error from an attempt to use path. It returns errBrokenLink if
// path, or a folder above it, is a symbolic link whose target is missing. Otherwise it returns
// err unchanged.
//
// The operating system gives the same error for a broken link as for a missing file. This
// program ignores missing files, but it must tell the player about a broken link, which may
// lead to their games on a disk that is not mounted.
func explainBrokenLink(path string, err error) error {
	for err != nil && path != filepath.Dir(path) {
		if _, statErr := os.Stat(path); !isMissing(statErr) {
			break
		}
		if _, linkErr := os.Readlink(path); linkErr == nil {
			return errBrokenLink
		}
		path = filepath.Dir(path)
	}
	return err
}

// isMissing reports whether err means that nothing exists at a path. That includes ENOTDIR,
// which means that one of the folders in the path is really a file.
func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
