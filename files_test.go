package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

func TestSavingWhereFsyncFails(t *testing.T) {
	saves := map[syscall.Errno]bool{syscall.EINVAL: true, syscall.ENOTSUP: true, syscall.ENOSYS: true, syscall.ENOTTY: true, syscall.EIO: false, syscall.ENOSPC: false}
	if runtime.GOOS == "windows" {
		const invalidFunction, notSupported, diskFull = 1, 50, 112 // from winerror.h
		saves = map[syscall.Errno]bool{invalidFunction: true, notSupported: true, diskFull: false}
	}
	t.Cleanup(func() { syncFile = (*os.File).Sync })
	for errno, saved := range saves {
		t.Run(errno.Error(), func(t *testing.T) {
			syncFile = func(file *os.File) error { return &fs.PathError{Op: "sync", Path: file.Name(), Err: errno} }
			f := newFolder(t)
			screen := f.open(42).press("was")
			if saved {
				checkLacks(t, screen, "Not saved")
				f.checkSavedMoves("was")
			} else {
				checkHas(t, screen, "Not saved: "+errno.Error())
				f.checkSavedMoves()
			}
		})
	}
}

func TestFailureToFlushAFolderIsIgnored(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	onFolderFlush(t, func(string) error { return syscall.EIO })
	checkLacks(t, f.open(42).press("cu"), "Not saved")
	f.checkSavedMoves("wasdwwdsuu")
}

func TestBrokenLinkToAGameIsNamed(t *testing.T) {
	f := newFolder(t)
	f.put("linked.game", sevenMoveSave, 1)
	f.put("plain.game", saveHeader+"was", 2)
	unmount, mount := f.moveToOtherDisk(filepath.Join(f.path, "linked.game"))
	unmount()
	s := f.open(1)
	checkHas(t, s.press("c"), "Moves: 3\n", "\nSkipped linked.game: broken link\n")
	checkHas(t, s.screenIn(style{language: chinese}), "\n已跳过 linked.game：符号链接已失效\n")
	checkHas(t, f.openWith(options{continueLatest: true}).press(""), "Moves: 3\n", "\nSkipped linked.game: broken link\n")

	mount()
	screen := f.open(1).press("c")
	checkHas(t, screen, "Moves: 7\n")
	checkLacks(t, screen, "Skipped")
}

func TestBrokenLinkToOldIsNamed(t *testing.T) {
	f := newFolder(t)
	f.old().put("a.game", sevenMoveSave, 1)
	unmount, mount := f.moveToOtherDisk(f.old().path)
	unmount()
	checkHas(t, f.open(1).press("c"), "\nSkipped old: broken link\n")
	checkHas(t, f.openWith(options{continueLatest: true}).press(""), "\nSkipped old: broken link\n")
	s := f.open(42)
	checkHas(t, s.press("wasry"), "\nCould not move the game to the folder old: broken link\n")
	f.checkSavedMoves("was")

	mount()
	checkLacks(t, s.press("ury"), "broken link")
	f.checkSavedMoves()
	f.old().checkSavedMoves("was", "wasdwwdsu")
}

func TestBrokenLinkToTheSaveFolderIsNamed(t *testing.T) {
	for _, linked := range []string{"state/go2048", "state"} {
		t.Run(linked, func(t *testing.T) {
			home := t.TempDir()
			f := folder{t, filepath.Join(home, "state", "go2048")}
			f.put("a.game", sevenMoveSave, 1)
			unmount, mount := f.moveToOtherDisk(filepath.Join(home, linked))
			unmount()
			checkHas(t, f.open(1).press("c"), "\nSkipped go2048: broken link\n")
			checkHas(t, f.openWith(options{continueLatest: true}).press(""), "\nSkipped go2048: broken link\n")
			s := f.open(42)
			checkHas(t, s.press(""), "\nSkipped best: broken link\n")
			checkHas(t, s.press("was"), "\nNot saved: broken link\n")
			checkHas(t, s.press("ry"), "\nThe previous game was not saved: broken link\n")

			mount()
			checkLacks(t, s.press("ud"), "broken link")
			s.quit()
			f.checkSavedMoves("wasd", "wasdwwdsu")
		})
	}
}

func TestMissingFileBehindAWorkingLinkGetsNoNotice(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	f.put("b.game", sevenMoveSave, 2)
	f.moveToOtherDisk(f.path) // the folder has neither "best" nor "old"
	s := f.open(1)
	screens := s.press("") + s.press("c")
	f.must(os.Remove(filepath.Join(f.path, "b.game")))
	screens += s.press("c")
	checkHas(t, screens, "Saved game 1 of 2", "New game")
	checkLacks(t, screens, "Skipped")
}
