//go:build unix

package main

import (
	"bytes"
	"cmp"
	"flag"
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
	"unsafe"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// What it takes to run the real program on a pseudo-terminal.

// binary is the real program, built once for all tests.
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
	flag.Set("test.parallel", "16") // the parallel tests mostly sleep, so run more of them than there are CPUs
	m.Run()
}

// playWithFault is the program, but for a "panic" or a "hang" in the second move.
func playWithFault(fault string) {
	originalRules.spawnsFour = func(p *position) bool {
		if p.moves == 2 && fault == "hang" {
			time.Sleep(time.Hour)
		} else if p.moves == 2 {
			panic(fault)
		}
		return false
	}
	main()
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

// start runs the program on f until its first frame.
func (f folder) start(flags ...string) *tty {
	return start(f.t, append([]string{f.env(), "go2048"}, flags...)...).ready()
}

// A tty runs a command on a pseudo-terminal, with no shell to tidy up.
type tty struct {
	t             testing.TB
	cmd           *exec.Cmd
	master, slave *os.File
	firstModes    unix.Termios
	screen        emulator
	output        strings.Builder
}

func newTTY(t testing.TB, size windowSize) *tty {
	c := &tty{t: t}
	var err error
	c.master, c.slave, err = pty.Open()
	c.must(err)
	c.firstModes = c.modes()
	c.resize(size)
	t.Cleanup(c.close)
	return c
}

// start runs a command in an ordinary window.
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

// modes returns the terminal's modes without the PENDIN bit, which macOS sets by
// itself from the end of raw mode until the next read.
func (c *tty) modes() unix.Termios {
	state, err := term.GetState(int(c.master.Fd()))
	c.must(err)
	// A term.State holds just a Termios. The ioctl that reads one has a different name on each system.
	modes := *(*unix.Termios)(unsafe.Pointer(state))
	modes.Lflag &^= unix.PENDIN
	return modes
}

func (c *tty) resize(size windowSize) {
	c.screen.size = size
	c.must(pty.Setsize(c.master, &pty.Winsize{Cols: uint16(size.width), Rows: uint16(size.height)}))
}

func (c *tty) send(keys string) *tty {
	_, err := c.master.WriteString(keys)
	c.must(err)
	return c
}

// readUntil reads until done or, if done is nil, until the output ends.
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

// ready waits for the first frame, before which keys would be echoed.
func (c *tty) ready() *tty {
	c.t.Helper()
	return c.expect("Merge points: ")
}

// awaitRawMode takes the place of ready when the frames do not go to the terminal.
func (c *tty) awaitRawMode() *tty {
	c.t.Helper()
	waitFor(c.t, "raw mode", func() bool { return c.modes() != c.firstModes })
	return c
}

func (c *tty) checkRestored() {
	c.t.Helper()
	if c.modes() != c.firstModes || len(c.screen.modes) > 0 {
		c.t.Errorf("the terminal is left with %+v and %v, want %+v", c.modes(), c.screen.modes, c.firstModes)
	}
}

// finish waits for a clean end with that status, and returns the screen.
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

// piped runs a command with no terminal at all.
func piped(t *testing.T, input string, words ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errOut strings.Builder
	cmd := command(t, words...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &out, &errOut, time.Second
	err := cmd.Start()
	if err != nil {
		t.Fatal(err)
	}
	status = exitStatus(cmd)
	return out.String(), errOut.String(), status
}

// sendInReads has the program read each part by itself.
func (c *tty) sendInReads(parts ...string) *tty {
	for _, part := range parts {
		c.send(part)
		for unread := true; unread; {
			time.Sleep(time.Millisecond)
			unread = c.hasUnreadInput()
		}
	}
	return c
}

func (c *tty) hasUnreadInput() bool {
	slave, err := unix.Open(c.slave.Name(), unix.O_RDONLY|unix.O_NOCTTY, 0)
	c.must(err)
	defer unix.Close(slave)
	return readable(slave, 0)
}

// timings are a benchmark's samples. The things compared take turns, so that
// all meet the same machine.
type timings map[string][]time.Duration

// measure times f after a pause, as a player makes: keys sent back to back would
// find the processor awake and its caches warm.
func (t timings) measure(name string, f func()) {
	time.Sleep(3 * time.Millisecond)
	start := time.Now()
	f()
	t[name] = append(t[name], time.Since(start))
}

// report gives each median, and its ratio to that of base, if one is named.
func (t timings) report(b *testing.B, base string) {
	median := func(name string) float64 {
		slices.Sort(t[name])
		return float64(t[name][len(t[name])/2]) / float64(time.Microsecond)
	}
	for name := range t {
		b.ReportMetric(median(name), name+"-µs")
		if base != "" && name != base {
			b.ReportMetric(median(name)/median(base), name+"/"+base)
		}
	}
	b.ReportMetric(0, "ns/op")
}

// programsToTime returns the programs to time. GO2048_OTHER may name a second one.
func programsToTime() map[string]string {
	programs := map[string]string{"game": binary}
	if other := os.Getenv("GO2048_OTHER"); other != "" {
		programs["other"] = other
	}
	return programs
}

var replyBuffer = make([]byte, 1<<16)

// exchange sends input and reads until the reply ends with last. It bypasses
// the emulator, which would cost more than what is measured.
func (c *tty) exchange(input, last string) {
	c.send(input)
	for n := 0; !bytes.HasSuffix(replyBuffer[:n], []byte(last)); {
		more, err := c.master.Read(replyBuffer[n:])
		c.must(err)
		n += more
	}
}

func startGame(b *testing.B, words ...string) *tty {
	c := start(b, words...)
	c.exchange("", eraseScreen)
	return c
}

// fullFolder has so many unfinished games, and as many old ones.
func fullFolder(b *testing.B, games int) folder {
	f := newFolder(b)
	for n := range games {
		name := fmt.Sprintf("19990101-120000.000000-%08x.game", n)
		f.put(name, cleanSave, 1)
		f.old().put(name, cleanSave, 1)
	}
	return f
}

// startJobs runs a script with job control, which "sh -m" may not give in an old bash.
func startJobs(t testing.TB, script string) *tty { return start(t, "sh", "-c", "set -m; "+script) }
