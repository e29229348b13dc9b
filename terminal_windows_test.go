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

// The kinds of input record, from the Windows header wincon.h.
const keyKind, mouseKind, resizeKind, menuKind, focusKind = 1, 2, 4, 8, 16

// asRecords returns the input records that hold the given key events.
func asRecords(events ...[]keyEvent) (records []inputRecord) {
	for _, e := range slices.Concat(events...) {
		records = append(records, inputRecord{keyKind, e})
	}
	return records
}

func TestConsoleRecordsBecomeBytes(t *testing.T) {
	checkEqual(t, fmt.Sprint(unsafe.Sizeof(inputRecord{}), unsafe.Offsetof(inputRecord{}.char)), "20 14")
	for name, c := range map[string]struct {
		records []inputRecord
		want    string
		resized bool
	}{
		"keys":           {asRecords(keyStroke(vkUp, 0, 0), asCharacters("😀w")), "\x1b[A😀w", false},
		"the mouse":      {[]inputRecord{{mouseKind, keyEvent{down: 1, repeats: 1, char: 'q'}}}, "", false},
		"menu and focus": {[]inputRecord{{menuKind, keyEvent{down: 1, repeats: 1}}, {focusKind, keyEvent{down: 1, repeats: 1}}}, "", false},
		"a resize":       {[]inputRecord{{resizeKind, keyEvent{down: 80<<16 | 24, repeats: 1}}}, "", true},
	} {
		for _, size := range []int{1, len(c.records)} { // read the records one at a time, then all at once
			var reader consoleReader
			got := ""
			for i := 0; i < len(c.records); i += size {
				input, resized := reader.translate(c.records[i : i+size])
				if resized != c.resized {
					t.Errorf("%s counts as a resize: %v, want %v", name, resized, c.resized)
				}
				got += string(input)
			}
			if got != c.want {
				t.Errorf("%s in reads of %d gives %q, want %q", name, size, got, c.want)
			}
		}
	}
}

func TestPlayOnAConsole(t *testing.T) {
	onOwnConsole(t, func(c ownConsole) {
		for _, keys := range [][]inputRecord{
			asRecords(keyStroke(vkUp, 0, 0), keyStroke(vkLeft, 0, 0), keyStroke(vkDown, 0, 0), keyStroke(vkRight, 0, 0),
				keyStroke('Z', 0x1a, 0x8), keyStroke('U', 'u', 0), keyStroke(vkEsc, 0x1b, 0)),
			asRecords(asCharacters("\x1b[A\x1b[D\x1b[B\x1b[C\x1au\x1b")),
		} {
			// Turn off the console modes for resize events and for escape codes. The
			// program must then turn them on itself, and off again when it exits.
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
		c.send(asRecords(asCharacters("w")))
		time.Sleep(200 * time.Millisecond) // if a goroutine were reading already, it would take the key now
		var unread uint32
		kernel32.NewProc("GetNumberOfConsoleInputEvents").Call(c.in.Fd(), uintptr(unsafe.Pointer(&unread)))
		if unread == 0 {
			t.Error("the key was read before the first wait")
		}
		checkEqual(t, string(l.wait(waitLimit).input), "w")

		c.send([]inputRecord{{kind: resizeKind}})
		if l.wait(waitLimit).timedOut {
			t.Error("a resize did not end the wait")
		}
	})
}

func TestPipeIsReadAsAFile(t *testing.T) {
	cmd := program(newFolder(t), "-seed", "7", "-lang", "en")
	cmd.Stdin = strings.NewReader("w\x1b[D\x1asd")
	output, status := runToEnd(t, cmd)
	checkEqual(t, status, 0)
	checkEqual(t, strings.Count(output, "\n"), 5*14)
	checkHas(t, output, "Score: 4\nMoves: 4\nEmpty cells: 12\n")
}

// program returns a command that runs the game with f as its save folder.
func program(f folder, flags ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], flags...)
	cmd.Env = append(os.Environ(), "GO2048_TEST_MAIN=1", "TERM=", "LocalAppData="+filepath.Dir(f.path))
	return cmd
}

// runToEnd runs cmd for at most waitLimit, and returns its stdout and stderr together.
func runToEnd(t *testing.T, cmd *exec.Cmd) (output string, status int) {
	var both strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &both, &both, time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	status = exitStatus(cmd)
	return both.String(), status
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
		output, _ := runToEnd(t, cmd)
		checkHas(t, output, "--- PASS: "+t.Name())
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
