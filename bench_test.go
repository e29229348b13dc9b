//go:build linux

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

// These benchmarks run the real program. Where two things are compared they
// take turns, so that both meet the same machine, and medians are reported.

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// reportPair reports the medians of two series, and the second's ratio to the first.
func reportPair(b *testing.B, names [2]string, times [2][]time.Duration) {
	var medians [2]float64
	for i, series := range times {
		slices.Sort(series)
		medians[i] = float64(series[len(series)/2]) / float64(time.Microsecond)
		b.ReportMetric(medians[i], names[i]+"-µs")
	}
	b.ReportMetric(medians[1]/medians[0], "ratio")
	b.ReportMetric(0, "ns/op")
}

var replyBuffer = make([]byte, 1<<16)

// exchange sends input and reads until the reply ends with last. It bypasses
// the emulator, which would cost more than what is measured.
func (c *console) exchange(input, last string) {
	c.send(input)
	for n := 0; !bytes.HasSuffix(replyBuffer[:n], []byte(last)); {
		more, err := c.master.Read(replyBuffer[n:])
		c.must(err)
		n += more
	}
}

// counter sums a field of the /proc files that match pattern.
func (c *console) counter(pattern, field string) (sum float64) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", c.cmd.Process.Pid, pattern))
	for _, path := range paths {
		var value float64
		_, rest, _ := strings.Cut(readText(c.t, path), "\n"+field+":")
		_, err := fmt.Sscan(rest, &value)
		c.must(err)
		sum += value
	}
	return sum
}

func (c *console) peakMegabytes() float64 { return c.counter("status", "VmHWM") * 1024 / 1e6 }

func startGame(b *testing.B, words ...string) *console {
	c := start(b, words...)
	c.exchange("", eraseScreen)
	return c
}

// BenchmarkKeyToFrame plays to the 8192 tile in colour, saving each move and
// each new best. The floor is cat, echoing the same key in raw mode.
func BenchmarkKeyToFrame(b *testing.B) {
	moves := mustParse(b, readText(b, "testdata", "web-8192.game")).log
	floor := start(b, "cat")
	_, err := term.MakeRaw(int(floor.master.Fd()))
	floor.must(err)
	var times [2][]time.Duration
	var peak float64
	for range b.N {
		c := startGame(b, "go2048", "-rules", "web", "-seed", "5")
		for _, letter := range moves {
			arrow := asArrows.Replace(string(letter))
			times[0] = append(times[0], timed(func() { floor.exchange(arrow, arrow) }))
			times[1] = append(times[1], timed(func() { c.exchange(arrow, eraseScreen) }))
		}
		peak = max(peak, c.peakMegabytes())
		c.close()
	}
	reportPair(b, [2]string{"cat", "game"}, times)
	b.ReportMetric(peak, "peak-MB")
}

func BenchmarkWritesPerFrame(b *testing.B) {
	c := startGame(b, "go2048", "-save=false", "-seed", "7")
	before := c.counter("io", "syscw")
	for i := range b.N {
		c.exchange([]string{"w", "u"}[i%2], eraseScreen)
	}
	b.ReportMetric((c.counter("io", "syscw")-before)/float64(b.N), "writes/frame")
}

func BenchmarkIdle(b *testing.B) {
	c := startGame(b, "go2048", "-seed", "7")
	c.exchange("\x1b[A", eraseScreen)
	time.Sleep(time.Second) // for the runtime's threads to go to sleep
	before := c.counter("task/*/status", "voluntary_ctxt_switches")
	time.Sleep(time.Duration(b.N) * 5 * time.Second)
	b.ReportMetric(c.counter("task/*/status", "voluntary_ctxt_switches")-before, "wake-ups")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkIgnoredInput sends 100 MB of pastes, function keys and text.
func BenchmarkIgnoredInput(b *testing.B) {
	c := startGame(b, "go2048")
	megabyte := "\x1b[200~" + strings.Repeat("q", 500_000-12) + "\x1b[201~" + strings.Repeat("\x1b[15~é上", 50_000)
	c.exchange(megabyte+"\x0c", eraseScreen)
	before := c.peakMegabytes()
	for range 100 * b.N {
		c.send(megabyte)
	}
	c.exchange("\x0c", eraseScreen)
	b.ReportMetric(before, "before-MB")
	b.ReportMetric(c.peakMegabytes(), "after-MB")
}

// longSave returns a save of so many letters: a real game, then undos and repeats.
func longSave(t testing.TB, letters int) string {
	g := mustParse(t, readText(t, "testdata", "web-8192.game"))
	standing := string(g.log[:min(letters, len(g.log)-1)])
	return saveHeader(g) + standing + strings.Repeat("u"+standing[len(standing)-1:], (letters-len(standing))/2)
}

func BenchmarkMoveInALongGame(b *testing.B) {
	var copies [2]*controller
	for i, letters := range []int{10, 100_000} {
		f := newFolder(b)
		f.put("a.game", longSave(b, letters), 1)
		copies[i] = f.open(1)
		typeKeys(copies[i], "cu")
	}
	var times [2][]time.Duration
	for range b.N {
		for i, s := range copies {
			// Each game starts from its own length again, whatever b.N is.
			letters, file := len(s.game.log), s.store.file
			times[i] = append(times[i], timed(func() {
				for _, k := range []key{keyUp, keyLeft, keyDown, keyRight} {
					if s.press(k); len(s.game.log) > letters {
						break
					}
				}
			}))
			s.game.undo()
			s.game.log, s.store.file = s.game.log[:letters], file
			if err := os.Truncate(file.path, file.size); err != nil {
				b.Fatal(err)
			}
		}
	}
	reportPair(b, [2]string{"10-letters", "100000-letters"}, times)
}

// BenchmarkOpenSave times -continue to the first frame. The peak also covers
// the first move, which writes the game whole.
func BenchmarkOpenSave(b *testing.B) {
	for _, letters := range []int{100_000, 1_000_000, maxSaveSize - 50} {
		b.Run(fmt.Sprint(letters), func(b *testing.B) {
			save := longSave(b, letters)
			var total time.Duration
			var peak float64
			for range b.N {
				f := newFolder(b)
				f.put("a.game", save, 1)
				var c *console
				total += timed(func() { c = startGame(b, f.env(), "go2048", "-continue") })
				c.exchange("u", eraseScreen)
				peak = max(peak, c.peakMegabytes())
				c.close()
				f.checkLogs(save[strings.Index(save, "moves ")+6:] + "u")
			}
			b.ReportMetric(float64(total)/float64(b.N), "ns/op")
			b.ReportMetric(float64(total)/float64(b.N*letters), "ns/letter")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

func BenchmarkStartUp(b *testing.B) {
	folders := [2]folder{newFolder(b), newFolder(b)}
	for i, games := range []int{1, 10_000} {
		for n := range games {
			folders[i].put(fmt.Sprintf("20260101-120000-%08x.game", n), cleanSave, 1)
		}
	}
	for _, flag := range []string{"-continue=false", "-continue"} {
		b.Run(flag[1:], func(b *testing.B) {
			var times [2][]time.Duration
			for range b.N {
				for i, f := range folders {
					c, cmd := newConsole(b, windowSize{80, 24}), command(b, f.env(), "go2048", flag)
					times[i] = append(times[i], timed(func() { c.start(cmd).exchange("", eraseScreen) }))
					c.close()
				}
			}
			reportPair(b, [2]string{"1-game", "10000-games"}, times)
		})
	}
}
