//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// This file tests the real program on a pseudo-terminal: reading keys, signals, job
// control, resizing, and restoring the terminal.

func TestWholeGameByArrows(t *testing.T) {
	const final = `┌-------┬-------┬-------┬-------┐
│2      │4      │8      │2      │
├-------┼-------┼-------┼-------┤
│16     │32     │128    │4      │
├-------┼-------┼-------┼-------┤
│2      │256    │8      │16     │
├-------┼-------┼-------┼-------┤
│4      │16     │4      │2      │
└-------┴-------┴-------┴-------┘
Score: 256
Moves: 250
Empty cells: 0
`
	c := start(t, "go2048", "-seed", "7").ready()
	for i, letter := range pinnedGames[0].moves {
		c.send(asArrows.Replace(string(letter))).expect(fmt.Sprintf("Moves: %d\n", i+1))
	}
	c.expect(final + "Game over, press Q to quit\n")
	checkEqual(t, fmt.Sprint(c.screen.modes), "map[?1000:true ?1006:true ?1049:true ?2004:true ?25:true]")
	checkEqual(t, c.send("\x1b").finish(0), final+"Merge points: 2880 (best 2880)\nSeed: 7")
	checkEqual(t, fmt.Sprint(c.screen.faults), "[]")
	checkHas(t, c.output.String(), "\x1b[1;4m2\x1b[22;24m      \x1b[m│") // the new tile's number is bold and underlined
}

func TestNoKeyOfABurstIsLost(t *testing.T) {
	c := start(t, "go2048", "-seed", "7").ready()
	go c.master.WriteString(strings.Repeat("\x1b[Au", 5000) + asArrows.Replace(pinnedGames[0].moves) + "q")
	checkHas(t, c.finish(0), "Moves: 250\n", "Merge points: 2880")
}

func TestKeysOfOneReadShareAFrame(t *testing.T) {
	c := start(t, "go2048", "-seed", "7").ready()
	c.send(pinnedGames[0].moves[:100]).expect("Moves: 100\n").send("q").finish(0)
	if frames := strings.Count(c.output.String(), "┌"); frames > 10 { // allow a few, because the keys may arrive in several reads
		t.Errorf("a burst of 100 keys drew %d frames", frames)
	}
}

// The frame for a move is skipped if another key is waiting. It must still be drawn if
// that other key does nothing.
func TestBurstThatEndsInAnUnusedKeyIsDrawn(t *testing.T) {
	c := start(t, "go2048", "-seed", "42").ready()
	c.send("wx").expect("Moves: 1\n")
	c.send("axr").expect("Moves: 2\n") // the R is ignored, because it follows stray text
	c.send("q").finish(0)
}

func TestKeysSplitAcrossReads(t *testing.T) {
	t.Parallel()
	inputs := slices.Concat(keyInputs[keyUp], keyInputs[keyText], keyInputs[keyOther], keyInputs[noKey], keyInputs[keyLeft], keyInputs[keyDown], keyInputs[keyRight])
	inputs = slices.DeleteFunc(inputs, func(input string) bool { return len(input) > 50 })
	input := strings.Join(inputs, "")
	whole, _, _ := piped(t, input, "go2048", "-seed", "42")
	checkEqual(t, strings.Count(whole, "Score"), 1+len(gameKeysOnly(decode(&decoder{}, input))))
	for size := 1; size <= 3; size++ {
		t.Run(fmt.Sprint(size, " bytes a read"), func(t *testing.T) {
			t.Parallel()
			var frames strings.Builder
			cmd := command(t, "go2048", "-seed", "42", "-save=false")
			cmd.Stdout = &frames
			c := newTTY(t, windowSize{}).start(cmd).awaitRawMode()
			// Never pause directly after an ESC, because a slow test would trigger
			// the 100 ms Esc timeout. TestKeysAtEveryReadSize and
			// TestStoppedInTheMiddleOfAnArrow test a split at that point.
			for start, end := 0, 0; end < len(input); start = end {
				end = min(start+size, len(input))
				for endsInEsc.MatchString(input[:end]) {
					end++
				}
				c.sendInReads(input[start:end])
			}
			c.send("q").finish(0)
			checkEqual(t, strings.ReplaceAll(frames.String(), "\r", ""), whole)
		})
	}
}

// endsInEsc matches input after which the decoder waits only 100 ms for more.
var endsInEsc = regexp.MustCompile(`\x1b[]P_^X]?$`)

func TestStoppedInTheMiddleOfAnArrow(t *testing.T) {
	t.Parallel()
	var c *tty
	// The program must be stopped before its Esc timeout ends. If the test was too slow, it tries again.
	waitFor(t, "a stop within 50 ms of the ESC", func() bool {
		c = start(t, "go2048", "-seed", "42").ready()
		sent := time.Now()
		c.sendInReads("\x1b").cmd.Process.Signal(syscall.SIGSTOP)
		return time.Since(sent) < 50*time.Millisecond
	})
	time.Sleep(300 * time.Millisecond)
	c.send("[A").must(c.cmd.Process.Signal(syscall.SIGCONT))
	checkHas(t, c.expect("Moves: 1\n").send("aq").finish(0), "Moves: 2\n")
}

func TestSlowLink(t *testing.T) {
	t.Parallel()
	// The parts of each case are sent 200 ms apart, so an empty part is just a
	// pause. Each case must play one move, Up.
	for _, parts := range [][]string{
		{"\x1b[", "A"}, {"\x1bO", "A"}, {"\x1b[1;", "5A"},
		{"\x1b[200~wasd", "wasdq\x1b[201~w"},
		{"\x1b]", "11;rgb:adad", "/dada/2a2a\x1b", "\\w"},
		{"\x1b]", "", "w"},                             // Alt-]
		{"\x1b[200~", "", "", "", "", "", "", "", "w"}, // a paste that never ends
	} {
		t.Run(fmt.Sprintf("%q", parts), func(t *testing.T) {
			t.Parallel()
			f := newFolder(t)
			c := f.start("-seed", "42")
			for _, part := range parts {
				c.sendInReads(part)
				time.Sleep(200 * time.Millisecond)
			}
			c.send("q").finish(0)
			f.checkSavedMoves("w")
		})
	}
}

func TestEveryWayOutRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	for _, way := range []any{
		"\x1b", "\x1b\x1b", "\x1b\x1b[<65;5;5M", "q", "Q", "\x03", "\x04", "\x1c", "\x1b[27u", "\x1b[99;5u", "\x1b[27;5;99~",
		"\x1b[27;1;27;1;0;1_", "\x1b[67;46;3;1;8;1_", // Esc and Ctrl-C in win32-input-mode
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT,
	} {
		t.Run(fmt.Sprintf("%q", way), func(t *testing.T) {
			c := start(t, "go2048", "-seed", "42").ready().send("w").expect("Moves: 1\n")
			switch way := way.(type) {
			case string:
				c.send(way)
			case syscall.Signal:
				c.must(c.cmd.Process.Signal(way))
			}
			checkHas(t, c.finish(0), "┘\nScore: 2\nMoves: 1\n", "press C, or use -continue")
		})
	}
}

// nohup starts a program with SIGHUP ignored, and a shell script starts a background
// job with SIGINT ignored. Each must stay ignored, while the other still ends the game.
func TestIgnoredSignalStaysIgnored(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ ignored, other syscall.Signal }{
		"HUP": {syscall.SIGHUP, syscall.SIGINT},
		"INT": {syscall.SIGINT, syscall.SIGHUP},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			game := start(t, "sh", "-c", "trap '' "+name+"; exec go2048 -seed 42").ready()
			game.must(game.cmd.Process.Signal(c.ignored))
			time.Sleep(200 * time.Millisecond) // give the signal time to end the game, if it is going to
			game.send("w").expect("Moves: 1\n", "Esc quit")
			game.must(game.cmd.Process.Signal(c.other))
			checkHas(t, game.finish(0), "Game saved")
		})
	}
}

func TestQuitKeyOnlyCancelsTheRestartPrompt(t *testing.T) {
	c := start(t, "go2048", "-seed", "42").ready()
	checkHas(t, c.send("wrqaq").finish(0), "Moves: 2\n")
}

func TestRefusedRawModeIsExplained(t *testing.T) {
	if stdinIsTerminal() {
		t.Skip("stdin would accept raw mode")
	}
	refusing := terminal{interactive: true}
	checkHas(t, fmt.Sprint(refusing.enterRawMode()), "refuses raw mode")
}

func TestPanicRestoresTheTerminal(t *testing.T) {
	c := start(t, "GO2048_TEST_FAULT=panic", os.Args[0], "-seed", "42").ready()
	checkHas(t, c.send("wa").finish(2), "panic: ")

	// Now cause the panic while the program is quitting. If the game's file has
	// been replaced by a longer one, the program replays that file on quitting, to
	// see if another process has played the game further. The planted panic happens
	// at the second move of that replay.
	f := newFolder(t)
	c = start(t, f.env(), "GO2048_TEST_FAULT=panic", os.Args[0], "-seed", "42").ready().send("w").expect("Moves: 1\n")
	f.must(os.Remove(f.onlyGame()))
	f.put("a.game", sevenMoveSave, -1)
	checkHas(t, c.send("q").finish(2), "panic: ", ".quit(")
}

func TestSignalEndsAStuckGame(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	c := start(t, f.env(), "GO2048_TEST_FAULT=hang", os.Args[0], "-seed", "42").ready().sendInReads("wa")
	c.must(c.cmd.Process.Signal(syscall.SIGTERM))
	c.finish(0)
	f.checkSavedMoves("w")
}

func TestFinalBoardIsPrintedOnce(t *testing.T) {
	for _, noAltScreen := range []bool{false, true} {
		t.Run(fmt.Sprint("noAltScreen ", noAltScreen), func(t *testing.T) {
			c := newTTY(t, windowSize{80, 24})
			c.screen.noAltScreen = noAltScreen
			c.screen.write("$ go2048\r\n")
			screen := c.start(command(t, "go2048")).ready().send("q").finish(0)
			checkEqual(t, strings.Count(screen, "Score: "), 1)
			if kept := strings.HasPrefix(screen, "$ go2048\n┌"); kept == noAltScreen {
				t.Errorf("the shell's line is above the board: %v, on the screen:\n%s", kept, screen)
			}
			checkLacks(t, screen, "Esc quit", "-continue")
		})
	}
}

func TestShellTextIsKeptInGNUScreen(t *testing.T) {
	c := newTTY(t, windowSize{80, 24})
	c.screen.noAltScreen = true
	c.start(jobsCommand(t, "echo before the game; go2048; echo while suspended; read x; fg")).ready()
	c.send("\x1a").expect("while suspended").send("\n").ready().send("q").finish(0)
	checkHas(t, c.screen.scrollback, "before the game\n", "while suspended\n")
}

func TestBrokenStdout(t *testing.T) {
	c := start(t, "sh", "-c", `{ go2048; echo "status $?" >&2; } | { head -1; exec <&-; echo closed; }`)
	screen := c.expect("┐\nclosed").send("u").finish(0)
	checkHas(t, screen, "status 0")
	checkLacks(t, screen, "go2048:")

	if _, err := os.Stat("/dev/full"); err == nil {
		checkHas(t, start(t, "sh", "-c", "go2048 >/dev/full").finish(1), "no space left on device")
	}
}

// Node.js connects a child process through sockets instead of pipes. If a bot closes its socket
// without reading every frame, Linux gives the game ECONNRESET, an error that pipes never give.
func TestClosedSocket(t *testing.T) {
	manyKeys := strings.Repeat("u", 3000) // each key prints a frame, so these fill the socket's buffer
	for name, script := range map[string]string{
		"the game is waiting to write": "printf " + manyKeys + " | go2048 >&3",
		"the game is waiting to read":  "go2048 <&3 >&3",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			botEnd, gameEnd := socketPair(t)
			var stderr strings.Builder
			cmd := command(t, "sh", "-c", script)
			cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
			cmd.ExtraFiles = []*os.File{gameEnd} // in the script, this socket is &3
			// When stdin is the socket, the game needs a key, or it warns that its input is empty.
			if _, err := botEnd.WriteString("u"); err != nil {
				t.Fatal(err)
			}
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			waitFor(t, "a frame", func() bool { return readable(int(botEnd.Fd()), 0) })
			time.Sleep(200 * time.Millisecond) // let the game run until it has to wait for the bot
			botEnd.Close()
			checkEqual(t, exitStatus(cmd), 0)
			checkEqual(t, stderr.String(), "")
		})
	}
}

// Linux does not give ENOTCONN when a bot closes its socket, so TestClosedSocket cannot cover
// that error there. This test passes each error to isClosed instead.
func TestWhichSocketErrorsMeanClosed(t *testing.T) {
	for cause, want := range map[syscall.Errno]bool{
		syscall.EPIPE:      true,
		syscall.ECONNRESET: true,
		syscall.ENOTCONN:   true,
		syscall.ENOBUFS:    false,
	} {
		if got := isClosed(&os.PathError{Op: "write", Path: "socket", Err: cause}); got != want {
			t.Errorf("isClosed returns %v for %q, want %v", got, cause, want)
		}
	}
}

// socketPair returns two sockets that are connected to each other.
func socketPair(t *testing.T) (first, second *os.File) {
	// A child process that inherited a socket by accident would keep it open. So mark both
	// as close-on-exec, and let no other test start a process until that is done.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	first, second = os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket")
	t.Cleanup(func() {
		first.Close()
		second.Close()
	})
	return first, second
}

// openFailingFile returns a regular file that gives EIO for every read and write, as a file on
// a failing disk does. The file is /proc/self/mem, through which Linux exposes this process's
// memory. Offset 0 is an address that is not mapped, so using it fails with EIO.
func openFailingFile(t *testing.T) *os.File {
	file, err := os.OpenFile("/proc/self/mem", os.O_RDWR, 0)
	if err != nil {
		t.Skipf("this system has no file that gives EIO: %v", err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func TestDiskErrorIsReported(t *testing.T) {
	for script, want := range map[string]string{
		"go2048 <&3":                "go2048: read /dev/stdin: input/output error\n",
		"printf wasd | go2048 >&3":  "go2048: write /dev/stdout: input/output error\n",
		"go2048 -version >&3":       "go2048: write /dev/stdout: input/output error\n",
		"go2048 -seed 7 >&3 <&4":    "Seed: 7\ngo2048: write /dev/stdout: input/output error\n",
		"go2048 -continue 2>&3 <&4": "", // stderr is the failing file, so the error message is lost too
	} {
		t.Run(script, func(t *testing.T) {
			var stderr strings.Builder
			cmd, c := command(t, "sh", "-c", script), newTTY(t, windowSize{})
			cmd.Stderr = &stderr
			cmd.ExtraFiles = []*os.File{openFailingFile(t), c.slave} // in the script, the failing file is &3 and a terminal is &4
			c.must(cmd.Start())
			checkEqual(t, exitStatus(cmd), 1)
			checkEqual(t, stderr.String(), want)
		})
	}
}

// If the server of a FUSE mount such as sshfs stops, the mount's files give ENOTCONN, and it is too
// late to ask Stat whether they are regular files. This test needs no mount. It imitates one by
// replacing stdin or stdout with an unconnected socket in the middle of the game.
func TestLostConnectionIsReportedOnlyForARegularFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the disconnect function is known to give ENOTCONN only on Linux")
	}
	const cause = ": transport endpoint is not connected\n"
	for name, c := range map[string]struct {
		fault, redirection string // a stream that is not redirected is a pipe
		stderr             string
		status             int
	}{
		"stdin fails and is a file":              {"disconnect-stdin", `<"$DIR/keys"`, "go2048: read /dev/stdin" + cause, 1},
		"stdout fails and is a file":             {"disconnect-stdout", `>"$DIR/frames"`, "go2048: write /dev/stdout" + cause, 1},
		"stdin fails, but only stdout is a file": {"disconnect-stdin", `>"$DIR/frames"`, "", 0},
		"stdout fails, but only stdin is a file": {"disconnect-stdout", `<"$DIR/keys"`, "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.put("keys", "wasd", 0)
			_, stderr, status := piped(t, "wasd", "GO2048_TEST_FAULT="+c.fault, "GAME="+os.Args[0], "DIR="+f.path,
				"sh", "-c", `"$GAME" -seed 42 `+c.redirection)
			checkEqual(t, stderr, c.stderr)
			checkEqual(t, status, c.status)
		})
	}
}

func TestStreamWhoseStatFailsCountsAsARegularFile(t *testing.T) {
	socket, _ := socketPair(t)
	checkEqual(t, countsAsRegularFile(socket), false)
	socket.Close() // from now on, Stat fails
	checkEqual(t, countsAsRegularFile(socket), true)
}

func TestEndOfAnInputFileIsNotAnError(t *testing.T) {
	f := newFolder(t)
	f.put("keys", "wasd", 0)
	_, stderr, status := piped(t, "", "DIR="+f.path, "sh", "-c", `go2048 -seed 7 <"$DIR/keys" >"$DIR/frames"`)
	checkEqual(t, stderr, "")
	checkEqual(t, status, 0)
	checkHas(t, readText(t, f.path, "frames"), "Moves: 4\n")
}

func TestSignalEndsABlockedWrite(t *testing.T) {
	t.Parallel()
	c, cmd := newTTY(t, windowSize{}), command(t, "go2048")
	unread, err := cmd.StdoutPipe()
	c.must(err)
	c.start(cmd).send(strings.Repeat("u", 1000)) // each key prints a frame, so this fills the pipe
	defer killAtWaitLimit(cmd).Stop()
	_, err = io.ReadFull(unread, make([]byte, 2000))
	c.must(err)
	time.Sleep(200 * time.Millisecond) // wait for the pipe to fill
	c.must(cmd.Process.Signal(syscall.SIGTERM))
	c.finish(0)
}

func TestClosedTerminal(t *testing.T) {
	// In the second case the shell receives the SIGHUP. The game must then notice
	// the closed terminal from its failing reads.
	for _, words := range [][]string{{"go2048"}, {"sh", "-c", "trap : HUP; go2048; exit $?"}} {
		t.Run(strings.Join(words, " "), func(t *testing.T) {
			c := start(t, words...).expect("Esc quit")
			c.master.Close()
			checkEqual(t, exitStatus(c.cmd), 0)
		})
	}
}

// Here stdin is a file, and stdout is a terminal that closes during the game. The next write
// gives EIO. That error comes from the terminal, so it must not be taken for a disk error in stdin.
func TestClosedTerminalEndsAGameThatReadsAFile(t *testing.T) {
	f := newFolder(t)
	f.put("keys", strings.Repeat("u", 10_000), 0) // more frames than the terminal can hold unread
	c := start(t, "DIR="+f.path, "sh", "-c", `trap : HUP; go2048 <"$DIR/keys"; exit $?`).ready()
	c.master.Close()
	checkEqual(t, exitStatus(c.cmd), 0)
}

func TestJobControlUsesDashIfItIsInstalled(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	for _, shell := range []string{"sh", "dash"} { // first only sh is installed, and then both are
		path := filepath.Join(bin, shell)
		if err := os.WriteFile(path, nil, 0o700); err != nil {
			t.Fatal(err)
		}
		checkEqual(t, jobsCommand(t, "true").Path, path)
	}
}

func TestSuspendAndContinue(t *testing.T) {
	// The inner shell plays the part of "go run": a parent in the same process
	// group that waits for the game. The script repeats its commands instead of
	// looping, because bash leaves a loop when a job in it is suspended.
	c := startJobs(t, `sh -c "go2048 -seed 42; true"; echo prompt 1; read x; fg; echo prompt 2; read x; fg`).ready()
	for i, letter := range []string{"w", "a"} {
		moves := fmt.Sprintf("Moves: %d\n", i+1)
		c.send(letter).expect(moves).send("\x1a").expect(fmt.Sprint("prompt ", i+1))
		c.checkRestored()
		c.send("\n").expect(moves)
	}
	checkHas(t, c.send("sq").finish(0), "Moves: 3\n")
}

func TestSuspendSaysHowToReturn(t *testing.T) {
	const inEnglish = "Suspended. Type fg to return to the game. U undoes a move.\n"
	const inChinese = "游戏已暂停。输入 fg 可回到游戏。在游戏中按U键可撤销一步。\n"
	for game, want := range map[string]string{
		"go2048":                         inEnglish,
		"go2048 -save=false":             inEnglish,
		"TERM=dumb go2048":               inEnglish,
		"LANG=zh_CN.UTF-8 go2048":        inChinese,
		"go2048 2>/dev/null":             "", // the line goes to stderr
		"go2048 -save=false 2</dev/null": "", // writing to stderr fails, which must not end the game
	} {
		t.Run(game, func(t *testing.T) {
			c := startJobs(t, game+" -seed 42; echo prompt; read x; fg").expect("┘")
			c.send("w\x1a").expect(want + "prompt").checkRestored()
			checkEqual(t, strings.Count(c.output.String(), " fg "), strings.Count(want, " fg "))
			checkHas(t, c.send("\n").awaitRawMode().send("q").finish(0), "┘")
		})
	}
}

func TestKillEndsAJobOutOfTheForeground(t *testing.T) {
	t.Parallel()
	// The script does what "kill %1" does: it sends SIGTERM and then SIGCONT. The
	// game must exit without changing the terminal's settings, which now belong to
	// the shell.
	const kill = `jobs -p >"$HOME/job"; read job <"$HOME/job"; echo prompt; read x; kill $job; kill -CONT $job 2>&-
		while kill -0 $job 2>&-; do sleep 0.05; done; echo gone; read x`
	for script, keys := range map[string]string{
		"go2048;":                "\x1a",
		"go2048; bg; sleep 0.3;": "\x1a",
		"go2048; stty tostop; trap 'stty -tostop' EXIT; bg; sleep 0.3;": "\x1a",
		"go2048 & sleep 0.3;": "",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			c := startJobs(t, script+kill)
			if keys != "" {
				c.ready().send(keys)
			}
			shellSettings := c.expect("prompt").settings()
			checkEqual(t, c.send("\n").expect("gone").settings(), shellSettings)
			c.send("\n").finish(0)
		})
	}
}

func TestStartInTheBackground(t *testing.T) {
	t.Parallel()
	c := startJobs(t, "go2048 -seed 42 & sleep 0.2; echo prompt; read x; fg").expect("prompt")
	c.checkRestored()
	checkHas(t, c.send("\n").ready().send("wq").finish(0), "Moves: 1\n")
}

func TestMouseReportsAreOnOnlyDuringPlay(t *testing.T) {
	const wheelAndClick = "\x1b[<64;9;9M\x1b[<0;9;9M\x1b[<0;9;9m\x1b[M`ws"
	c := startJobs(t, "go2048 -seed 42; echo prompt; read x; fg").ready()
	checkHas(t, fmt.Sprint(c.screen.modes), "?1000:true", "?1006:true")
	c.send("\x1a").expect("prompt").checkRestored()
	c.send("\n").ready()
	checkHas(t, fmt.Sprint(c.screen.modes), "?1000:true", "?1006:true")
	c.send(wheelAndClick+"wr").expect("Moves: 1\n", "Discard this game?")
	checkHas(t, c.send(wheelAndClick+"yq").finish(0), "Moves: 0\n") // the mouse did not cancel the prompt, so Y confirmed it
}

func TestMouseReportsStayOffInGNUScreen(t *testing.T) {
	for env, enabled := range map[string]bool{
		"STY=1.pts-0.host": false, "TERM=screen.xterm-256color": false, "TERM=screen STY=1.pts-0.host TMUX=x": false,
		"TERM=screen TMUX=x": true, "TERM=tmux-256color": true,
	} {
		t.Run(env, func(t *testing.T) {
			c := start(t, strings.Fields(env+" go2048")...).ready()
			checkHasIf(t, enabled, fmt.Sprint(c.screen.modes), "?1000:true")
		})
	}
}

func TestColorsLeftOnAreReset(t *testing.T) {
	c := start(t, "sh", "-c", `printf '\033[30;41m'; go2048 -color never -seed 42`).ready()
	c.screen.write("\x1b[30;41m")
	c.send("w").expect("Moves: 1\n").send("q").finish(0)
	checkEqual(t, len(c.screen.textByColor), 1)
	checkLacks(t, strings.Split(c.output.String(), "\x1b[m")[0], "?1049h")
}

func TestTerminalMadeNonBlocking(t *testing.T) {
	t.Parallel()
	for _, terminal := range []string{"TERM=xterm", "TERM=dumb"} {
		t.Run(terminal, func(t *testing.T) {
			c := newTTY(t, windowSize{})
			shared, err := unix.Dup(int(c.slave.Fd()))
			c.must(err)
			c.start(command(t, terminal, "go2048", "-seed", "42")).ready()
			c.must(unix.SetNonblock(shared, true))
			unix.Close(shared)
			c.send(strings.Repeat("\x0c", 300)) // in plain mode, 300 redraws fill the terminal's output buffer
			time.Sleep(100 * time.Millisecond)
			c.send("w").expect("Moves: 1\n").send("q").finish(0)
			checkEqual(t, strings.Count(c.output.String(), "┌"), strings.Count(c.output.String(), "┘"))
		})
	}
}

func TestSignalEndsAGameOnAStalledTerminal(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	c := f.start("-seed", "42")
	filler, err := unix.Open(c.slave.Name(), unix.O_WRONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	c.must(err)
	// Fill the terminal's output buffer. Repeat, because the kernel frees some
	// space as it moves bytes between its buffers.
	for range 3 {
		for err = nil; err == nil; {
			_, err = unix.Write(filler, []byte(" "))
		}
		time.Sleep(20 * time.Millisecond)
	}
	c.sendInReads("w").must(c.cmd.Process.Signal(syscall.SIGTERM))
	waitFor(t, "the modes to come back", func() bool { return c.settings() == c.firstSettings })
	unix.Close(filler)
	c.readUntil("the end", nil) // on macOS the program cannot exit until its output is read
	checkEqual(t, exitStatus(c.cmd), 0)
	f.checkSavedMoves("w")
}

func TestSuspendWithNoJobControl(t *testing.T) {
	t.Parallel()
	for _, words := range [][]string{{"go2048", "-seed", "42"}, {"sh", "-c", "go2048 -seed 42; true"}} {
		t.Run(strings.Join(words, " "), func(t *testing.T) {
			c := start(t, words...).ready().send("\x1a")
			c.readUntil("the return", func() bool { return strings.Count(c.output.String(), "\x1b[?1049h") == 2 })
			checkHas(t, c.send("w").expect("Moves: 1\n").send("q").finish(0), "Moves: 1\n")
		})
	}
}

func TestRedraw(t *testing.T) {
	c := start(t, "go2048")
	c.expect("Esc quit").screen.cells = nil
	c.send("\x0c").expect("Esc quit")

	// Pretend that the game was stopped by a signal, and that the shell changed the
	// terminal's settings before resuming it.
	c.screen.cells = nil
	raw := c.settings()
	stty := command(t, "stty", "echo", "icanon", "-icrnl", "erase", "x")
	stty.Stdin = c.master
	c.must(stty.Run())
	c.must(c.cmd.Process.Signal(syscall.SIGCONT))
	c.expect("Esc quit")
	if c.settings() == raw {
		t.Error("stty changed nothing")
	}
	c.send("q").finish(0)
}

func TestResize(t *testing.T) {
	c := start(t, "go2048", "-seed", "42").ready().send("wr").expect("Other keys cancel")
	c.resize(windowSize{20, 5})
	c.expect("Window too small")
	frames := strings.Count(c.output.String(), "\x1b[H")
	c.send("yas").readUntil("a frame", func() bool { return strings.Count(c.output.String(), "\x1b[H") > frames })
	c.resize(windowSize{33, 12})
	c.expect("┘\nScore: 2\nMoves: 1\nDiscard this game?").send("na").expect("Moves: 2\nEmpty cells")
	c.resize(windowSize{80, 24})
	c.expect("Moves: 2\n", "Esc quit").send("r").expect("Other keys cancel")
	c.resize(windowSize{20, 5})
	c.expect("Window too small")
	checkEqual(t, fmt.Sprint(c.screen.faults), "[]")
	checkHas(t, c.send("q").finish(0), "Moves: 2\n")
}

func TestResizeBetweenTheLayouts(t *testing.T) {
	c := newTTY(t, windowSize{100, 9}).start(command(t, "go2048", "-seed", "42")).ready()
	c.send("w").expect("│  Moves: 1\n", "┤  U undo   R restart   Esc quit\n")
	c.resize(windowSize{100, 24})
	c.expect("┘\nScore: 2\nMoves: 1\n").send("a").expect("\nMoves: 2\n", "\nU undo   R restart   Esc quit\n")
	checkEqual(t, c.screen.columns(33, 100), "")
	c.resize(windowSize{100, 17})
	c.send("s").expect("│  Moves: 3\n")
	c.readUntil("the old text to be erased", func() bool { return strings.HasSuffix(c.screen.text(), "┘") })
	checkEqual(t, fmt.Sprint(c.screen.faults), "[]")
	c.resize(windowSize{100, 24})
	checkHas(t, c.expect("┘\nScore: ").send("q").finish(0), "┘\nScore: ", "\nMoves: 3\n") // the last size decides the layout on exit
}

func TestQuittingKeepsTheBoardInAShortWindow(t *testing.T) {
	c := newTTY(t, windowSize{100, 12}).start(command(t, "go2048", "-seed", "42")).ready()
	screen := c.send("wasq").finish(0)
	checkHas(t, screen, "┐  Score: ", "│  Moves: 3\n", "┤  Seed: 42\n", "┘\nGame saved")
	checkEqual(t, fmt.Sprint(c.screen.faults), "[]") // scrolling would be a fault
}

// A program gets no SIGWINCH from a terminal that is not its controlling terminal.
// It must still notice a resize, at the next key.
func TestResizeWithNoSignal(t *testing.T) {
	cmd := command(t, "go2048", "-seed", "42")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	c := newTTY(t, windowSize{80, 24}).start(cmd).ready()
	c.resize(windowSize{30, 5})
	c.send("w").expect("Window too small: needs 33x12\nor 73x9")
	c.resize(windowSize{80, 24})
	c.send("w").expect("Moves: 0\n") // this key is ignored, because the board was still hidden
	checkHas(t, c.send("wq").finish(0), "Moves: 1\n")
}

func TestStartInAWindowThatIsTooSmall(t *testing.T) {
	cmd := jobsCommand(t, "go2048; echo prompt; read x; fg >/dev/null")
	c := newTTY(t, windowSize{30, 5}).start(cmd).expect("Window too small")
	checkLacks(t, c.output.String(), "┌") // the grid must not be drawn, even in the first frame
	c.send("\x1a").expect("prompt").checkRestored()
	c.send("\n").expect("Window too small").send("q").finish(0)
}

func TestUnknownWindowSize(t *testing.T) {
	c := newTTY(t, windowSize{}).start(command(t, "go2048", "-seed", "42"))
	c.ready().send("w").expect("Moves: 1\n", "Esc quit").send("q").finish(0)
}

func TestTypingIntoTheWrongWindow(t *testing.T) {
	for _, words := range []string{
		"let's try that, everything looks fine", "Sorry, I was very busy; hurry up and carry every crate.\r", "yc", "上ry",
	} {
		t.Run(words, func(t *testing.T) {
			f := newFolder(t)
			f.put("a.game", sevenMoveSave, 1)
			checkHas(t, f.start("-seed", "7").send("w"+words+"q").finish(0), "Seed: 7\n")
			checkEqual(t, readText(t, f.path, "a.game"), sevenMoveSave)
			f.old().checkSavedMoves()
		})
	}

	f := newFolder(t)
	f.put("a.game", saveHeader+"was", 1)
	f.put("b.game", sevenMoveSave, 2)
	f.put("c.game", sevenMoveSave, 3)
	f.start().send("can you check the logs?q").finish(0) // the first "c" switches games; stray text blocks the others
	checkEqual(t, readText(t, f.path, "b.game")+readText(t, f.path, "c.game"), sevenMoveSave+sevenMoveSave)
}

func TestStrayTextBlocksOnlyRAndC(t *testing.T) {
	t.Parallel()
	c := newFolder(t).start("-seed", "42")
	c.send("xwxaxu").expect("Moves: 1\n").send("xs").expect("Moves: 2\n")
	time.Sleep(time.Second)
	c.send("rnrnry").expect("Moves: 0\n", "U undo restart") // the answer "n" is not stray text, so it does not block R
	checkHas(t, c.send("\r\x1bOPc").expect("Old game 1 of 1").send("xq").finish(0), "Moves: 2\n")

	plain := start(t, "TERM=dumb", "go2048", "-seed", "42").ready()
	plain.send("wxr").expect("Discard this game?")
}

func TestStrayTextBlocksForOneSecond(t *testing.T) {
	screen, typed := terminal{fullScreen: true}, time.Now()
	screen.intercept(keyText, typed)
	for wait, want := range map[time.Duration]bool{999 * time.Millisecond: true, time.Second: false} {
		for _, k := range []key{keyRestart, keyNextGame} {
			if got := screen.intercept(k, typed.Add(wait)); got != want {
				t.Errorf("%v is blocked after %v: %v, want %v", k, wait, got, want)
			}
		}
	}
}
