//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// patience bounds a wait that fails. No passing test lasts this long.
const patience = 20 * time.Second

// binary is the real program, built once for all tests.
var binary string

func TestMain(m *testing.M) {
	if os.Getenv("GO2048_TEST_PANIC") != "" {
		originalRules.dealsFour = func(p *position) bool { return 1/(1-p.moves) == 0 } // fails in move 1
		main()
		return
	}
	dir, err := os.MkdirTemp("", "go2048")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "go2048")
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	build := exec.Command("go", "build", "-buildvcs=false", fmt.Sprint("-race=", race), "-o", binary)
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, out))
	}
	m.Run()
}

// command prepares a shell-like line: NAME=value words set the environment,
// and go2048 stands for the real program. Its home folder is a new one.
func command(t testing.TB, words ...string) *exec.Cmd {
	env := []string{
		"HOME=" + t.TempDir(), "TERM=xterm-256color", "GORACE=atexit_sleep_ms=0",
		"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"),
	}
	for ; strings.Contains(words[0], "="); words = words[1:] {
		env = append(env, words[0])
	}
	name := words[0]
	if name == "go2048" {
		name = binary
	}
	cmd := exec.Command(name, words[1:]...)
	cmd.Env = env
	return cmd
}

// env returns the setting that makes the program save in f.
func (f folder) env() string { return "XDG_STATE_HOME=" + filepath.Dir(f.path) }

// A console runs a command on a pseudo-terminal, with no shell to tidy up.
type console struct {
	t             testing.TB
	cmd           *exec.Cmd
	master, slave *os.File
	firstModes    term.State
	screen        emulator
	output        strings.Builder
}

func newConsole(t testing.TB, size windowSize) *console {
	c := &console{t: t}
	var err error
	c.master, c.slave, err = pty.Open()
	c.must(err)
	c.firstModes = c.modes()
	c.resize(size)
	t.Cleanup(c.close)
	return c
}

// start runs a command in an ordinary window.
func start(t testing.TB, words ...string) *console {
	return newConsole(t, windowSize{80, 24}).start(command(t, words...))
}

func (c *console) start(cmd *exec.Cmd) *console {
	c.cmd = cmd
	if cmd.Stdout == nil {
		cmd.Stdout = c.slave
	}
	cmd.Stdin, cmd.Stderr = c.slave, c.slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	c.must(cmd.Start())
	c.slave.Close()
	return c
}

func (c *console) close() {
	c.master.Close()
	if c.cmd != nil {
		c.cmd.Process.Kill()
		c.cmd.Wait()
	}
}

func (c *console) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *console) modes() term.State {
	modes, err := term.GetState(int(c.master.Fd()))
	c.must(err)
	return *modes
}

func (c *console) resize(size windowSize) {
	c.screen.size = size
	c.must(pty.Setsize(c.master, &pty.Winsize{Cols: uint16(size.width), Rows: uint16(size.height)}))
}

func (c *console) send(keys string) *console {
	_, err := c.master.WriteString(keys)
	c.must(err)
	return c
}

// readUntil reads until done or, if done is nil, until the output ends.
func (c *console) readUntil(what string, done func() bool) *console {
	c.t.Helper()
	buffer, fd := make([]byte, 4096), int(c.master.Fd())
	for deadline := time.Now().Add(patience); done == nil || !done(); {
		if time.Now().After(deadline) {
			c.t.Fatalf("waited in vain for %s, on the screen:\n%s", what, c.screen.text())
		}
		var readable unix.FdSet
		readable.Set(fd)
		if n, _ := unix.Select(fd+1, &readable, nil, nil, &unix.Timeval{Usec: 10000}); n < 1 {
			continue
		}
		n, err := c.master.Read(buffer)
		if err != nil && done == nil {
			break
		} else if err != nil {
			c.t.Fatalf("the program ended before %s, on the screen:\n%s", what, c.screen.text())
		}
		c.output.Write(buffer[:n])
		c.screen.write(string(buffer[:n]))
	}
	return c
}

// expect waits until the screen shows all of wanted.
func (c *console) expect(wanted ...string) *console {
	c.t.Helper()
	return c.readUntil(fmt.Sprintf("%q", wanted), func() bool {
		text := c.screen.text() + "\n"
		return !slices.ContainsFunc(wanted, func(want string) bool { return !strings.Contains(text, want) })
	})
}

// ready waits for the first frame, before which keys would be echoed.
func (c *console) ready() *console {
	c.t.Helper()
	return c.expect("Merge points: ")
}

func (c *console) checkRestored() {
	c.t.Helper()
	if c.modes() != c.firstModes || len(c.screen.modes) > 0 {
		c.t.Errorf("the terminal is left with %+v and %v, want %+v", c.modes(), c.screen.modes, c.firstModes)
	}
}

// finish waits for a clean end with that status, and returns the screen.
func (c *console) finish(status int) string {
	c.t.Helper()
	c.readUntil("the end", nil)
	if got := exitStatus(c.cmd); got != status {
		c.t.Errorf("status %d, want %d, with the screen:\n%s", got, status, c.screen.text())
	}
	c.checkRestored()
	return c.screen.text()
}

// exitStatus waits for a command, and returns -1 if it had to be killed.
func exitStatus(cmd *exec.Cmd) int {
	defer time.AfterFunc(patience, func() { cmd.Process.Kill() }).Stop()
	cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

var asArrows = strings.NewReplacer("w", "\x1b[A", "s", "\x1b[B", "d", "\x1b[C", "a", "\x1b[D")
