//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/term"
)

// This file has the benchmarks. docs/speed.md gives the main results.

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
		var order []string
		for name, build := range programsToTime() {
			games[name] = startGame(b, build, "-rules", "web", "-seed", "5")
			order = append(order, name)
		}
		for _, letter := range moves {
			arrow := asArrows.Replace(string(letter))
			times.measure("cat", func() { cat.exchange(arrow, arrow) })
			for _, name := range order {
				c := games[name]
				times.measure(name, func() { c.exchange(arrow, eraseScreen) })
			}
			// The build that is measured directly after cat looks about 3% slower, so the
			// builds take turns to go first.
			slices.Reverse(order)
		}
	}
	times.report(b, "cat")
}

// BenchmarkStartUp measures the time from starting the program to its first frame.
func BenchmarkStartUp(b *testing.B) {
	folders := map[string]folder{"none": newFolder(b), "20000": fullFolder(b, 20_000)}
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

// BenchmarkC times two kinds of press of the C key: the one that reads the list of saved
// games, and the next one, which goes on through that list.
func BenchmarkC(b *testing.B) {
	folders := map[string]folder{"2000": fullFolder(b, 2000), "20000": fullFolder(b, 20_000)}
	times := timings{}
	for range 20 * b.N {
		for size, f := range folders {
			for name, build := range programsToTime() {
				c := startGame(b, f.env(), build)
				times.measure(name+"-read-list-of-"+size, func() { c.exchange("c", eraseScreen) })
				times.measure(name+"-next-of-"+size, func() { c.exchange("c", eraseScreen) })
				c.close()
			}
		}
	}
	times.report(b, "")
}

// BenchmarkQuit measures the slowest way to quit. The game's file has been removed,
// so the program must check whether another process has continued the game.
func BenchmarkQuit(b *testing.B) {
	f, times := fullFolder(b, 20_000), timings{}
	removeNewGames := func() {
		paths, _ := filepath.Glob(filepath.Join(f.path, "2*.game"))
		for _, path := range paths {
			f.must(os.Remove(path))
		}
	}
	for range 5 * b.N {
		for name, build := range programsToTime() {
			c := startGame(b, f.env(), build, "-seed", "7")
			c.send("w").expect("Moves: 1\n")
			removeNewGames()
			times.measure(name, func() { c.send("q").finish(0) })
		}
	}
	times.report(b, "")
}

// timings holds a benchmark's measurements, by the name of the thing measured.
// Benchmarks alternate between those things, so that a change in the machine's load
// affects them all equally.
type timings map[string][]time.Duration

// measure records how long f takes. It pauses first, as a player does between keys.
// Without the pause the processor would still be awake and its caches warm, and the
// result would look too good.
func (t timings) measure(name string, f func()) {
	defer time.AfterFunc(waitLimit, func() { panic("timed out measuring " + name) }).Stop()
	time.Sleep(3 * time.Millisecond)
	start := time.Now()
	f()
	t[name] = append(t[name], time.Since(start))
}

// report reports the median for each name. If base is not empty, it also reports
// each median divided by the median for base.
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

// programsToTime returns the programs to benchmark: this one, and another build to
// compare with if the environment variable GO2048_OTHER gives its path.
func programsToTime() map[string]string {
	programs := map[string]string{"game": binary}
	if other := os.Getenv("GO2048_OTHER"); other != "" {
		programs["other"] = other
	}
	return programs
}

var replyBuffer = make([]byte, 1<<16)

// exchange sends input and reads until the output ends with last. It does not use
// the tests' terminal emulator, which is slower than the program being measured.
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
	return c.readUntil("the first frame", func() bool { return strings.HasSuffix(c.output.String(), eraseScreen) })
}

// fullFolder returns a save folder with the given number of games. Half of them are
// unfinished, and half are old.
func fullFolder(b *testing.B, games int) folder {
	f := newFolder(b)
	for n := range games / 2 {
		name := fmt.Sprintf("19990101-120000.000000-%08x.game", n)
		f.put(name, sevenMoveSave, 1)
		f.old().put(name, sevenMoveSave, 1)
	}
	return f
}
