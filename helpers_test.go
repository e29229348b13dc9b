package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// This file has the test helpers that work on every operating system.

func checkHas(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func checkLacks(t testing.TB, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

// checkHasIf checks that text contains part if wanted is true, and otherwise that it
// does not.
func checkHasIf(t testing.TB, wanted bool, text, part string) {
	t.Helper()
	if wanted {
		checkHas(t, text, part)
	} else {
		checkLacks(t, text, part)
	}
}

func checkEqual[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}

func checkMissing(t testing.TB, path string) {
	t.Helper()
	if _, err := os.Stat(path); !os.IsNotExist(err) {
		t.Errorf("%s should not exist, but Stat gives the error %v", path, err)
	}
}

// waitLimit is how long a test waits for something before it fails.
const waitLimit = 20 * time.Second

// waitFor calls done repeatedly until it returns true.
func waitFor(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitLimit); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

// killAtWaitLimit kills cmd after waitLimit, unless the returned timer is stopped
// first. That ends any read or write that is waiting for cmd.
func killAtWaitLimit(cmd *exec.Cmd) *time.Timer {
	return time.AfterFunc(waitLimit, func() { cmd.Process.Kill() })
}

// exitStatus waits for cmd to end and returns its exit status. After waitLimit it
// kills cmd, and the status is then not 0.
func exitStatus(cmd *exec.Cmd) int {
	defer killAtWaitLimit(cmd).Stop()
	cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

func readText(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustParse(t testing.TB, save string) *game {
	t.Helper()
	g, err := parseSave(save)
	if err != nil {
		t.Fatalf("%.200q: %v", save, err)
	}
	return g
}

// saveHeader is the start of a saved game, up to where the moves begin.
const saveHeader = "go2048 save 1\nrules original\nseed 42\nmoves "

// sevenMoveSave is an unfinished game with eight moves and one undo, so its screen
// shows "Moves: 7".
const sevenMoveSave = saveHeader + "wasdwwdsu"

var endedSave = "go2048 save 1\nrules original\nseed 7\nmoves " + pinnedGames[0].moves

// A folder is a temporary save folder. It does not exist until something is written
// to it.
type folder struct {
	t    testing.TB
	path string
}

func newFolder(t testing.TB) folder { return folder{t, filepath.Join(t.TempDir(), "go2048")} }

// open starts a new session that saves its games in f.
func (f folder) open(seed uint64) *player {
	return f.openWith(options{seed: seed})
}

func (f folder) openWith(opts options) *player {
	opts.save, opts.saveDir = true, f.path
	return newPlayer(opts)
}

func (f folder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// put writes a file in f, with a modification time hoursAgo hours in the past.
func (f folder) put(name, text string, hoursAgo int) {
	f.t.Helper()
	path, then := filepath.Join(f.path, name), time.Now().Add(-time.Duration(hoursAgo)*time.Hour)
	f.must(os.MkdirAll(filepath.Dir(path), 0o700))
	f.must(os.WriteFile(path, []byte(text), 0o600))
	f.setTime(path, then)
}

// setTime sets the modification time of a file.
func (f folder) setTime(path string, then time.Time) {
	f.t.Helper()
	f.must(os.Chtimes(path, then, then))
}

// replace writes a new file and renames it to path, as many editors do when they
// save.
func (f folder) replace(path, text string) {
	f.t.Helper()
	f.must(os.WriteFile(path+"~", []byte(text), 0o600))
	f.must(os.Rename(path+"~", path))
}

// block makes saving fail until repair is called. It replaces the folder with a
// file, because removing permissions would not stop a test that runs as root.
func (f folder) block() (repair func()) {
	away := f.path + ".away"
	f.must(os.Rename(f.path, away))
	f.must(os.WriteFile(f.path, nil, 0o600))
	return func() {
		f.must(os.Remove(f.path))
		f.must(os.Rename(away, f.path))
	}
}

// link makes path a symbolic link to target. It skips the test if the system cannot make one.
// Windows needs a special permission for that, and Wine reports success but makes no link.
func (f folder) link(path, target string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(path), 0o700))
	err := os.Symlink(target, path)
	if _, readErr := os.Readlink(path); readErr != nil && runtime.GOOS == "windows" {
		f.t.Skip("cannot make a symbolic link")
	}
	f.must(err)
}

// moveToOtherDisk moves the file or folder at path into a temporary folder, which acts as
// another disk, and leaves a symbolic link at path. Calling unmount renames the temporary folder,
// which breaks the link, and calling mount renames it back.
//
// mount first checks that the program has not replaced the link or created its target's folder.
func (f folder) moveToOtherDisk(path string) (unmount, mount func()) {
	f.t.Helper()
	disk := filepath.Join(f.t.TempDir(), "disk")
	target := filepath.Join(disk, filepath.Base(path))
	f.must(os.Mkdir(disk, 0o700))
	f.must(os.Rename(path, target))
	f.link(path, target)
	unmount = func() { f.must(os.Rename(disk, disk+".away")) }
	mount = func() {
		f.t.Helper()
		linkedTo, err := os.Readlink(path)
		f.must(err)
		checkEqual(f.t, linkedTo, target)
		checkMissing(f.t, disk)
		f.must(os.Rename(disk+".away", disk))
	}
	return unmount, mount
}

// failNewFiles makes writing a new saved game fail with "disk full", until repair is called
// or the test ends. Unlike with block, the saved games can still be read.
func failNewFiles(t testing.TB) (repair func()) {
	syncFile = func(*os.File) error { return errors.New("disk full") }
	repair = func() { syncFile = (*os.File).Sync }
	t.Cleanup(repair)
	return repair
}

// onFolderFlush makes the program call flush, with the folder's name, instead of flushing a
// folder to disk. That lasts until the test ends.
func onFolderFlush(t *testing.T, flush func(name string) error) {
	syncFile = func(file *os.File) error {
		if info, err := os.Stat(file.Name()); err == nil && info.IsDir() {
			return flush(info.Name())
		}
		return file.Sync()
	}
	t.Cleanup(func() { syncFile = (*os.File).Sync })
}

// old returns the subfolder "old", which holds finished and discarded games.
func (f folder) old() folder { return folder{f.t, filepath.Join(f.path, "old")} }

// savedMoves returns the moves of each saved game in f, sorted. It does not look in the
// subfolder "old".
func (f folder) savedMoves() (logs []string) {
	entries, _ := os.ReadDir(f.path)
	for _, entry := range entries {
		if entry.Name() != "best" && entry.Name() != "old" {
			_, log, _ := strings.Cut(readText(f.t, f.path, entry.Name()), "moves ")
			logs = append(logs, log)
		}
	}
	slices.Sort(logs)
	return logs
}

// checkSavedMoves checks that f holds exactly one game for each string of moves in
// want, which must be sorted. With no arguments, it checks that f holds no games.
func (f folder) checkSavedMoves(want ...string) {
	f.t.Helper()
	if got := f.savedMoves(); !slices.Equal(got, want) {
		f.t.Errorf("the saved games are %.300q, want %.300q", got, want)
	}
}

// onlyGame returns the path of the one game in the folder.
func (f folder) onlyGame() string {
	f.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(f.path, "*.game"))
	if len(paths) != 1 {
		f.t.Fatalf("the games are %q, want one", paths)
	}
	return paths[0]
}

// A player runs the game loop with scripted keys. It is a fake terminal, so these
// tests need no terminal and run on every system.
type player struct {
	*session
	keys   []key
	screen view
}

func newPlayer(opts options) *player {
	opts.interactive = true
	return &player{session: newSession(opts)}
}

// press types keys and returns the screen as it is after the last one. That screen
// can show the restart prompt. But the next call cannot answer the prompt, because
// each call ends the game loop with a quit key.
func (p *player) press(keys string) string {
	p.keys = append(decode(&decoder{}, keys), keyQuit)
	loop(p.session, p)
	return p.screenIn(style{})
}

// noticesOnExit quits the session, and returns the notices that the program would print.
func (p *player) noticesOnExit() string { return string(new(renderer).plainNotices(p.quit())) }

func (p *player) screenIn(s style) string {
	var e emulator
	e.write(frameOf(s, p.screen, windowSize{}))
	return e.text()
}

func (p *player) draw(v view) {
	if len(p.keys) > 0 {
		p.screen = v
	}
}

func (p *player) nextKey() (k key) {
	if len(p.keys) == 0 {
		return keyQuit
	}
	k, p.keys = p.keys[0], p.keys[1:]
	return k
}

func (p *player) suspend() {}

func frameOf(s style, v view, size windowSize) string {
	r := renderer{style: s}
	return string(r.screenFrame(v, size))
}

var largeTiles = board{{131072, 65536, 32768, 16384}, {1024, 2048, 4096, 8192}, {512, 256, 128, 64}, {4, 8, 16, 32}}

func exampleView() view {
	g := gameOn(originalRules, board{{2, 0, 8, 8}, {0, 0, 0, 4}, {0, 2, 0, 0}})
	g.moves, g.points = 10, 36
	return view{game: g, savingOn: true, bestScore: 5120}
}

// shown draws a frame on a screen that is full of other text, and returns the
// result. The test fails if any of that text remains.
func shown(t *testing.T, s style, v view, size windowSize) string {
	t.Helper()
	return shownOn(t, &emulator{size: size}, s, v)
}

// shownOn is like shown, but draws on the given emulator.
func shownOn(t *testing.T, e *emulator, s style, v view) string {
	t.Helper()
	e.write(strings.TrimSuffix(strings.Repeat(strings.Repeat("#", e.size.width)+"\r\n", e.size.height), "\r\n"))
	e.write(frameOf(s, v, e.size))
	if len(e.faults) > 0 || strings.Contains(e.text(), "#") {
		t.Fatalf("at %v: faults %q, or old text left:\n%s", e.size, e.faults, e.text())
	}
	return e.text()
}

// An emulator is a small model of a terminal, which turns the program's output into
// a screen of text. It supports only the escape codes that the program should use,
// and records any other CSI code (ESC [ ...) in faults.
type emulator struct {
	size               windowSize
	noAltScreen        bool // have no alternate screen, like a vt220
	wideBoxes          bool // draw box-drawing characters double width, like some East Asian terminals
	cells, otherScreen [][]string
	row, column        int
	savedRow           int
	scrollback         string            // the text of each screen that was erased whole, which GNU Screen keeps
	modes              map[string]bool   // the terminal modes that are not at their default setting
	colors             string            // the parameters of the colour codes now in effect
	textByColor        map[string]string // maps the parameters of a colour code to the last 200 or so bytes written in that colour
	unread             string
	faults             []string
}

var escapeCode = regexp.MustCompile(`^\x1b\[([?0-9;]*)([A-Za-z])`)

func (e *emulator) write(output string) {
	e.unread += output
	for e.unread != "" && utf8.FullRuneInString(e.unread) {
		r, size := utf8.DecodeRuneInString(e.unread)
		switch {
		case r == 0x1b:
			code := escapeCode.FindStringSubmatch(e.unread)
			if code == nil {
				return // the rest of the escape code has not arrived yet
			}
			e.applyCode(code[1], code[2])
			size = len(code[0])
		case r == '\r':
			e.column = 0
		case r == '\n':
			e.row++
			if e.row == e.size.height {
				e.faults = append(e.faults, "scrolled")
			}
		default:
			e.put(r)
		}
		e.unread = e.unread[size:]
	}
}

func (e *emulator) line() *[]string {
	for len(e.cells) <= e.row {
		e.cells = append(e.cells, nil)
	}
	return &e.cells[e.row]
}

func (e *emulator) put(r rune) {
	if e.textByColor == nil {
		e.textByColor = map[string]string{}
	}
	e.textByColor[e.colors] = e.textByColor[e.colors][max(len(e.textByColor[e.colors])-200, 0):] + string(r)
	glyph := []string{string(r)}
	if r >= 0x3000 || (r >= 0x2500 && e.wideBoxes) {
		glyph = append(glyph, "")
	}
	line, end := e.line(), e.column+len(glyph)
	for len(*line) < end {
		*line = append(*line, " ")
	}
	copy((*line)[e.column:], glyph)
	e.column = end
	if (e.size.width > 0 && end > e.size.width) || r < ' ' {
		e.faults = append(e.faults, fmt.Sprintf("%q wrapped or is a control code", r))
	}
}

func (e *emulator) applyCode(params, final string) {
	switch params + final {
	case "H":
		e.row, e.column = 0, 0
	case "K", "J":
		if final == "J" && e.row == 0 && e.column == 0 {
			e.scrollback += e.text() + "\n"
		}
		line, column := e.line(), e.column
		if e.size.width > 0 {
			column = min(column, e.size.width-1) // after a full line, a real cursor stays in the last column
		}
		*line = (*line)[:min(column, len(*line))]
		if final == "J" {
			e.cells = e.cells[:e.row+1]
		}
	case "m":
		e.colors = ""
	case "?25l", "?25h", "?2004h", "?2004l", "?1049h", "?1049l", "?1000h", "?1000l", "?1006h", "?1006l":
		on := (final == "h") != (params == "?25")
		if params == "?1049" && on != e.modes[params] && !e.noAltScreen {
			e.cells, e.otherScreen, e.row, e.savedRow = e.otherScreen, e.cells, e.savedRow, e.row
		}
		if e.modes == nil {
			e.modes = map[string]bool{}
		}
		e.modes[params] = true
		if !on {
			delete(e.modes, params)
		}
	default:
		e.colors += params
		if final != "m" {
			e.faults = append(e.faults, "unknown code "+params+final)
		}
	}
}

// text returns the screen without trailing blanks.
func (e *emulator) text() string {
	var lines []string
	for _, line := range e.cells {
		lines = append(lines, strings.TrimRight(strings.Join(line, ""), " "))
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// countSpawns returns a counter of the tiles spawned under the "original" rules
// from now on. Loading a game spawns all its tiles again, so tests use the counter
// to see how many games were loaded.
func countSpawns(t *testing.T) *int {
	spawns := 0
	originalRules.spawnsFour = func(*position) bool {
		spawns++
		return false
	}
	t.Cleanup(func() { originalRules.spawnsFour = never })
	return &spawns
}

// belowStatistics returns the part of the screen below the grid and the three rows
// of statistics.
func belowStatistics(screen string) string { return strings.SplitN(screen, "\n", 13)[12] }
