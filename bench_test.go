//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/term"
)

// These benchmarks run the real program. The things compared take turns, so
// that all meet the same machine.
type timings map[string][]time.Duration

// take times f after a pause, as a player makes: keys sent back to back would
// find the processor awake and its caches warm.
func (t timings) take(name string, f func()) {
	time.Sleep(3 * time.Millisecond)
	start := time.Now()
	f()
	t[name] = append(t[name], time.Since(start))
}

// report gives each median, and its ratio to that of base.
func (t timings) report(b *testing.B, base string) {
	median := func(name string) float64 {
		slices.Sort(t[name])
		return float64(t[name][len(t[name])/2]) / float64(time.Microsecond)
	}
	for name := range t {
		b.ReportMetric(median(name), name+"-µs")
		if name != base {
			b.ReportMetric(median(name)/median(base), name+"/"+base)
		}
	}
	b.ReportMetric(0, "ns/op")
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

// BenchmarkKeyToFrame times a key to the last byte of its frame, in colour and
// with saving, beside cat echoing the same key. GO2048_OTHER may name another
// build to run beside them.
func BenchmarkKeyToFrame(b *testing.B) {
	moves := mustParse(b, readText(b, "testdata", "web-8192.game")).log[:1000]
	cat := start(b, "cat")
	_, err := term.MakeRaw(int(cat.master.Fd()))
	cat.must(err)
	builds := map[string]string{"game": binary}
	if other := os.Getenv("GO2048_OTHER"); other != "" {
		builds["other"] = other
	}
	times := timings{}
	for range b.N {
		games := map[string]*tty{}
		for name, build := range builds {
			games[name] = startGame(b, build, "-rules", "web", "-seed", "5")
		}
		for _, letter := range moves {
			arrow := asArrows.Replace(string(letter))
			times.take("cat", func() { cat.exchange(arrow, arrow) })
			for name, c := range games {
				times.take(name, func() { c.exchange(arrow, eraseScreen) })
			}
		}
	}
	times.report(b, "cat")
}

// BenchmarkStartUp times a bare start to its first frame.
func BenchmarkStartUp(b *testing.B) {
	folders := map[string]folder{"none": newFolder(b), "10000": fullFolder(b, 10_000)}
	times := timings{}
	for range 300 * b.N {
		for name, f := range folders {
			c, cmd := newTTY(b, windowSize{80, 24}), command(b, f.env(), "go2048")
			times.take(name, func() { c.start(cmd).exchange("", eraseScreen) })
			c.close()
		}
	}
	times.report(b, "none")
}

// BenchmarkC times the first C, which lists the games.
func BenchmarkC(b *testing.B) {
	folders := map[string]folder{"1000": fullFolder(b, 1000), "10000": fullFolder(b, 10_000)}
	times := timings{}
	for range 20 * b.N {
		for name, f := range folders {
			c := startGame(b, f.env(), "go2048")
			times.take(name, func() { c.exchange("c", eraseScreen) })
			c.close()
		}
	}
	times.report(b, "1000")
}

// fullFolder has so many unfinished games, and as many old ones.
func fullFolder(b *testing.B, games int) folder {
	f := newFolder(b)
	for n := range games {
		name := fmt.Sprintf("20260101-120000.000000-%08x.game", n)
		f.put(name, cleanSave, 1)
		f.old().put(name, cleanSave, 1)
	}
	return f
}
