//go:build unix

package main

import (
	"bufio"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// This file tests the real program as a command: its flags, its environment, and
// plain mode, which pipes and bots use.

func TestLocaleDecidesWhatIsALetter(t *testing.T) {
	for locale, moves := range map[string]string{"zh_CN.GBK": "0", "zh_TW.Big5": "0", "ja_JP.Shift_JIS": "0", "de_DE.ISO-8859-1": "1"} {
		t.Run(locale, func(t *testing.T) {
			stdout, _, _ := piped(t, "\xb0w\x0c", "LANG="+locale, "go2048", "-seed", "42")
			checkHas(t, stdout[strings.LastIndex(stdout, "Moves"):], "Moves: "+moves)
		})
	}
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
			checkHasIf(t, slices.Contains(looks, "color"), c.output.String(), "48;5;")
			checkHasIf(t, slices.Contains(looks, "basic"), c.output.String(), "[30;47m")
		})
	}
}

func TestNoColorKeepsBoldUnderlineAndReverseVideo(t *testing.T) {
	for line, kept := range map[string]bool{
		"NO_COLOR=1 go2048":              true,
		"NO_COLOR=1 go2048 -color auto":  true,
		"NO_COLOR=1 go2048 -color never": false,
		"NO_COLOR=1 TERM=vt220 go2048":   false,
		"NO_COLOR=1 TERM=linux go2048":   false,
		"NO_COLOR=1 TERM=dumb go2048":    false,
	} {
		t.Run(line, func(t *testing.T) {
			c := start(t, strings.Fields(line+" -seed 42")...).ready()
			c.send("w").expect("Moves: 1\n").send("r").expect("Discard this game?").send("nq").finish(0)
			output := c.output.String()
			checkHasIf(t, kept, output, "│\x1b[1;4m2\x1b[22;24m      │")
			checkHasIf(t, kept, output, "\x1b[7mDiscard this game? (Y/N)\x1b[m")
			// The only codes allowed are bold and underline on (1;4) and off (22;24), and reverse video (7).
			for _, code := range regexp.MustCompile(`\x1b\[([0-9;]+)m`).FindAllStringSubmatch(output, -1) {
				if !kept || !slices.Contains([]string{"1;4", "22;24", "7"}, code[1]) {
					t.Errorf("the output has the code %q", code[0])
				}
			}
			checkLacks(t, output[strings.LastIndex(output, "┌"):], "\x1b") // the board printed on exit
		})
	}
}

// Stdout is a terminal here, but stdin is a pipe, so the program prints plain frames.
func TestNoColorLeavesPlainFramesWithoutCodes(t *testing.T) {
	c := start(t, "NO_COLOR=1", "sh", "-c", "printf wr | go2048 -seed 42")
	checkHas(t, c.finish(0), "Moves: 1\n", "Discard this game?")
	checkLacks(t, c.output.String(), "\x1b")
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

func TestDumbTerminalOffersNoCAtTheRestartPrompt(t *testing.T) {
	f := newFolder(t)
	f.put("a.game", sevenMoveSave, 1)
	c := newTTY(t, windowSize{}).start(command(t, f.env(), "TERM=dumb", "go2048", "-seed", "42"))
	screen := c.ready().send("wrcq").finish(0)
	checkHas(t, screen, "Discard this game? (Y/N)\nMerge points: 0 (best 0)\n┌")
	checkEqual(t, strings.Count(screen, "C continue a saved game"), 3) // at the start, after the move, and after C cancels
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
	checkMissing(t, f.path) // piped games are not saved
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
	if !strings.HasSuffix(stdout, "Discard this game? (Y/N)\nMerge points: 0\n") {
		t.Errorf("the last frame is not the restart prompt:\n%s", stdout)
	}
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
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer killAtWaitLimit(cmd).Stop()
	lines := bufio.NewScanner(output)
	for turn, frame := 0, ""; !strings.Contains(frame, "Game over"); turn++ {
		frame = ""
		if turn > 0 {
			keys.Write([]byte{"dwas"[turn%4]})
		}
		for range 14 {
			if !lines.Scan() {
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
		t.Run(args, func(t *testing.T) {
			c := start(t, strings.Fields("go2048 "+args)...)
			checkHas(t, c.finish(2), want...)
			checkLacks(t, c.output.String(), "\x1b")
		})
	}
	stdout, stderr, status := piped(t, "", "go2048", "-continue")
	checkHas(t, stderr, "stdin is not a terminal")
	checkEqual(t, fmt.Sprint(stdout, status), "2")
}

func TestHelpAndVersion(t *testing.T) {
	for arg, want := range map[string][]string{
		"-h":       {"arrows, W A S D, H J K L", "press it twice", "NO_COLOR", "Ctrl-Z", "-rules", "-seed", "the first game", "-continue", "-save=false", "-lang", "-color", "-ascii", "-version"},
		"-version": {"go2048 1.5.7\n"},
	} {
		t.Run(arg, func(t *testing.T) {
			stdout, stderr, status := piped(t, "", "go2048", arg)
			checkHas(t, stdout, want...)
			checkEqual(t, fmt.Sprint(stderr, status), "0")
		})
	}
}

func TestSeedOnExitRepeatsTheGame(t *testing.T) {
	finalScreen := start(t, "go2048", "-rules", "web").ready().send("rwasdwasdq").finish(0)
	var rules, seed string
	fmt.Sscanf(finalScreen[strings.Index(finalScreen, "Rules"):], "Rules: %s\nSeed: %s", &rules, &seed)
	checkEqual(t, start(t, "go2048", "-rules", rules, "-seed", seed).ready().send("wasdwasdq").finish(0), finalScreen)
}
