//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// This file tests the manual: the README, the changelog and the pages in docs. It checks that
// their commands can be pasted into a shell, and it runs the commands for backups.

// codeBlocks returns the text of each code block in a Markdown page.
func codeBlocks(page string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// No command in the manual may contain a character that zsh, fish or tcsh treats differently
// from what the reader expects. zsh passes a "# comment" to the command as arguments,
// fails on a pattern with * ? or [ that matches no file, and expands ! from its
// history. fish 3 rejects commands that are grouped with { and }. Inside single quotes these
// characters are safe. The exception is "!", which tcsh expands even inside single quotes.
//
// The test checks every code block, and any inline code that starts with one of the programs
// listed in inSentence.
func TestCommandsInTheManualCanBePasted(t *testing.T) {
	inSentence := regexp.MustCompile("`(\\w+=\\S+ )?(cp|docker|go|go2048|kill|printf|scp|screen|ssh|winpty) [^`]*")
	singleQuoted := regexp.MustCompile(`'[^']*'`)
	paths, _ := filepath.Glob("docs/*.md")
	found := ""
	for _, path := range append(paths, "README.md", "CHANGELOG.md") {
		page := readText(t, path)
		for _, text := range append(codeBlocks(page), inSentence.FindAllString(page, -1)...) {
			found += text + "\n"
			outsideQuotes := singleQuoted.ReplaceAllString(text, "")
			if strings.ContainsAny(outsideQuotes, "#*?[{") || strings.Contains(text, "!") {
				t.Errorf("%s: zsh, fish or tcsh would misread %q", path, text)
			}
		}
	}
	checkHas(t, found, "go run .", "go test ./...", "go install .", "printf wasd", "scp -rp")
	backup, restore := backupCommands(t)
	checkHas(t, found, backup, restore)
}

// Each block of backup commands must have the form sh -c '...', so that it works in the same
// way in every shell. Each line but the last must end with "&& \".
// The && stops the block when a command fails. The backslash is for tcsh, which otherwise
// rejects a line break inside quotes.
func TestEachBackupBlockIsOneCommandForSh(t *testing.T) {
	oneCommand := regexp.MustCompile(`^sh -c '([^'\n]+ && \\\n)*[^'\n]+'\n$`)
	backup, restore := backupCommands(t)
	for _, block := range []string{backup, restore} {
		if !oneCommand.MatchString(block) {
			t.Errorf("this block is not one sh -c '...' with its lines joined by && \\:\n%s", block)
		}
	}
}

// backupCommands returns the manual's two blocks of commands: the one that makes a backup,
// and the one that restores it.
func backupCommands(t *testing.T) (backup, restore string) {
	t.Helper()
	_, section, _ := strings.Cut(readText(t, "docs", "saved-games.md"), "\n## Backing up")
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := codeBlocks(section)
	if len(blocks) != 2 {
		t.Fatalf("the section on backups has the code blocks %q, want two", blocks)
	}
	return blocks[0], blocks[1]
}

// A machine is a temporary home folder that stands for one of the player's computers.
type machine struct {
	t                   *testing.T
	home, saves, backup folder
	env                 []string // the environment variables for commands on this machine, as NAME=value
}

// newMachine returns a machine with an empty home folder. The folder's name contains a space,
// which the manual's commands must cope with.
func newMachine(t *testing.T) machine {
	home := filepath.Join(t.TempDir(), "my home")
	m := machine{
		t:      t,
		home:   folder{t, home},
		saves:  folder{t, filepath.Join(home, ".local", "state", "go2048")},
		backup: folder{t, filepath.Join(home, "backup", "go2048")},
		env:    []string{"HOME=" + home},
	}
	m.home.must(os.Mkdir(home, 0o700))
	return m
}

// withEnv puts the machine's NAME=value settings in front of a command line. The helpers start
// and piped read them as environment variables, as a shell does.
func (m machine) withEnv(words ...string) []string { return slices.Concat(m.env, words) }

// run runs script with sh, and checks that it succeeds without printing anything.
func (m machine) run(script string) {
	m.t.Helper()
	stdout, stderr, status := piped(m.t, "", m.withEnv("sh", "-c", script)...)
	if status != 0 || stdout+stderr != "" {
		m.t.Fatalf("status %d and output %q from:\n%s", status, stdout+stderr, script)
	}
}

// checkRefuses runs script with sh. It checks that the script fails, that its error message
// contains each part of message, and that the home folder is unchanged.
func (m machine) checkRefuses(script string, message ...string) {
	m.t.Helper()
	before := m.home.contents()
	_, stderr, status := piped(m.t, "", m.withEnv("sh", "-c", script)...)
	if status == 0 {
		m.t.Errorf("status 0 from:\n%s", script)
	}
	checkHas(m.t, stderr, message...)
	m.home.checkContents(before)
}

// carryTo makes a backup on m, moves it to the other machine, and restores it there.
func (m machine) carryTo(other machine) {
	m.t.Helper()
	backup, restore := backupCommands(m.t)
	m.run(backup)
	m.home.must(os.MkdirAll(filepath.Dir(other.backup.path), 0o700))
	m.home.must(os.Rename(m.backup.path, other.backup.path))
	other.run(restore)
	m.home.must(os.RemoveAll(other.backup.path))
}

// lastSetAside returns the earlier save folder that the latest restore has renamed.
func (m machine) lastSetAside() folder {
	m.t.Helper()
	paths, _ := filepath.Glob(m.saves.path + "-????-??-??-??????") // sorted by name, and so by date
	if len(paths) == 0 {
		m.t.Fatal("no save folder has a dated name")
	}
	return folder{m.t, paths[len(paths)-1]}
}

// contents describes everything in f and its subfolders, by path. It gives each entry's mode,
// and for a file also the modification time and the text. The time is in whole seconds, because
// BusyBox's cp keeps no more.
func (f folder) contents() map[string]string {
	f.t.Helper()
	contents := map[string]string{}
	f.must(fs.WalkDir(os.DirFS(f.path), ".", func(name string, entry fs.DirEntry, err error) error {
		f.must(err)
		info, err := entry.Info()
		f.must(err)
		contents[name] = info.Mode().String()
		if info.Mode().IsRegular() {
			contents[name] += fmt.Sprintf(" %d %s", info.ModTime().Unix(), readText(f.t, f.path, name))
		}
		return nil
	}))
	return contents
}

func (f folder) checkContents(want map[string]string) {
	f.t.Helper()
	if got := f.contents(); !maps.Equal(got, want) {
		f.t.Errorf("%s contains:\n%q\nwant:\n%q", f.path, got, want)
	}
}

// putExampleSaves writes two unfinished games, an old game and a best score in f.
func (f folder) putExampleSaves() {
	f.put("a.game", sevenMoveSave, 1)
	f.put("b.game", saveHeader+"was", 2)
	f.put("old/c.game", endedSave, 3)
	f.put("best", "original 5120\n", 4)
}

func TestRestoringOnANewMachine(t *testing.T) {
	first, second := newMachine(t), newMachine(t)
	first.saves.putExampleSaves()
	want := first.saves.contents()
	first.carryTo(second)
	first.saves.checkContents(want)
	second.saves.checkContents(want)
	start(t, second.withEnv("go2048", "-continue")...).expect("Moves: 7\n", "(best 5120)", "Saved game 1 of 2")
}

func TestBackupAndRestoreFollowXDGStateHome(t *testing.T) {
	first, second := newMachine(t), newMachine(t)
	for _, m := range []*machine{&first, &second} {
		m.saves.put("best", "web 8\n", 1) // in the default folder, which the game will not use
		stateHome := filepath.Join(m.home.path, "my state")
		m.env = append(m.env, "XDG_STATE_HOME="+stateHome)
		m.saves = folder{t, filepath.Join(stateHome, "go2048")}
	}
	first.saves.putExampleSaves()
	second.saves.put("d.game", saveHeader+"w", 0)
	unused := folder{t, filepath.Join(second.home.path, ".local")}
	unusedBefore, savesBefore := unused.contents(), second.saves.contents()

	first.carryTo(second)
	second.saves.checkContents(first.saves.contents())
	second.lastSetAside().checkContents(savesBefore)
	unused.checkContents(unusedBefore)
	start(t, second.withEnv("go2048", "-continue")...).expect("Moves: 7\n", "(best 5120)", "Saved game 1 of 2")
}

// The game ignores XDG_STATE_HOME unless it holds an absolute path, so the commands must too.
func TestBackupAndRestoreIgnoreARelativeXDGStateHome(t *testing.T) {
	for _, value := range []string{"", "state"} {
		t.Run(value, func(t *testing.T) {
			first, second := newMachine(t), newMachine(t)
			first.env = append(first.env, "XDG_STATE_HOME="+value)
			second.env = append(second.env, "XDG_STATE_HOME="+value)
			first.saves.putExampleSaves()
			first.carryTo(second)
			second.saves.checkContents(first.saves.contents())
			start(t, second.withEnv("go2048", "-continue")...).expect("Moves: 7\n", "Saved game 1 of 2")
		})
	}
}

func TestRoundTripsLeaveOneCopyOfTheGame(t *testing.T) {
	t.Parallel()
	here, there := newMachine(t), newMachine(t)
	there.saves.put("best", "web 8\n", 1)
	moves := pinnedGames[0].moves
	const trips, movesPerTrip = 6, 20
	for trip := 1; trip <= trips; trip++ {
		played := trip * movesPerTrip
		game := start(t, here.withEnv("go2048", "-continue", "-seed", "7")...).ready()
		game.send(moves[played-movesPerTrip:played] + "q").finish(0)

		replaced := there.saves.contents()
		here.carryTo(there)
		there.saves.checkSavedMoves(moves[:played])
		there.saves.checkContents(here.saves.contents())
		there.lastSetAside().checkContents(replaced)

		here, there = there, here
		// Two restores on one machine must be a second apart to get different dated names.
		// The machines take turns, so half a second for each trip is enough.
		time.Sleep(500 * time.Millisecond)
	}
}

func TestBackupAndRestoreOfALinkedSaveFolder(t *testing.T) {
	backup, restore := backupCommands(t)
	m := newMachine(t)
	synced := folder{t, filepath.Join(m.home.path, "synced")}
	synced.putExampleSaves()
	m.home.must(os.MkdirAll(filepath.Dir(m.saves.path), 0o700))
	m.home.must(os.Symlink("../../synced", m.saves.path))
	atBackup := synced.contents()
	m.run(backup)

	synced.put("later.game", saveHeader+"w", 0)
	atRestore := synced.contents()
	m.run(restore)
	m.backup.checkContents(atBackup)
	m.saves.checkContents(atBackup)
	synced.checkContents(atRestore)
	m.lastSetAside().checkContents(atRestore)
}

// The save folder is a symbolic link to another disk, and that disk is gone. The restore must
// rename the broken link, just as it renames an ordinary save folder.
func TestRestoreSetsABrokenLinkAside(t *testing.T) {
	backup, restore := backupCommands(t)
	m := newMachine(t)
	m.saves.putExampleSaves()
	want := m.saves.contents()
	unmount, mount := m.saves.moveToOtherDisk(m.saves.path)
	m.run(backup)
	unmount()

	m.run(restore)
	m.saves.checkContents(want)
	start(t, m.withEnv("go2048", "-continue")...).expect("Moves: 7\n", "(best 5120)", "Saved game 1 of 2")

	// Undo the restore, as the manual describes.
	m.home.must(os.Rename(m.saves.path, m.saves.path+"-restored"))
	m.home.must(os.Rename(m.lastSetAside().path, m.saves.path))
	mount() // fails the test if the link is not back, or if the restore created its target
	m.saves.checkContents(want)
}

// Other programs also use the folders above the save folder. So if one of those is a broken
// link, the restore must not replace it.
func TestRestoreStopsAtABrokenLinkAboveTheSaveFolder(t *testing.T) {
	for _, name := range []string{".local", ".local/state"} {
		t.Run(name, func(t *testing.T) {
			backup, restore := backupCommands(t)
			m := newMachine(t)
			m.saves.putExampleSaves()
			unmount, mount := m.home.moveToOtherDisk(filepath.Join(m.home.path, name))
			m.run(backup)
			unmount()
			m.checkRefuses(restore, "mkdir", name)
			mount() // fails the test if the restore created the link's target
		})
	}
}

// A player may move saves to a synced folder, and leave symbolic links to them in the save
// folder. The backup must hold the data and the file times of those saves, so that it can be
// restored after the synced folder has gone.
func TestBackupHoldsTheDataOfLinkedFiles(t *testing.T) {
	for _, linkKind := range []string{"absolute", "relative"} {
		t.Run(linkKind, func(t *testing.T) {
			backup, restore := backupCommands(t)
			m := newMachine(t)
			m.saves.putExampleSaves()
			want := m.saves.contents()

			synced := filepath.Join(m.home.path, "synced")
			m.home.must(os.Mkdir(synced, 0o700))
			targetDir := synced
			if linkKind == "relative" {
				targetDir = "../../../synced"
			}
			for _, name := range []string{"a.game", "best", "old"} {
				path := filepath.Join(m.saves.path, name)
				m.home.must(os.Rename(path, filepath.Join(synced, name)))
				m.home.must(os.Symlink(filepath.Join(targetDir, name), path))
			}

			m.run(backup)
			m.home.must(os.RemoveAll(synced))
			m.home.must(os.RemoveAll(m.saves.path))
			m.run(restore)
			m.saves.checkContents(want)
			game := start(t, m.withEnv("go2048", "-continue")...)
			game.expect("Moves: 7\n", "(best 5120)", "Saved game 1 of 2")
			game.send("cc").expect("Old game 1 of 1")
		})
	}
}

// The test does not check the exit status, because versions of cp differ. When GNU cp finds a
// broken link, it exits with 1. The cp in uutils 0.0.30, a rewrite of the GNU tools, exits with 0.
func TestBackupNamesABrokenLinkAndCopiesTheRest(t *testing.T) {
	backup, _ := backupCommands(t)
	m := newMachine(t)
	m.saves.putExampleSaves()
	want := m.saves.contents()
	m.home.must(os.Symlink("nowhere", filepath.Join(m.saves.path, "broken.game")))

	_, stderr, _ := piped(t, "", m.withEnv("sh", "-c", backup)...)
	checkHas(t, stderr, "broken.game")
	m.backup.checkContents(want)
}

func TestBackupStopsIfThereIsAnEarlierOne(t *testing.T) {
	backup, _ := backupCommands(t)
	m := newMachine(t)
	m.saves.putExampleSaves()
	m.run(backup)
	m.saves.put("later.game", saveHeader+"w", 0)
	m.checkRefuses(backup, "backup/go2048", "File exists")
}

// If the commands did not stop, they would leave an empty backup, and restoring that would
// replace a real save folder.
func TestBackupStopsIfThereIsNoSaveFolder(t *testing.T) {
	backup, _ := backupCommands(t)
	newMachine(t).checkRefuses(backup, "state/go2048", "No such file")
}

func TestRestoreStopsIfThereIsNoBackup(t *testing.T) {
	_, restore := backupCommands(t)
	m := newMachine(t)
	m.checkRefuses(restore, "backup/go2048", "No such file")
	m.saves.putExampleSaves()
	m.checkRefuses(restore, "backup/go2048", "No such file")
	unmount, _ := m.saves.moveToOtherDisk(m.saves.path)
	unmount() // the save folder is now a broken link
	m.checkRefuses(restore, "backup/go2048", "No such file")
}
