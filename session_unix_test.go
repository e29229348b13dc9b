//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// This file tests saving and continuing games with the real program.

func TestWhereGamesAreSaved(t *testing.T) {
	home := t.TempDir()
	f := folder{t, filepath.Join(home, ".local", "state", "go2048")}
	start(t, "HOME="+home, "go2048", "-continue", "-seed", "42").expect("No saved game").send("wasq").finish(0)
	f.checkSavedMoves("was")

	relative := command(t, "HOME="+home, "XDG_STATE_HOME=state", "go2048", "-continue")
	relative.Dir = t.TempDir()
	checkHas(t, newTTY(t, windowSize{}).start(relative).ready().send("q").finish(0), "Moves: 3\n")

	screen := start(t, "HOME="+home, "go2048", "-save=false", "-seed", "42").ready().send("cwq").finish(0)
	checkHas(t, screen, "Moves: 1\n")
	checkLacks(t, screen, "best", "saved")
	f.checkSavedMoves("was")

	c := start(t, "HOME=", "go2048", "-seed", "42").ready().send("wa").expect("Moves: 2\n", "Not saved: no home folder")
	screen = c.send("q").finish(0)
	checkHas(t, screen, "Not saved: no home folder")
	checkLacks(t, screen, "Game saved")
}

func TestKillLosesNoMoveThatWasShown(t *testing.T) {
	t.Parallel()
	f, moves := newFolder(t), pinnedGames[0].moves
	for played := 0; played < 200; {
		c := start(t, f.env(), "go2048", "-continue", "-seed", "7").expect(fmt.Sprintf("Moves: %d\n", played))
		shown := played + 1 + played%3
		c.send(moves[played:shown]).expect(fmt.Sprintf("Moves: %d\n", shown))
		c.send(moves[shown : shown+played%4]) // these moves may or may not be played before the kill
		c.cmd.Process.Kill()
		c.close()

		logs := f.savedMoves()
		if len(logs) != 1 || len(logs[0]) < shown || !strings.HasPrefix(moves, logs[0]) {
			t.Fatalf("with %d moves shown, the saved games are %q", shown, logs)
		}
		played = len(logs[0])
	}
}

func TestEndedGameComesBack(t *testing.T) {
	for _, leave := range []string{"q", "rq"} {
		t.Run(leave, func(t *testing.T) {
			f := newFolder(t)
			checkLacks(t, f.start("-seed", "7").send(pinnedGames[0].moves+leave).finish(0), "Game saved")
			c := f.start("-continue").expect("Moves: 0\n", "C show old games", "No unfinished game")
			c.send("c").expect("Moves: 250\n", "Game over", "Old game 1 of 1, ").send("u").expect("Moves: 249\n")
			checkHas(t, c.send("q").finish(0), "Game saved")
			f.checkSavedMoves(pinnedGames[0].moves + "u")
			f.old().checkSavedMoves()
		})
	}
}

func TestSixteenSavedGames(t *testing.T) {
	f := newFolder(t)
	for n := 1; n <= 16; n++ {
		f.put(fmt.Sprint(n, ".game"), "go2048 save 1 rules original seed 7 moves "+pinnedGames[0].moves[:n+10], n)
	}
	c := f.start("-seed", "42").send("\x1b[A").expect("Moves: 1\n", "C continue a saved game")
	for n := 1; n <= 16; n++ {
		c.send("c").expect(fmt.Sprintf("Moves: %d\n", n+10), fmt.Sprintf("Saved game %d of 16, ", n))
	}
	c.send("c").expect("Moves: 1\n", "The game you started from").send("asd").expect("Moves: 4\n", "Esc quit\nC continue")
	screen := c.send("w").expect("Moves: 5\n", "Esc quit\nC continue").send("uucq").finish(0)
	checkHas(t, screen, "Moves: 3\n", "Seed: 42\n")
	checkLacks(t, screen, "C continue")
}

func TestTwoPressesOfCSwitchGamesInEveryMode(t *testing.T) {
	for _, terminal := range []string{"TERM=xterm", "TERM=dumb"} {
		t.Run(terminal, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", sevenMoveSave, 1)
			c := start(t, f.env(), terminal, "go2048", "-seed", "42").ready()
			c.send("wasdw"+"c").expect("Moves: 5\n", pressCAgain[english])
			c.send("c").expect("Moves: 7\n", "Saved game 1 of 1, ").send("q").finish(0)
			f.checkSavedMoves("wasdw", "wasdwwdsu")
		})
	}
}

// The game runs on a terminal, so that saving can be on, but its stdout is captured, which selects
// plain mode. The terminal therefore shows only stderr: the notices and help for each frame,
// and then the "Seed" line that is printed on exit.
func TestPlainModePrintsAFrameForEachCWhileSavingIsOn(t *testing.T) {
	const fiveMoves = "wasdw"
	help := strings.Repeat("C continue a saved game\n", 1+4) // the help stops at the fifth move
	for name, c := range map[string]struct {
		saveFlag, keys string
		frames         int // not counting the first frame
		lastFrame      string
		stderrStart    string
	}{
		"five moves":  {"-save=true", fiveMoves, 5, "Moves: 5", help + "Seed"},
		"one press":   {"-save=true", fiveMoves + "c", 6, "Moves: 5", help + "Press C again to switch games\nSeed"},
		"two presses": {"-save=true", fiveMoves + "cc", 7, "Moves: 7", help + "Press C again to switch games\nSaved game 1 of 1, "},
		"saving off":  {"-save=false", "c" + fiveMoves + "ccc", 5, "Moves: 5", "Seed: 42"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", sevenMoveSave, 1)
			var stdout strings.Builder
			cmd := command(t, f.env(), "go2048", "-seed", "42", c.saveFlag)
			cmd.Stdout = &stdout
			stderr := newTTY(t, windowSize{}).start(cmd).awaitRawMode().send(c.keys + "q").finish(0)
			if !strings.HasPrefix(stderr, c.stderrStart) {
				t.Errorf("stderr is:\n%s\nwant it to start with:\n%s", stderr, c.stderrStart)
			}
			checkHasIf(t, c.saveFlag == "-save=true", stderr, "C continue")
			frames := stdout.String()
			checkEqual(t, strings.Count(frames, "\n"), 14*(1+c.frames))
			checkHas(t, frames[strings.LastIndex(frames, "┌"):], c.lastFrame)
		})
	}
}

// A bot may connect stderr to a pipe that it never reads. If the program wrote to stderr for
// every frame, that pipe would fill up, and the program would then block.
func TestPlainModeStderrDoesNotGrowWithTheGame(t *testing.T) {
	for help, c := range map[string]struct {
		otherGame    string
		continueFlag string
	}{
		"C continue a saved game": {"a.game", "-continue=false"},
		"C show old games":        {"old/a.game", "-continue=false"},
		"C next game":             {"a.game", "-continue=true"},
	} {
		t.Run(help, func(t *testing.T) {
			// stderrAfter plays keys and quits. Stdout is captured, so the terminal shows only stderr.
			stderrAfter := func(keys string) string {
				f := newFolder(t)
				f.put(c.otherGame, sevenMoveSave, 1)
				// -continue prints the file's date, so that date must be the same in both runs.
				f.setTime(filepath.Join(f.path, c.otherGame), time.Unix(1e9, 0))
				var stdout strings.Builder
				cmd := command(t, f.env(), "go2048", "-seed", "42", c.continueFlag)
				cmd.Stdout = &stdout
				stderr := newTTY(t, windowSize{}).start(cmd).awaitRawMode().send(keys + "q").finish(0)
				checkEqual(t, strings.Count(stdout.String(), "┌"), 1+len(keys))
				return stderr
			}
			const opening = "wasdwasd"
			short := stderrAfter(opening)
			checkHas(t, short, help)
			long := stderrAfter(opening + strings.Repeat("wasduu", 30)) // both moves and undos print frames
			checkEqual(t, long, short)
		})
	}
}

func TestIdleProcessDoesNotSaveAnOutdatedGame(t *testing.T) {
	f, moves := newFolder(t), pinnedGames[0].moves
	idle := f.start("-seed", "7").send(moves[:10]).expect("Moves: 10\n")
	f.start("-continue").send(moves[10:50] + "q").finish(0)
	checkLacks(t, idle.send("q").finish(0), "Game saved")
	f.checkSavedMoves(moves[:50])
	checkLacks(t, f.start("-continue").expect("Moves: 50\n").send("q").finish(0), "Game saved") // the game was opened but not played
}

// A player whose game has vanished may start the program again instead of typing fg.
func TestSuspendWritesANewBestScore(t *testing.T) {
	for name, c := range map[string]struct {
		keys, screen string
		tooSmall     bool
	}{
		"during play":                    {"wasdwwds", "(best 24)", false},
		"in a window that is too small":  {"wasdwwds", "(best 24)", true},
		"at a restart prompt, too small": {"wasdwwdsr", "Discard this game?", true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			cmd := jobsCommand(t, "go2048 -seed 42; echo prompt; read x; fg >/dev/null")
			cmd.Env = append(cmd.Env, f.env())
			game := newTTY(t, windowSize{80, 24}).start(cmd).ready().send(c.keys).expect(c.screen)
			if c.tooSmall {
				game.resize(windowSize{30, 5})
				game.expect("Window too small")
			}
			game.send("\x1a").expect("Type fg", "prompt")
			checkHas(t, f.start().send("q").finish(0), "Merge points: 0 (best 24)")

			game.resize(windowSize{80, 24})
			game.send("\n").expect("Moves: 8\n", c.screen).send("nq").finish(0) // N cancels the restart prompt, if it is showing
			checkEqual(t, readText(t, f.path, "best"), "\noriginal 24\n")       // quitting did not add the line again
		})
	}
}

// The player sets a new best score and restarts. Writing the score fails, because "best" is a
// folder. Ctrl-Z must try again, although the game after the restart has no moves.
func TestSuspendTriesAgainToSaveTheBestScore(t *testing.T) {
	f := newFolder(t)
	best := filepath.Join(f.path, "best")
	f.must(os.MkdirAll(best, 0o700))
	cmd := jobsCommand(t, "go2048 -seed 42; echo first prompt; read x; fg; echo second prompt; read x; fg")
	cmd.Env = append(cmd.Env, f.env())
	game := newTTY(t, windowSize{80, 24}).start(cmd).ready()
	game.send(movesFor24Points + "ry").expect("Merge points: 0 (best 24)")

	game.send("\x1a").expect("first prompt") // "best" is still a folder, so Ctrl-Z cannot write the score either
	game.send("\n").expect("U undo restart")

	f.must(os.Remove(best))
	game.send("\x1a").expect("second prompt")
	checkEqual(t, readText(t, best), "\noriginal 24\n")
	game.send("\n").expect("U undo restart").send("q").finish(0)
	checkLacks(t, game.output.String(), "Best score")
}

func TestSuspendBeforeTheFirstMoveWritesNothing(t *testing.T) {
	f := newFolder(t)
	f.start().send("\x1aq").finish(0)
	checkMissing(t, f.path)
}

func TestSuspendWritesNothingIfSavingIsOff(t *testing.T) {
	f := newFolder(t)
	game := f.start("-save=false", "-seed", "42").send(movesFor24Points + "\x1aq")
	checkHas(t, game.finish(0), "Suspended", "Merge points: 24")
	checkMissing(t, f.path)
}

func TestFilesReplacedDuringPlay(t *testing.T) {
	f, moves := newFolder(t), pinnedGames[0].moves
	f.put("best", "original 4", 1)
	c := f.start("-seed", "7").send(moves[:20]).expect("Moves: 20\n")
	path := f.onlyGame()
	f.replace(path, readText(t, path)+"\n")
	f.replace(filepath.Join(f.path, "best"), "web 8\n")
	c.send(moves[20:21]).expect("Moves: 21\n")
	f.checkSavedMoves(moves[:21])
	c.send(moves[21:] + "q").finish(0)
	checkEqual(t, readText(t, f.path, "best"), "web 8\n\noriginal 2880\n") // the game added one line, although it beat the best score many times
}

func TestUnusableBestScoreFileDoesNotStopPlay(t *testing.T) {
	for name, create := range map[string]func(path string) error{
		"named pipe": func(path string) error { return unix.Mkfifo(path, 0o600) },
		"folder":     func(path string) error { return os.Mkdir(path, 0o700) },
		"unwritable": func(path string) error { return os.Symlink("nowhere/best", path) },
		"endless":    func(path string) error { return os.Symlink("/dev/zero", path) },
		"too large": func(path string) error {
			return cmp.Or(os.WriteFile(path, []byte("original 5120\n"), 0o600), os.Truncate(path, 100<<20))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.must(os.Mkdir(f.path, 0o700))
			f.must(create(filepath.Join(f.path, "best")))
			f.must(unix.Mkfifo(f.old().path, 0o600)) // a named pipe in place of "old" must not stop play either
			c := f.start("-seed", "42").send("wasdwwdsu").expect("Moves: 7\n")
			checkHas(t, c.send("q").finish(0), "(best 24)", "Game saved")
			checkLacks(t, c.output.String(), "Not saved")
		})
	}
}

func TestBestScoreFileWithoutPermissionGetsANotice(t *testing.T) {
	f := newFolder(t)
	f.put("best", "original 5120\n", 1)
	f.must(os.Chmod(filepath.Join(f.path, "best"), 0))
	f.stopBeingRoot()
	checkHas(t, f.open(1).press(""), "(best 0)", "\nSkipped best: permission denied\n")
}

func TestReadOnlyBestScoreFileIsReportedOnExit(t *testing.T) {
	f := newFolder(t)
	f.put("best", "original 8\n", 1)
	f.must(os.Chmod(filepath.Join(f.path, "best"), 0o444))
	f.stopBeingRoot()
	s := f.open(42)
	s.press(movesFor24Points)
	checkHas(t, s.noticesOnExit(), "Game saved", "\nBest score not saved: permission denied\n")
}

// stopBeingRoot makes a test that runs as root act as another user until it ends, because
// file permissions do not stop root. That user may create files in f.
func (f folder) stopBeingRoot() {
	if os.Geteuid() != 0 {
		return
	}
	const nobody = 65534
	for _, dir := range []string{".", "..", "../.."} {
		f.must(os.Chmod(filepath.Join(f.path, dir), 0o777))
	}
	if err := syscall.Seteuid(nobody); err != nil {
		f.t.Skipf("cannot act as another user: %v", err)
	}
	f.t.Cleanup(func() { syscall.Seteuid(0) })
}

// The shell's ulimit command limits the size of files. The saved game is below the limit, but
// "best" is already above it. So "best" can be opened, and only the write fails.
func TestFailedWriteOfABestScoreIsPrintedOnceOnExit(t *testing.T) {
	for _, terminal := range []string{"TERM=xterm", "TERM=dumb"} {
		t.Run(terminal, func(t *testing.T) {
			f := newFolder(t)
			f.put("best", "original 8"+strings.Repeat("\n", 2000), 1)
			c := start(t, f.env(), terminal, "sh", "-c", "ulimit -f 1; exec go2048 -seed 42").ready()
			c.send(movesFor24Points + "ry").expect("Merge points: 0 (best 24)")
			checkHas(t, c.send("q").finish(0), "\nBest score not saved: file too large")
			checkEqual(t, strings.Count(c.output.String(), "not saved"), 1)
		})
	}
}

func TestFailingWritesKeepTheEarlierSave(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	c := start(t, f.env(), "sh", "-c", "ulimit -f 0; exec go2048 -continue").ready()
	c.send("su").expect("Moves: 7\n", "Not saved: file too large")
	c.send("uuuuuu"+"cc"+"\x0cr").expect("Moves: 1\n", "Discard this game?", "Not saved: file too large")
	c.send("y").expect("Moves: 0\n", "The previous game was not saved: file too large")
	screen := c.send("cq").finish(0)
	checkHas(t, screen, "Moves: 0\n", "The previous game was not saved: file too large")
	checkLacks(t, screen, "Not saved") // that notice is only for the game on the screen
	f.checkSavedMoves("wasdwwdsu")
}
