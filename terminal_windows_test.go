package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// If GO2048_TEST_MAIN is set, the test binary runs the game instead of the tests.
// The tests cannot build the game, because there is no go tool under Wine.
func TestMain(m *testing.M) {
	if os.Getenv("GO2048_TEST_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

// These virtual key numbers, and the other numbers in this file, come from the
// Windows headers wincon.h and winuser.h.
const vkShift, vkCtrl, vkAlt, vkCapsLock, vkEsc, vkLeft, vkUp, vkRight, vkDown, vkF1 = 16, 17, 18, 20, 27, 37, 38, 39, 40, 112

// keyStroke returns the press and the release of a key.
func keyStroke(virtualKey, char uint16, modifiers uint32) []inputRecord {
	down := inputRecord{1, keyEvent{down: 1, repeats: 1, virtualKey: virtualKey, char: char, modifiers: modifiers}}
	up := down
	up.down = 0
	return []inputRecord{down, up}
}

// asCharacters returns text as Windows sends it: one key press for each UTF-16 code
// unit.
func asCharacters(text string) (records []inputRecord) {
	for _, char := range utf16.Encode([]rune(text)) {
		records = append(records, keyStroke(0, char, 0)[0])
	}
	return records
}

func TestConsoleEventsBecomeBytes(t *testing.T) {
	checkEqual(t, fmt.Sprint(unsafe.Sizeof(inputRecord{}), unsafe.Offsetof(inputRecord{}.char)), "20 14")
	const shift, altOnLeft, altOnRight, ctrlOnLeft, numLock = 0x10, 0x2, 0x1, 0x8, 0x20
	for name, c := range map[string]struct {
		records []inputRecord
		want    string
	}{
		"Windows: arrows":          {asCharacters("\x1b[A\x1b[1;5D"), "\x1b[A\x1b[1;5D"},
		"Windows: Esc":             {asCharacters("\x1b"), "\x1b"},
		"Windows: Alt-W":           {asCharacters("\x1bw"), "\x1bw"},
		"Windows: wheel":           {asCharacters("\x1b[<64;3;3M"), "\x1b[<64;3;3M"},
		"Wine: Up":                 {keyStroke(vkUp, 0, 0), "\x1b[A"},
		"Wine: Down":               {keyStroke(vkDown, 0, numLock), "\x1b[B"},
		"Wine: Ctrl-Right":         {keyStroke(vkRight, 0, ctrlOnLeft), "\x1b[C"},
		"Wine: Alt-Left":           {keyStroke(vkLeft, 0, altOnLeft), "\x1b[D"},
		"Wine: Esc":                {keyStroke(vkEsc, 0, 0), "\x1b"},
		"Wine: F1":                 {keyStroke(vkF1, 0, 0), "\x1b[~"},
		"Wine: Alt-W":              {keyStroke('W', 'w', altOnLeft), "\x1bw"},
		"right Alt-W":              {keyStroke('W', 'w', altOnRight), "\x1bw"},
		"AltGr-Q":                  {keyStroke('Q', '@', altOnRight|ctrlOnLeft), "@"},
		"Esc as key and character": {keyStroke(vkEsc, 0x1b, 0), "\x1b"},
		"Ctrl-Z":                   {keyStroke('Z', 0x1a, ctrlOnLeft), "\x1a"},
		"a release alone":          {keyStroke('W', 'w', 0)[1:], ""},
		"a held letter":            {[]inputRecord{{1, keyEvent{down: 1, repeats: 3, char: 'u'}}}, "uuu"},
		"a held arrow":             {[]inputRecord{{1, keyEvent{down: 1, repeats: 2, virtualKey: vkUp}}}, "\x1b[A\x1b[A"},
		"capital Y":                {slices.Concat(keyStroke(vkShift, 0, shift), keyStroke('Y', 'Y', shift)), "Y"},
		"modifiers alone":          {slices.Concat(keyStroke(vkCtrl, 0, ctrlOnLeft), keyStroke(vkAlt, 0, altOnLeft), keyStroke(vkCapsLock, 0, 0)), ""},
		"text":                     {asCharacters("é上ų😀w"), "é上ų😀w"},
		"a pair, released":         {slices.Concat(keyStroke(0, 0xd83d, 0), keyStroke(0, 0xde00, 0)), "😀"},
		"half a pair":              {slices.Concat(keyStroke(0, 0xde00, 0), keyStroke(0, 0xd83d, 0), keyStroke('W', 'w', 0)), "\ufffdw"},
		"the mouse":                {[]inputRecord{{2, keyEvent{down: 1, repeats: 1, char: 'q'}}}, ""},
		"menu and focus":           {[]inputRecord{{8, keyEvent{down: 1, repeats: 1}}, {16, keyEvent{down: 1, repeats: 1}}}, ""},
	} {
		for _, size := range []int{1, len(c.records)} { // read the records one at a time, then all at once
			var reader consoleReader
			got := ""
			for i := 0; i < len(c.records); i += size {
				input, resized := reader.translate(c.records[i : i+size])
				checkEqual(t, resized, false)
				got += string(input)
			}
			if got != c.want {
				t.Errorf("%s gives %q, want %q", name, got, c.want)
			}
		}
	}
	input, resized := new(consoleReader).translate([]inputRecord{{4, keyEvent{down: 80<<16 | 24, repeats: 1}}})
	checkEqual(t, len(input) == 0 && resized, true)
	checkEqual(t, fmt.Sprint(decode(&decoder{}, "\x1b[~w")), fmt.Sprint([]key{keyOther, keyUp}))
}

func TestPlayOnAConsole(t *testing.T) {
	onOwnConsole(t, func(c ownConsole) {
		for _, keys := range [][]inputRecord{
			slices.Concat(keyStroke(vkUp, 0, 0), keyStroke(vkLeft, 0, 0), keyStroke(vkDown, 0, 0), keyStroke(vkRight, 0, 0),
				keyStroke('Z', 0x1a, 0x8), keyStroke('U', 'u', 0), keyStroke(vkEsc, 0x1b, 0)),
			asCharacters("\x1b[A\x1b[D\x1b[B\x1b[C\x1au\x1b"),
		} {
			// Start with no resize events and no escape codes, so that the program has to turn them on and off.
			c.must(windows.SetConsoleMode(windows.Handle(c.in.Fd()), 0x7))
			c.must(windows.SetConsoleMode(windows.Handle(c.out.Fd()), 0x3))
			before := c.modes()
			f := newFolder(t)
			cmd := program(f, "-seed", "42")
			cmd.Stdin, cmd.Stdout, cmd.Stderr = c.in, c.out, c.out
			c.must(cmd.Start())
			waitFor(t, "raw mode", func() bool { return c.modes().in&windows.ENABLE_LINE_INPUT == 0 })
			checkEqual(t, c.modes().in&0xf, windows.ENABLE_WINDOW_INPUT)
			checkEqual(t, c.modes().out, before.out|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
			c.send(keys)
			checkEqual(t, exitStatus(cmd), 0)
			checkEqual(t, c.modes(), before)
			f.checkSavedMoves("wasdu")
		}
	})
}

func TestNothingIsReadBeforeTheFirstWait(t *testing.T) {
	onOwnConsole(t, func(c ownConsole) {
		stdinFd = int(c.in.Fd())
		l, err := listen(func() {})
		c.must(err)
		c.send(asCharacters("w"))
		time.Sleep(200 * time.Millisecond) // if a goroutine were reading already, it would take the key now
		var unread uint32
		kernel32.NewProc("GetNumberOfConsoleInputEvents").Call(c.in.Fd(), uintptr(unsafe.Pointer(&unread)))
		if unread == 0 {
			t.Error("the key was read before the first wait")
		}
		checkEqual(t, string(l.wait(waitLimit).input), "w")

		c.send([]inputRecord{{kind: 4}})
		if l.wait(waitLimit).timedOut {
			t.Error("a resize did not end the wait")
		}
	})
}

func TestPipeIsReadAsAFile(t *testing.T) {
	cmd := program(newFolder(t), "-seed", "7", "-lang", "en")
	cmd.Stdin = strings.NewReader("w\x1b[D\x1asd")
	output, err := cmd.CombinedOutput()
	checkEqual(t, err, nil)
	checkEqual(t, strings.Count(string(output), "\n"), 5*14)
	checkHas(t, string(output), "Score: 4\nMoves: 4\nEmpty cells: 12\n")
}

// program returns a command that runs the game with f as its save folder.
func program(f folder, flags ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], flags...)
	cmd.Env = append(os.Environ(), "GO2048_TEST_MAIN=1", "TERM=", "LocalAppData="+filepath.Dir(f.path))
	return cmd
}

type ownConsole struct {
	t       *testing.T
	in, out *os.File
}

// onOwnConsole runs test in a new process with its own hidden console. That way
// the test does not disturb the console that "go test" runs in, and it still works
// if "go test" has no console.
func onOwnConsole(t *testing.T, test func(ownConsole)) {
	c := ownConsole{t: t}
	if os.Getenv("GO2048_TEST_CONSOLE") == "" {
		cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "GO2048_TEST_CONSOLE=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
		output, _ := cmd.CombinedOutput()
		checkHas(t, string(output), "--- PASS: "+t.Name())
		return
	}
	var err error
	c.in, err = os.OpenFile("CONIN$", os.O_RDWR, 0)
	c.must(err)
	c.out, err = os.OpenFile("CONOUT$", os.O_RDWR, 0)
	c.must(err)
	test(c)
}

func (c ownConsole) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c ownConsole) modes() (modes struct{ in, out uint32 }) {
	c.must(windows.GetConsoleMode(windows.Handle(c.in.Fd()), &modes.in))
	c.must(windows.GetConsoleMode(windows.Handle(c.out.Fd()), &modes.out))
	return modes
}

func (c ownConsole) send(records []inputRecord) {
	var written uint32
	ok, _, err := kernel32.NewProc("WriteConsoleInputW").Call(c.in.Fd(),
		uintptr(unsafe.Pointer(&records[0])), uintptr(len(records)), uintptr(unsafe.Pointer(&written)))
	if ok == 0 {
		c.t.Fatal(err)
	}
}
