//go:build unix

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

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

func TestLocaleDecidesWhatIsALetter(t *testing.T) {
	for locale, moves := range map[string]string{"zh_CN.GBK": "0", "zh_TW.Big5": "0", "ja_JP.Shift_JIS": "0", "de_DE.ISO-8859-1": "1"} {
		stdout, _, _ := piped(t, "\xb0w\x0c", "LANG="+locale, "go2048", "-seed", "42")
		checkHas(t, stdout[strings.LastIndex(stdout, "Moves"):], "Moves: "+moves)
	}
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
		c := newTTY(t, windowSize{80, 24})
		c.screen.noAltScreen = noAltScreen
		c.screen.write("$ go2048\r\n")
		screen := c.start(command(t, "go2048")).ready().send("q").finish(0)
		checkEqual(t, strings.Count(screen, "Score: "), 1)
		checkEqual(t, strings.HasPrefix(screen, "$ go2048\n┌"), !noAltScreen)
		checkLacks(t, screen, "Esc quit", "-continue")
	}
}

func TestShellTextIsKeptInGNUScreen(t *testing.T) {
	c := newTTY(t, windowSize{80, 24})
	c.screen.noAltScreen = true
	c.start(command(t, "sh", "-c", "set -m; echo before the game; go2048; echo while suspended; read x; fg")).ready()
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

func TestSignalEndsABlockedWrite(t *testing.T) {
	t.Parallel()
	c, cmd := newTTY(t, windowSize{}), command(t, "go2048")
	unread, err := cmd.StdoutPipe()
	c.must(err)
	c.start(cmd).send(strings.Repeat("u", 1000)) // each key prints a frame, so this fills the pipe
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
		c := start(t, words...).expect("Esc quit")
		c.master.Close()
		checkEqual(t, exitStatus(c.cmd), 0)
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
	checkEqual(t, c.screen.modes["?1000"] && c.screen.modes["?1006"], true)
	c.send("\x1a").expect("prompt").checkRestored()
	c.send("\n").ready()
	checkEqual(t, c.screen.modes["?1000"] && c.screen.modes["?1006"], true)
	c.send(wheelAndClick+"wr").expect("Moves: 1\n", "Discard this game?")
	checkHas(t, c.send(wheelAndClick+"yq").finish(0), "Moves: 0\n") // the mouse did not cancel the prompt, so Y confirmed it
}

func TestMouseReportsStayOffInGNUScreen(t *testing.T) {
	for env, enabled := range map[string]bool{
		"STY=1.pts-0.host": false, "TERM=screen.xterm-256color": false, "TERM=screen STY=1.pts-0.host TMUX=x": false,
		"TERM=screen TMUX=x": true, "TERM=tmux-256color": true,
	} {
		c := start(t, strings.Fields(env+" go2048")...).ready()
		checkEqual(t, fmt.Sprint(env, c.screen.modes["?1000"]), fmt.Sprint(env, enabled))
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
		c := start(t, words...).ready().send("\x1a")
		c.readUntil("the return", func() bool { return strings.Count(c.output.String(), "\x1b[?1049h") == 2 })
		checkHas(t, c.send("w").expect("Moves: 1\n").send("q").finish(0), "Moves: 1\n")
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
	c.send("w").expect("│       Moves: 1\n", "┤       R restart     Esc quit\n")
	c.resize(windowSize{100, 24})
	c.expect("┘\nScore: 2\nMoves: 1\n").send("a").expect("\nMoves: 2\n", "\nR restart     Esc quit\n")
	checkEqual(t, c.screen.columns(33, 100), "")
	c.resize(windowSize{100, 17})
	c.send("s").expect("│       Moves: 3\n")
	c.readUntil("the old text to be erased", func() bool { return strings.HasSuffix(c.screen.text(), "┘") })
	checkEqual(t, fmt.Sprint(c.screen.faults), "[]")
	checkHas(t, c.send("q").finish(0), "┘\nScore: ", "\nMoves: 3\n") // the board printed on exit has its text below it
}

// A program gets no SIGWINCH from a terminal that is not its controlling terminal.
// It must still notice a resize, at the next key.
func TestResizeWithNoSignal(t *testing.T) {
	cmd := command(t, "go2048", "-seed", "42")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	c := newTTY(t, windowSize{80, 24}).start(cmd).ready()
	c.resize(windowSize{30, 5})
	c.send("w").expect("Window too small: needs 33x12")
	c.resize(windowSize{80, 24})
	c.send("w").expect("Moves: 0\n") // this key is ignored, because the board was still hidden
	checkHas(t, c.send("wq").finish(0), "Moves: 1\n")
}

func TestStartInAWindowThatIsTooSmall(t *testing.T) {
	cmd := command(t, "sh", "-c", "set -m; go2048; echo prompt; read x; fg >/dev/null")
	c := newTTY(t, windowSize{30, 5}).start(cmd).expect("Window too small")
	checkLacks(t, c.output.String(), "┌") // the grid must not be drawn, even in the first frame
	c.send("\x1a").expect("prompt").checkRestored()
	c.send("\n").expect("Window too small").send("q").finish(0)
}

func TestUnknownWindowSize(t *testing.T) {
	c := newTTY(t, windowSize{}).start(command(t, "go2048", "-seed", "42"))
	c.ready().send("w").expect("Moves: 1\n", "Esc quit").send("q").finish(0)
}

func TestStyleFollowsTheEnvironment(t *testing.T) {
	for line, want := range map[string]string{
		"go2048":                                  "┌ Score color",
		"LANG=C go2048":                           "┌ Score color",
		"LANG=zh_CN.UTF-8 go2048":                 "┌ 分数 color",
		"LANG=zh_TW.utf8@x go2048":                "┌ 分数 color",
		"LANG=zh_CN go2048 -lang EN":              "┌ Score color",
		"LANG=zh_CN LC_MESSAGES=C go2048":         "┌ Score color",
		"LC_MESSAGES=C LC_ALL=zh_CN go2048":       "┌ 分数 color",
		"LANG=zh_CN.GBK go2048":                   "+ Score color",
		"LANG=zh_CN.GBK LC_CTYPE=UTF-8 go2048":    "┌ 分数 color",
		"LC_CTYPE=de_DE.ISO-8859-15@euro go2048":  "+ Score color",
		"LANG=zh_CN.UTF-8 go2048 -ascii":          "+ Score color",
		"go2048 -ascii -lang zh":                  "+ 分数 color",
		"NO_COLOR=1 go2048":                       "┌ Score",
		"NO_COLOR= go2048 -color auto":            "┌ Score color",
		"NO_COLOR=1 go2048 -color Always":         "┌ Score color",
		"TERM=vt220 go2048":                       "┌ Score",
		"TERM=vte-256color go2048":                "┌ Score color",
		"TERM=dumb go2048":                        "┌ Score",
		"TERM=dumb go2048 -color always -lang ZH": "┌ 分数 color",
		"TERM=linux LANG=zh_CN go2048":            "┌ Score basic",
		"TERM=linux go2048 -lang zh":              "┌ 分数 basic",
		"go2048 -color never":                     "┌ Score",
	} {
		t.Run(line, func(t *testing.T) {
			looks := strings.Fields(want)
			c := start(t, strings.Fields(line)...).expect(looks[0]+"-------", looks[1])
			checkEqual(t, strings.Contains(c.output.String(), "48;5;"), slices.Contains(looks, "color"))
			checkEqual(t, strings.Contains(c.output.String(), "[30;47m"), slices.Contains(looks, "basic"))
		})
	}
}

func TestDumbTerminal(t *testing.T) {
	f := newFolder(t)
	c := newTTY(t, windowSize{}).start(command(t, f.env(), "TERM=dumb", "go2048", "-seed", "42"))
	c.ready().send("wrnq").finish(0)
	output := c.output.String()
	checkEqual(t, strings.Count(output, "\r\n"), 4*14+2)
	checkHas(t, output, "\r\nDiscard this game?", "Seed: 42\r\n", "use -continue")
	checkLacks(t, output, "\x1b")
	start(t, f.env(), "TERM=dumb", "go2048").expect("C continue a saved game").send("c").expect("Moves: 1\n")
}

func TestPlainStdoutHasOnlyFrames(t *testing.T) {
	var frames strings.Builder
	cmd := command(t, "go2048", "-seed", "42")
	cmd.Stdout = &frames
	c := newTTY(t, windowSize{}).start(cmd).awaitRawMode()
	checkHas(t, c.send("wq").finish(0), "Seed: 42\nGame saved")
	checkEqual(t, strings.Count(frames.String(), "\n"), 2*14)
}

func TestPlainFrames(t *testing.T) {
	const afterWASD = `┌-------┬-------┬-------┬-------┐
│       │       │       │2      │
├-------┼-------┼-------┼-------┤
│       │       │       │       │
├-------┼-------┼-------┼-------┤
│       │       │2      │4      │
├-------┼-------┼-------┼-------┤
│       │       │       │4      │
└-------┴-------┴-------┴-------┘
Score: 4
Moves: 4
Empty cells: 12

Merge points: 8
`
	f := newFolder(t)
	// The Linux console (TERM=linux) cannot show Chinese or 256 colours. But output
	// to a pipe does not go to that console, so it must still have both.
	withLinuxTERM, _, _ := piped(t, "", "TERM=linux", "LANG=zh_CN", "go2048", "-color", "always")
	checkHas(t, withLinuxTERM, "分数", "48;5;")
	for input, frames := range map[string]int{"wasd": 5, "w a\r\nS\x1a\x1b[Cc\x1b": 5, "suwwuasdqw": 9} {
		stdout, stderr, status := piped(t, input, f.env(), "go2048", "-seed", "7")
		if !strings.HasSuffix(stdout, afterWASD) || strings.Count(stdout, "\n") != 14*frames || stderr != "" || status != 0 {
			t.Errorf("%q gives status %d, stderr %q and:\n%s", input, status, stderr, stdout)
		}
	}
	if _, err := os.Stat(f.path); err == nil {
		t.Error("a piped game was saved")
	}
}

func TestPipedInputCannotUndoARestart(t *testing.T) {
	stdout, _, _ := piped(t, "wasdryu", "go2048", "-seed", "7")
	lines := strings.SplitAfter(stdout, "\n")
	checkEqual(t, strings.Join(lines[7*14:], ""), strings.Join(lines[6*14:7*14], ""))
	checkHas(t, lines[7*14+10], "Moves: 0")
}

func TestNoFrameFollowsTheEndOfInput(t *testing.T) {
	stdout, _, _ := piped(t, "wr", "go2048", "-seed", "7")
	checkEqual(t, strings.Count(stdout, "\n"), 3*14)
	checkEqual(t, strings.HasSuffix(stdout, "Discard this game? (Y/N)\nMerge points: 0\n"), true)
}

func TestPipedRunsEnd(t *testing.T) {
	for script, last := range map[string]string{
		"go2048 </dev/null 2>&-":                      "Empty cells: 14\n\nMerge points: 0\n",
		"yes wasd | go2048 -seed 7":                   "Game over, press Q to quit\nMerge points: 2880\n",
		"yes wu | go2048 | head -1":                   "┐\n",
		"yes wasd | go2048 -rules COMBO -seed 0":      "Merge points: 2224\n",
		"{ cat; yes; } | go2048 -rules combo -seed 1": "\nYou win\nMerge points: 18892\n",
	} {
		winningMoves := mustParse(t, readText(t, "testdata", "combo-2048.game")).log
		stdout, stderr, status := piped(t, string(winningMoves), "sh", "-c", script)
		if !strings.HasSuffix(stdout, last) || strings.Contains(stderr, "go2048") || status != 0 {
			t.Errorf("%s: status %d, stderr %q, and at the end:\n%s", script, status, stderr, stdout[max(len(stdout)-600, 0):])
		}
	}
}

func TestPersonWithNoTerminalIsTold(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]struct{ hints, frames int }{
		"go2048 </dev/null":                                     {1, 1},
		": | go2048":                                            {1, 1},
		"sleep 4 | go2048":                                      {1, 1},
		"{ sleep 4; printf u; } | go2048":                       {1, 2},
		"{ sleep 4; printf u; } | go2048 2</dev/null":           {0, 2}, // stderr cannot be written
		"{ printf x; sleep 3; printf u; } | go2048":             {0, 2},
		"{ sleep 0.5; printf u; } | go2048":                     {0, 2},
		"sleep 1 | go2048 & sleep 0.3; kill -WINCH $!; wait $!": {1, 1},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			stdout, stderr, status := piped(t, "", "sh", "-c", script)
			checkEqual(t, strings.Count(stderr, "stdin is not a terminal"), want.hints)
			checkEqual(t, strings.Count(stderr, "ssh -t"), want.hints)
			checkEqual(t, strings.Count(stdout, "\n"), 14*want.frames)
			checkEqual(t, status, 0)
		})
	}
	_, stderr, _ := piped(t, "", "go2048", "-lang", "zh")
	checkHas(t, stderr, "标准输入不是终端")
}

func TestBotAlternatesKeyAndFrame(t *testing.T) {
	cmd := command(t, "go2048", "-seed", "7")
	keys, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	err := cmd.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(waitLimit, func() { cmd.Process.Kill() }).Stop()
	lines := bufio.NewScanner(output)
	for turn, frame := 0, ""; !strings.Contains(frame, "Game over"); turn++ {
		frame = ""
		if turn > 0 {
			keys.Write([]byte{"dwas"[turn%4]})
		}
		for range 14 {
			gotLine := lines.Scan()
			if !gotLine {
				t.Fatalf("no whole frame for key %d:\n%s", turn, frame)
			}
			frame += lines.Text() + "\n"
		}
	}
	checkEqual(t, exitStatus(cmd), 0)
}

func TestGamesDifferWithoutASeed(t *testing.T) {
	first, _, _ := piped(t, "wasdwasdwasdwasd", "go2048")
	second, _, _ := piped(t, "wasdwasdwasdwasd", "go2048")
	if first == second {
		t.Errorf("two runs gave the same:\n%s", first)
	}
}

func TestSeedIsDecimal(t *testing.T) {
	checkHas(t, start(t, "go2048", "-seed", "010").ready().send("q").finish(0)+"\n", "Seed: 10\n")
}

func TestBadFlags(t *testing.T) {
	for args, want := range map[string][]string{
		"-size 5":                    {"-size", "-rules original|combo|web"},
		"-rules chess":               {`"chess"`, "-rules: want original, combo or web"},
		"-lang fr":                   {`"fr"`, "-lang: want en or zh"},
		"-color red":                 {`"red"`, "-color: want auto, always or never"},
		"-seed -1":                   {`"-1"`, "-seed: want a whole number"},
		"-seed 18446744073709551616": {"from 0 to 18446744073709551615"},
		"-seed 0x10":                 {`"0x10"`, "-seed: want a whole number"},
		"-seed":                      {"needs an argument: -seed"},
		"-save=maybe":                {`"maybe"`, "-save: want true or false"},
		"-save false":                {`unexpected argument "false"`},
		"-continue -save=fAlse":      {"-continue needs saving"},
	} {
		c := start(t, strings.Fields("go2048 "+args)...)
		checkHas(t, c.finish(2), want...)
		checkLacks(t, c.output.String(), "\x1b")
	}
	stdout, stderr, status := piped(t, "", "go2048", "-continue")
	checkHas(t, stderr, "stdin is not a terminal")
	checkEqual(t, fmt.Sprint(stdout, status), "2")
}

func TestHelpAndVersion(t *testing.T) {
	for arg, want := range map[string][]string{
		"-h":       {"arrows, W A S D, H J K L", "Ctrl-Z", "-rules", "-seed", "-continue", "-save=false", "-lang", "-color", "-ascii", "-version"},
		"-version": {"go2048 1.3.0\n"},
	} {
		stdout, stderr, status := piped(t, "", "go2048", arg)
		checkHas(t, stdout, want...)
		checkEqual(t, fmt.Sprint(stderr, status), "0")
	}
}

// When a line is pasted into zsh, a "# comment" is passed to the command as
// arguments, and a pattern that matches no file is an error.
func TestCommandsInTheManualCanBePasted(t *testing.T) {
	commands := regexp.MustCompile("(?m)(^|`)(\\w+=\\S+ )?(go|go2048|printf|winpty) [^`\n]*")
	pages, _ := filepath.Glob("docs/*.md")
	found := ""
	for _, page := range append(pages, "README.md") {
		for _, line := range commands.FindAllString(readText(t, page), -1) {
			found += line + "\n"
			if strings.ContainsAny(line, "#*?[!") {
				t.Errorf("%s: zsh would misread %q", page, line)
			}
		}
	}
	checkHas(t, found, "go run .", "go test ./...", "go install .", "printf wasd")
}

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
		f := newFolder(t)
		checkLacks(t, f.start("-seed", "7").send(pinnedGames[0].moves+leave).finish(0), "Game saved")
		c := f.start("-continue").expect("Moves: 0\n", "C continue a saved game", "No unfinished game")
		c.send("c").expect("Moves: 250\n", "Game over", "Old game 1 of 1, ").send("u").expect("Moves: 249\n")
		checkHas(t, c.send("q").finish(0), "Game saved")
		f.checkSavedMoves(pinnedGames[0].moves + "u")
		f.old().checkSavedMoves()
	}
}

func TestTypingIntoTheWrongWindow(t *testing.T) {
	for _, words := range []string{
		"let's try that, everything looks fine", "Sorry, I was very busy; hurry up and carry every crate.\r", "yc", "上ry",
	} {
		f := newFolder(t)
		f.put("a.game", sevenMoveSave, 1)
		checkHas(t, f.start("-seed", "7").send("w"+words+"q").finish(0), "Seed: 7\n")
		checkEqual(t, readText(t, f.path, "a.game"), sevenMoveSave)
		f.old().checkSavedMoves()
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
	screen.noteStrayText(keyText, typed)
	checkEqual(t, screen.blockedByStrayText(keyRestart, typed.Add(999*time.Millisecond)), true)
	checkEqual(t, screen.blockedByStrayText(keyNextGame, typed.Add(999*time.Millisecond)), true)
	checkEqual(t, screen.blockedByStrayText(keyRestart, typed.Add(time.Second)), false)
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
	screen := c.send("w").expect("Moves: 5\n").send("uucq").finish(0)
	checkHas(t, screen, "Moves: 3\n", "Seed: 42\n")
	checkLacks(t, c.output.String()[strings.LastIndex(c.output.String(), "Moves: 5"):], "C continue")
}

func TestIdleProcessDoesNotSaveAnOutdatedGame(t *testing.T) {
	f, moves := newFolder(t), pinnedGames[0].moves
	idle := f.start("-seed", "7").send(moves[:10]).expect("Moves: 10\n")
	f.start("-continue").send(moves[10:50] + "q").finish(0)
	checkLacks(t, idle.send("q").finish(0), "Game saved")
	f.checkSavedMoves(moves[:50])
	checkLacks(t, f.start("-continue").expect("Moves: 50\n").send("q").finish(0), "Game saved") // the game was opened but not played
}

func TestSeedOnExitRepeatsTheGame(t *testing.T) {
	finalScreen := start(t, "go2048", "-rules", "web").ready().send("rwasdwasdq").finish(0)
	var rules, seed string
	fmt.Sscanf(finalScreen[strings.Index(finalScreen, "Rules"):], "Rules: %s\nSeed: %s", &rules, &seed)
	checkEqual(t, start(t, "go2048", "-rules", rules, "-seed", seed).ready().send("wasdwasdq").finish(0), finalScreen)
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
	checkEqual(t, readText(t, f.path, "best"), "web 8\n\noriginal 2880") // the game added one line, although it beat the best score many times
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

func TestFailingWritesKeepTheEarlierSave(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	c := start(t, f.env(), "sh", "-c", "ulimit -f 0; exec go2048 -continue").ready()
	c.send("su").expect("Moves: 7\n", "Not saved: file too large")
	c.send("uuuuuu"+"cc"+"\x0cr").expect("Moves: 1\n", "Discard this game?", "Not saved: file too large")
	c.send("y").expect("Moves: 0\n", "The previous game was not saved: file too large")
	c.send("c").expect("Saved game 1 of 1")
	checkLacks(t, c.screen.text(), "Not saved") // the game now on the screen was loaded from an intact file
	checkLacks(t, c.send("q").finish(0), "Not saved")
	f.checkSavedMoves("wasdwwdsu")
}

// BenchmarkKeyToFrame measures the time from sending a key to receiving the last
// byte of its frame, with colour and saving on. As a baseline, it measures how long
// cat takes to echo the same key.
func BenchmarkKeyToFrame(b *testing.B) {
	moves := mustParse(b, readText(b, "testdata", "web-8192.game")).log[:1000]
	cat := start(b, "cat")
	_, err := term.MakeRaw(int(cat.master.Fd()))
	cat.must(err)
	times := timings{}
	for range b.N {
		games := map[string]*tty{}
		for name, build := range programsToTime() {
			games[name] = startGame(b, build, "-rules", "web", "-seed", "5")
		}
		for _, letter := range moves {
			arrow := asArrows.Replace(string(letter))
			times.measure("cat", func() { cat.exchange(arrow, arrow) })
			for name, c := range games {
				times.measure(name, func() { c.exchange(arrow, eraseScreen) })
			}
		}
	}
	times.report(b, "cat")
}

// BenchmarkStartUp measures the time from starting the program to its first frame.
func BenchmarkStartUp(b *testing.B) {
	folders := map[string]folder{"none": newFolder(b), "10000": fullFolder(b, 10_000)}
	times := timings{}
	for range 300 * b.N {
		for name, f := range folders {
			c, cmd := newTTY(b, windowSize{80, 24}), command(b, f.env(), "go2048")
			times.measure(name, func() { c.start(cmd).exchange("", eraseScreen) })
			c.close()
		}
	}
	times.report(b, "none")
}

// BenchmarkC measures two presses of the C key. Only the first has to list the
// saved games.
func BenchmarkC(b *testing.B) {
	folders := map[string]folder{"1000": fullFolder(b, 1000), "10000": fullFolder(b, 10_000)}
	times := timings{}
	for range 20 * b.N {
		for size, f := range folders {
			for name, build := range programsToTime() {
				c := startGame(b, f.env(), build)
				times.measure(name+"-first-of-"+size, func() { c.exchange("c", eraseScreen) })
				times.measure(name+"-second-of-"+size, func() { c.exchange("c", eraseScreen) })
				c.close()
			}
		}
	}
	times.report(b, "")
}

// BenchmarkQuit measures the slowest way to quit. The game's file has been removed,
// so the program must check whether another process has continued the game.
func BenchmarkQuit(b *testing.B) {
	f, times := fullFolder(b, 10_000), timings{}
	removeNewGames := func() {
		paths, _ := filepath.Glob(filepath.Join(f.path, "2*.game"))
		for _, path := range paths {
			f.must(os.Remove(path))
		}
	}
	for range 5 * b.N {
		for name, build := range programsToTime() {
			c := startGame(b, f.env(), build, "-seed", "7")
			c.exchange("w", eraseScreen)
			removeNewGames()
			times.measure(name, func() { c.send("q").finish(0) })
		}
	}
	times.report(b, "")
}
