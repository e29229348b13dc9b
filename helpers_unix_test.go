//go:build unix

package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// This file has the test helpers that run the real program on a pseudo-terminal.

// binary is the path of the real program, which is built once for all tests.
var binary string

func TestMain(m *testing.M) {
	if fault := os.Getenv("GO2048_TEST_FAULT"); fault != "" {
		playWithFault(fault)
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
	out, err := build.CombinedOutput()
	if err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, out))
	}
	// Under nohup, this process starts with SIGHUP ignored, and every game that it starts
	// would ignore SIGHUP too. The same goes for SIGINT in a script's background job. A
	// child does not inherit a caught signal, so catch them and do nothing.
	for _, s := range []os.Signal{unix.SIGHUP, unix.SIGINT} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	flag.Set("test.parallel", "16") // the parallel tests mostly sleep, so run more of them than there are CPUs
	m.Run()
}

// playWithFault runs the game with a deliberate fault in its second move. fault is
// "panic", "hang", "disconnect-stdin" or "disconnect-stdout".
func playWithFault(fault string) {
	originalRules.spawnsFour = func(p *position) bool {
		if p.moves != 2 {
			return false
		}
		switch fault {
		case "hang":
			time.Sleep(time.Hour)
		case "disconnect-stdin":
			disconnect(stdinFd)
		case "disconnect-stdout":
			disconnect(stdoutFd)
		default:
			panic(fault)
		}
		return false
	}
	main()
}

// disconnect replaces the file descriptor fd with a socket that is not connected. On Linux,
// every later read or write of fd then fails with ENOTCONN.
func disconnect(fd int) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET, 0)
	if err != nil {
		panic(err)
	}
	if err := unix.Dup2(socket, fd); err != nil {
		panic(err)
	}
}

// command builds a command from words, as a shell would: leading NAME=value words
// set environment variables. The name go2048 means the program under test. HOME is
// set to a new temporary folder.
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

// env returns the environment setting that makes the program save its games in f.
func (f folder) env() string { return "XDG_STATE_HOME=" + filepath.Dir(f.path) }

// start runs the program with f as its save folder, and waits for its first frame.
func (f folder) start(flags ...string) *tty {
	return start(f.t, append([]string{f.env(), "go2048"}, flags...)...).ready()
}

// A tty runs a command on a pseudo-terminal. No interactive shell is involved,
// because one would repair terminal settings that the program failed to restore.
type tty struct {
	t             testing.TB
	cmd           *exec.Cmd
	master, slave *os.File
	firstSettings unix.Termios
	screen        emulator
	output        strings.Builder
}

func newTTY(t testing.TB, size windowSize) *tty {
	c := &tty{t: t}
	var err error
	c.master, c.slave, err = openPseudoTerminal()
	c.must(err)
	c.firstSettings = c.settings()
	c.resize(size)
	t.Cleanup(c.close)
	return c
}

// start runs a command on a new pseudo-terminal of 80 columns and 24 rows.
func start(t testing.TB, words ...string) *tty {
	return newTTY(t, windowSize{80, 24}).start(command(t, words...))
}

func (c *tty) start(cmd *exec.Cmd) *tty {
	c.cmd = cmd
	if cmd.Stdout == nil {
		cmd.Stdout = c.slave
	}
	cmd.Stdin, cmd.Stderr = c.slave, c.slave
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{Setsid: true, Setctty: true})
	c.must(cmd.Start())
	c.slave.Close()
	return c
}

func (c *tty) close() {
	c.master.Close()
	if c.cmd != nil {
		c.cmd.Process.Kill()
		c.cmd.Wait()
	}
}

func (c *tty) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// settings returns the terminal's settings, for comparison. It clears the PENDIN flag,
// which macOS sets by itself when a program leaves raw mode.
func (c *tty) settings() unix.Termios {
	state, err := term.GetState(int(c.master.Fd()))
	c.must(err)
	// term.State is a wrapper around a Termios. Converting it avoids calling the
	// ioctl directly, whose name differs between systems.
	settings := *(*unix.Termios)(unsafe.Pointer(state))
	settings.Lflag &^= unix.PENDIN
	return settings
}

func (c *tty) resize(size windowSize) {
	c.screen.size = size
	// Do not use Setsize from github.com/creack/pty v1.1.24. It has the same bug as that
	// library's Open: see pty_linux_test.go.
	window := unix.Winsize{Col: uint16(size.width), Row: uint16(size.height)}
	c.must(unix.IoctlSetWinsize(int(c.master.Fd()), unix.TIOCSWINSZ, &window))
}

func (c *tty) send(keys string) *tty {
	_, err := c.master.WriteString(keys)
	c.must(err)
	return c
}

// readUntil passes the program's output to the emulator until done returns true. If
// done is nil, it reads until the output ends.
func (c *tty) readUntil(what string, done func() bool) *tty {
	c.t.Helper()
	buffer, fd := make([]byte, 4096), int(c.master.Fd())
	for deadline := time.Now().Add(waitLimit); done == nil || !done(); {
		if time.Now().After(deadline) {
			c.t.Fatalf("timed out waiting for %s, on the screen:\n%s", what, c.screen.text())
		}
		if !readable(fd, 10*time.Millisecond) {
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

func readable(fd int, within time.Duration) bool {
	var ready unix.FdSet
	ready.Set(fd)
	limit := unix.NsecToTimeval(within.Nanoseconds())
	n, _ := unix.Select(fd+1, &ready, nil, nil, &limit)
	return n > 0
}

// expect waits until the screen shows all of wanted.
func (c *tty) expect(wanted ...string) *tty {
	c.t.Helper()
	return c.readUntil(fmt.Sprintf("%q", wanted), func() bool {
		text := c.screen.text() + "\n"
		return !slices.ContainsFunc(wanted, func(want string) bool { return !strings.Contains(text, want) })
	})
}

// ready waits for the first frame. Keys sent earlier could be echoed, because raw
// mode may not be on yet.
func (c *tty) ready() *tty {
	c.t.Helper()
	return c.expect("Merge points: ")
}

// awaitRawMode waits until the program has turned raw mode on. Use it instead of
// ready when stdout is not the terminal.
func (c *tty) awaitRawMode() *tty {
	c.t.Helper()
	waitFor(c.t, "raw mode", func() bool { return c.settings() != c.firstSettings })
	return c
}

func (c *tty) checkRestored() {
	c.t.Helper()
	if c.settings() != c.firstSettings || len(c.screen.modes) > 0 {
		c.t.Errorf("the terminal is left with %+v and %v, want %+v", c.settings(), c.screen.modes, c.firstSettings)
	}
}

// finish waits for the program to exit, and returns the final screen. It checks the
// exit status, and that the terminal was restored.
func (c *tty) finish(status int) string {
	c.t.Helper()
	c.readUntil("the end", nil)
	got := exitStatus(c.cmd)
	if got != status {
		c.t.Errorf("status %d, want %d, with the screen:\n%s", got, status, c.screen.text())
	}
	c.checkRestored()
	return c.screen.text()
}

var asArrows = strings.NewReplacer("w", "\x1b[A", "s", "\x1b[B", "d", "\x1b[C", "a", "\x1b[D")

// piped runs a command with pipes for stdin, stdout and stderr.
func piped(t *testing.T, input string, words ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errOut strings.Builder
	cmd := command(t, words...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &out, &errOut, time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	status = exitStatus(cmd)
	return out.String(), errOut.String(), status
}

// sendInReads sends each part and waits until the program has read it, so that each
// part arrives in a separate read.
func (c *tty) sendInReads(parts ...string) *tty {
	c.t.Helper()
	for _, part := range parts {
		c.send(part)
		time.Sleep(time.Millisecond) // let the kernel pass the bytes to the program's side of the terminal
		waitFor(c.t, fmt.Sprintf("the program to read %q", part), func() bool { return !c.hasUnreadInput() })
	}
	return c
}

func (c *tty) hasUnreadInput() bool {
	slave, err := unix.Open(c.slave.Name(), unix.O_RDONLY|unix.O_NOCTTY, 0)
	c.must(err)
	defer unix.Close(slave)
	return readable(slave, 0)
}

// startJobs runs a shell script with job control on, in a new 80×24 pseudo-terminal.
func startJobs(t testing.TB, script string) *tty {
	return newTTY(t, windowSize{80, 24}).start(jobsCommand(t, script))
}

// jobsCommand builds a command that runs a shell script with job control on, so that
// the script can suspend and resume the game.
//
// It uses dash if that is installed, and otherwise sh. On macOS, sh is bash 3.2, which
// in a script never notices that a job has stopped. macOS also has dash, which does.
func jobsCommand(t testing.TB, script string) *exec.Cmd {
	shell := "sh"
	if _, err := exec.LookPath("dash"); err == nil {
		shell = "dash"
	}
	return command(t, shell, "-c", "set -m; "+script)
}
