package main

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// decode feeds d the input, and then a silence.
func decode(d *decoder, input string) (keys []key) {
	for _, b := range []byte(input) {
		keys = append(keys, d.feed(b))
	}
	keys = append(keys, d.silence())
	return slices.DeleteFunc(keys, func(k key) bool { return k == noKey })
}

func meaningful(keys []key) []key {
	return slices.DeleteFunc(keys, func(k key) bool { return k == keyOther })
}

// wholeKeys lists complete inputs by what they mean.
var wholeKeys = map[key][]string{
	keyUp:       {"w", "W", "k", "K", "\x1b[A", "\x1bOA", "\x1b[1;5A", "\x1b\x1b[A", "\x1b\x1bOA", "\x1b[a", "\x1bOa"},
	keyDown:     {"s", "S", "j", "J", "\x1b[B", "\x1bOB", "\x1b[1;2B", "\x1b\x1b[B", "\x1b[b", "\x1bOb"},
	keyRight:    {"d", "D", "l", "L", "\x1b[C", "\x1bOC", "\x1b[1;3C", "\x1b\x1b[C", "\x1b[c", "\x1bOc"},
	keyLeft:     {"a", "A", "h", "H", "\x1b[D", "\x1bOD", "\x1b[1;10D", "\x1b\x1b[D", "\x1b[d", "\x1bOd", "\x1bO5D"},
	keyQuit:     {"q", "Q", "\x03", "\x04", "\x1c"},
	keyUndo:     {"u", "U"},
	keyRestart:  {"r", "R"},
	keyYes:      {"y", "Y"},
	keyContinue: {"c", "C"},
	keySuspend:  {"\x1a"},
	keyRedraw:   {"\x0c"},
	keyOther: slices.Concat(
		[]string{"\x1bOQ", "\x1bOS", "\x1bO2Q", "\x1bO1;2S", "\x1b[15~", "\x1b[1;2Q", "\x1b[H"}, // function keys
		withFinals("\x1b[[", 'A', 'E'),                // the same on the Linux console
		[]string{"\x1b[3$", "\x1b[3^", "\x1b\x1b[3~"}, // Delete in rxvt
		withFinals("\x1bO", 'j', 'y'),                 // the keypad
		withFinals("\x1b", 'a', 'z'),                  // Alt with a letter
		[]string{"\x00", "\x13", "\r", "\n", "\t", "\x7f", " ", "n", "\xff"},
		[]string{"\x1b[?1;2c", "\x1b[0c", "\x1b[?1A", "\x1b[" + strings.Repeat("1", 100) + "A"}, // not arrows
	),
	noKey: {
		"\x1b[200~\x1b[201~", "\x1b[200~wasd q\x03\x1b[A\x1b[201\x1b\x1b[201~", // pastes
		"\x1b[Mqwa", "\x1b[M\x1b\xff\x00", "\x1b[<0;12;5M", "\x1b[<0;12;5m", "\x1b[I", "\x1b[O", // reports
	},
}

func withFinals(prefix string, first, last rune) (inputs []string) {
	for final := first; final <= last; final++ {
		inputs = append(inputs, prefix+string(final))
	}
	return inputs
}

func TestWholeKeys(t *testing.T) {
	for k, inputs := range wholeKeys {
		want := []key{k, keyUndo} // the next key works at once
		if k == noKey {
			want = want[1:]
		}
		for _, input := range inputs {
			if got := decode(&decoder{}, input+"u"); !slices.Equal(got, want) {
				t.Errorf("%q gives %v, want %v", input, got, want)
			}
		}
	}
}

func TestOnlyUnfinishedInputWaits(t *testing.T) {
	for _, inputs := range wholeKeys {
		for _, input := range inputs {
			var d decoder
			for i, b := range []byte(input) {
				d.feed(b)
				if waits := d.patience() > 0; waits != (i < len(input)-1) {
					t.Errorf("after %q of %q the wait is %v", input[:i+1], input, d.patience())
				}
			}
		}
	}
}

func TestSilence(t *testing.T) {
	const short = 100 * time.Millisecond
	for _, c := range []struct {
		input string
		wait  time.Duration
		want  key
	}{
		{"\x1b", short, keyQuit}, {"\x1b\x1b", short, keyQuit},
		{"\x1b[", short, keyOther}, {"\x1bO", short, keyOther}, {"\x1b\x1b[", short, keyOther},
		{"\x1b[1;", short, keyOther}, {"\x1b[[", short, keyOther},
		{"\x1b[Mq", short, noKey}, {"\x1b[200~q\x1b", time.Second, noKey},
	} {
		var d decoder
		for _, b := range []byte(c.input) {
			d.feed(b)
		}
		if wait, got := d.patience(), d.silence(); wait != c.wait || got != c.want {
			t.Errorf("%q gives %v after %v, want %v after %v", c.input, got, wait, c.want, c.wait)
		}
		if got := d.feed('A'); got != keyLeft {
			t.Errorf("after %q and a silence, A gives %v", c.input, got)
		}
	}
}

func TestKeysInARow(t *testing.T) {
	for input, want := range map[string][]key{
		"\x1b[A\x1b[Aw\x1bOD": {keyUp, keyUp, keyUp, keyLeft},
		"\x1b\x1b\x1bw":       {keyQuit, keyUp}, // held Esc leaves no silence to wait for
		"\x1b[1;\x1b[B":       {keyDown},
		"\x1b[\x03":           {keyQuit},
		"é上Ｑ😀\x1bé":           nil,
	} {
		if got := meaningful(decode(&decoder{}, input)); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", input, got, want)
		}
	}
}

func TestHalfACharacterIsNoLetter(t *testing.T) {
	got := meaningful(decode(&decoder{doubleByte: true}, "\x81q\xc9\xcf\x1b\xb0ws"))
	if want := []key{keyDown}; !slices.Equal(got, want) {
		t.Errorf("GBK text and S give %v, want %v", got, want)
	}
}

func TestDecodingDoesNotAllocate(t *testing.T) {
	input := []byte(strings.Join(slices.Concat(wholeKeys[keyOther], wholeKeys[noKey], wholeKeys[keyUp]), ""))
	var d decoder
	allocations := testing.AllocsPerRun(10, func() {
		for _, b := range input {
			d.feed(b)
		}
	})
	if allocations != 0 {
		t.Errorf("decoding makes %v allocations", allocations)
	}
}

func FuzzDecoder(f *testing.F) {
	for _, inputs := range wholeKeys {
		f.Add(strings.Join(inputs, ""), false)
	}
	f.Add("\x1b[200~"+strings.Repeat("q", 100), true)
	f.Fuzz(func(t *testing.T, input string, doubleByte bool) {
		d := &decoder{doubleByte: doubleByte}
		// The same decoder again: a silence must leave nothing behind in it.
		if first, second := decode(d, input), decode(d, input); !slices.Equal(first, second) {
			t.Errorf("it gives %v, and then %v", first, second)
		}
		if cap(d.params) > 32 {
			t.Errorf("the buffer grew to %d bytes", cap(d.params))
		}
	})
}
