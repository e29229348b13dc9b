package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

var keyNames = map[key]string{
	noKey: "noKey", keyText: "keyText", keyOther: "keyOther",
	keyUp: "keyUp", keyDown: "keyDown", keyRight: "keyRight", keyLeft: "keyLeft",
	keyUndo: "keyUndo", keyRestart: "keyRestart", keyYes: "keyYes", keyNextGame: "keyNextGame",
	keyQuit: "keyQuit", keySuspend: "keySuspend", keyRedraw: "keyRedraw",
}

// String makes a failing test print a key's name instead of its number.
func (k key) String() string { return keyNames[k] }

// decode returns the keys that d finds in input. It acts as if a long pause followed
// the input, so that a final ESC byte is read as the Esc key.
func decode(d *decoder, input string) []key {
	keys := slices.Clone(d.decode([]byte(input)))
	for d.timeout() > 0 {
		keys = append(keys, d.afterTimeout()...)
	}
	return keys
}

func gameKeysOnly(keys []key) []key {
	return slices.DeleteFunc(keys, func(k key) bool { return k == keyOther || k == keyText })
}

// keyInputs lists, for each key, byte sequences that must decode to it.
var keyInputs = map[key][]string{
	keyUp:       {"w", "W", "k", "K", "\x1b[A", "\x1bOA", "\x1b[1;5A", "\x1b\x1b[A", "\x1b\x1bOA", "\x1b[a", "\x1bOa", "\x1b[119u", "\x1b[119:87;2u", "\x1b[27;2;87~", "\x1b[1;129:2A", "\x1b[57419u"},
	keyDown:     {"s", "S", "j", "J", "\x1b[B", "\x1bOB", "\x1b[1;2B", "\x1b[57420u", "\x1b\x1b[B", "\x1b[b", "\x1bOb"},
	keyRight:    {"d", "D", "l", "L", "\x1b[C", "\x1bOC", "\x1b[1;3C", "\x1b[57418u", "\x1b\x1b[C", "\x1b[c", "\x1bOc"},
	keyLeft:     {"a", "A", "h", "H", "\x1b[D", "\x1bOD", "\x1b[1;10D", "\x1b[57417u", "\x1b\x1b[D", "\x1b[d", "\x1bOd", "\x1bO5D"},
	keyQuit:     {"q", "Q", "\x03", "\x04", "\x1c", "\x1b[27u", "\x1b[27;129u", "\x1b[99;5u", "\x1b[99;69:1u", "\x1b[27;5;99~", "\x1b[92;5u", "\x1b[113;65u"},
	keyUndo:     {"u", "U"},
	keyRestart:  {"r", "R"},
	keyYes:      {"y", "Y"},
	keyNextGame: {"c", "C"},
	keySuspend:  {"\x1a", "\x1b[122;5u", "\x1b[27;5;122~"},
	keyRedraw:   {"\x0c", "\x1b[108;5u"},
	keyText:     {" ", "n", "T", "?", "~", "\xff", "\x1b[116u", "\x1b[375u", "\x1b[27;2;63~"},
	keyOther: slices.Concat(
		[]string{"\x1bOQ", "\x1bOS", "\x1bO2Q", "\x1bO1;2S", "\x1b[15~", "\x1b[1;2Q", "\x1b[H"}, // function keys
		withFinals("\x1b[[", 'A', 'E'),                // function keys on the Linux console
		[]string{"\x1b[3$", "\x1b[3^", "\x1b\x1b[3~"}, // Delete in rxvt
		withFinals("\x1bO", 'j', 'y'),                 // the keypad
		withFinals("\x1b", 'a', 'z'),                  // Alt with a letter
		[]string{"\x00", "\x13", "\r", "\n", "\t", "\x7f", "\x80"},
		[]string{"\x1b[0c", "\x1b[" + strings.Repeat("1", 100) + "A"},                                   // sequences that only resemble arrows
		[]string{"\x1b[113;3u", "\x1b[27;3;113~", "\x1b[99;9u", "\x1b[119;5u", "\x1b[35;5u"},            // characters with Alt, Super or Ctrl held
		[]string{"\x1b[u", "\x1b[57376u", "\x1b[375;3u", "\x1b[18446744073709551735u", "\x1b[28;5;99~"}, // codes that belong to no game key
		[]string{"\x1b[57357u", "\x1b[57361u"},                                                          // the codes just before and after those of the lock keys
	),
	noKey: slices.Concat(
		reports,
		[]string{"\x1b[119;1:3u", "\x1b[1;1:3A", "\x1b[57441;2u"},    // key releases, and Shift on its own
		[]string{"\x1b[57358;65u", "\x1b[57359u", "\x1b[57360;129u"}, // Caps Lock, Scroll Lock and Num Lock
	),
}

// reports lists what a terminal sends that is not a key.
var reports = []string{
	"\x1b[200~\x1b[201~", "\x1b[200~wasd q\x03\x1b[A\x1b[201\x1b\x1b[201~", // pastes
	"\x1b[Mqwa", "\x1b[M\x1b\xff\x00", "\x1b[<0;12;5M", "\x1b[<0;12;5m", "\x1b[96;12;5M", "\x1b[I", "\x1b[O", // the mouse and the focus
	"\x1b[?1;2c", "\x1b[?1A", "\x1b[?2026;2$y", "\x1b[4;2$y", "\x1b[?1u", "\x1b[12;5R", "\x1b[0n", "\x1b[8;24;80t", // answers to queries
	"\x1b[2;1;1;128;128;1;0x", "\x1b[?64;1;2;6;9;15;16;17;18;21;22;28c",
	"\x1b]11;rgb:adad/dada/2a2a\x1b\\", "\x1b]lwas\a", "\x1bP>|XTerm(379)\x1b\\", "\x1b_Gi=1;OK\x1b\\", "\x1b^q\x1b\\", // control strings
	"\x1bX\x1b\\", "\x1b]52;c;" + strings.Repeat("wasd\nq", 1000) + "\a",
}

func withFinals(prefix string, first, last rune) (inputs []string) {
	for final := first; final <= last; final++ {
		inputs = append(inputs, prefix+string(final))
	}
	return inputs
}

func TestEveryKeyInput(t *testing.T) {
	for k, inputs := range keyInputs {
		want := []key{k, keyUndo} // the "u" added to each input must be decoded normally
		if k == noKey {
			want = want[1:]
		}
		for _, input := range inputs {
			got := decode(&decoder{}, input+"u")
			if !slices.Equal(got, want) {
				t.Errorf("%q gives %v, want %v", input, got, want)
			}
		}
	}
}

func TestKeysAtEveryReadSize(t *testing.T) {
	input, want := spelledOut("\x1b[A"), []key{keyUp}
	for k := range keyRedraw + 1 {
		input += strings.Join(keyInputs[k], "")
		for range keyInputs[k] {
			want = append(want, k)
		}
	}
	want = slices.DeleteFunc(want, func(k key) bool { return k == noKey })
	for size := 1; size <= 40; size++ {
		var d decoder
		var got []key
		for start := 0; start < len(input); start += size {
			got = append(got, d.decode([]byte(input[start:min(start+size, len(input))]))...)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("reads of %d bytes give %v, want %v", size, got, want)
		}
	}
}

func TestEscBeforeAReportQuits(t *testing.T) {
	for _, report := range reports {
		got := decode(&decoder{}, "\x1b"+report)
		if len(got) == 0 || got[0] != keyQuit {
			t.Errorf("Esc and %.40q give %v, want keyQuit first", report, got)
		}
	}
	const wheel = "\x1b[<65;5;5M"
	for input, want := range map[string][]key{
		wheel + "\x1b" + wheel + wheel + "w": {keyQuit, keyUp},
		"\x1b\x1b[A" + wheel:                 {keyUp},    // Alt-Up
		"\x1b\x1b[3~" + wheel:                {keyOther}, // Alt-Delete
		"\x1b\x1b[Mq":                        {keyQuit},  // the report is cut short
		"\x1b\x1b[200~wasd":                  {keyQuit},  // the paste never ends
	} {
		got := decode(&decoder{}, input)
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", input, got, want)
		}
	}
}

func TestHeldEscQuitsWithoutATimeout(t *testing.T) {
	if got := new(decoder).decode([]byte("\x1b\x1b\x1b")); !slices.Equal(got, []key{keyQuit}) {
		t.Errorf("three ESC bytes give %v, want %v", got, keyQuit)
	}
}

// At the restart prompt Esc does not end the program, so the bytes after it still
// matter. No part of a sequence may be played as a letter.
func TestSequenceAfterAnyNumberOfEscs(t *testing.T) {
	for k, inputs := range keyInputs {
		want := slices.DeleteFunc(gameKeysOnly([]key{k, keyUndo}), isQuitOrNothing)
		for _, input := range inputs {
			for escs := 1; escs <= 6 && input[0] == esc; escs++ {
				got := gameKeysOnly(decode(&decoder{}, strings.Repeat("\x1b", escs)+input+"u"))
				if escs > 1 && !slices.Contains(got, keyQuit) {
					t.Errorf("%d Escs and %.40q give %v, want a %v among them", escs, input, got, keyQuit)
				}
				if got = slices.DeleteFunc(got, isQuitOrNothing); !slices.Equal(got, want) {
					t.Errorf("%d Escs and %.40q give %v besides quitting, want %v", escs, input, got, want)
				}
			}
		}
	}
}

func isQuitOrNothing(k key) bool { return k == keyQuit || k == noKey }

func TestOnlyUnfinishedInputWaits(t *testing.T) {
	for _, inputs := range keyInputs {
		for _, input := range inputs {
			var d decoder
			for i, b := range []byte(input) {
				d.feed(b)
				if waits := d.timeout() > 0; waits != (i < len(input)-1) {
					t.Errorf("after %q of %q the wait is %v", input[:i+1], input, d.timeout())
				}
			}
		}
	}
}

func TestTimeouts(t *testing.T) {
	const short, long = 100 * time.Millisecond, time.Second
	quit, other := []key{keyQuit}, []key{keyOther}
	for _, c := range []struct {
		input string
		wait  time.Duration
		want  []key
	}{
		{"\x1b", short, quit}, {"\x1b\x1b", short, quit},
		{"\x1b[", long, other}, {"\x1bO", long, other}, {"\x1b\x1b[", long, other},
		{"\x1b[1;", long, other}, {"\x1b[[", long, other},
		{"\x1b[Mq", long, nil}, {"\x1b[200~q\x1b", long, nil},
		{"\x1b]11;rgb:a", long, nil}, {"\x1b]1\x1b", long, quit}, {"\x1b]", short, nil},
	} {
		var d decoder
		d.decode([]byte("w" + c.input)) // the W must not be returned again after the timeout
		wait := d.timeout()
		got := d.afterTimeout()
		if wait != c.wait || !slices.Equal(got, c.want) {
			t.Errorf("%q gives %v after %v, want %v after %v", c.input, got, wait, c.want, c.wait)
		}
		got = d.decode([]byte("A"))
		if !slices.Equal(got, []key{keyLeft}) {
			t.Errorf("after %q and a timeout, A gives %v, want %v", c.input, got, keyLeft)
		}
	}
}

func TestPauseAfterTheStartOfAControlString(t *testing.T) {
	for rest, want := range map[string][]key{
		"w":                        {keyUp},
		"\x1b":                     {keyQuit},
		"11;rgb:adad/dada/2a2a\as": {keyDown},
	} {
		var d decoder
		d.feed(0x1b)
		d.feed(']')
		d.afterTimeout()
		got := decode(&d, rest)
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", rest, got, want)
		}
	}
}

func TestKeysInARow(t *testing.T) {
	for input, want := range map[string][]key{
		"\x1b[A\x1b[Aw\x1bOD":    {keyUp, keyUp, keyUp, keyLeft},
		"\x1b\x1b\x1b[A":         {keyQuit, keyUp},
		"\x1b[1;\x1b[B":          {keyDown},
		"\x1b]\x1b[A\x1bPa\x03w": {keyUp, keyQuit, keyUp}, // Alt-] and Alt-P must not swallow a following arrow or Ctrl-C
		"\x1b[\x03":              {keyQuit},
		"é上Ｑ😀\x1bé":              nil,
	} {
		got := gameKeysOnly(decode(&decoder{}, input))
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", input, got, want)
		}
	}
}

func TestMultiByteCharacterGivesOneTextKey(t *testing.T) {
	checkEqual(t, fmt.Sprint(decode(&decoder{}, "上")), fmt.Sprint([]key{keyText, keyOther, keyOther}))
	checkEqual(t, fmt.Sprint(decode(&decoder{doubleByte: true}, "\xc9\xcf")), fmt.Sprint([]key{keyText}))
}

func TestSecondByteOfACharacterIsNotALetter(t *testing.T) {
	got := gameKeysOnly(decode(&decoder{doubleByte: true}, "\x81q\xc9\xcf\x1b\xb0ws\x1b\x1b\xb0w"))
	if want := []key{keyDown, keyQuit}; !slices.Equal(got, want) {
		t.Errorf("GBK text, S and Esc give %v, want %v", got, want)
	}
}

func TestDecodingDoesNotAllocate(t *testing.T) {
	input := []byte(strings.Join(slices.Concat(keyInputs[keyOther], keyInputs[noKey], keyInputs[keyUp]), ""))
	var d decoder
	allocations := testing.AllocsPerRun(10, func() {
		d.decode(input)
	})
	if allocations != 0 {
		t.Errorf("decoding makes %v allocations", allocations)
	}
}

func FuzzDecoder(f *testing.F) {
	for _, inputs := range keyInputs {
		f.Add(strings.Join(inputs, ""), false)
	}
	f.Add("\x1b[200~"+strings.Repeat("q", 100), true)
	f.Add(spelledOut("\x1b[Aw😀\x1b"), false)
	f.Fuzz(func(t *testing.T, input string, doubleByte bool) {
		d := &decoder{doubleByte: doubleByte}
		// Decode the input twice with one decoder. The results differ if the first
		// pass left some state behind.
		first := decode(d, input)
		// One piece of state is meant to stay: the first half of a UTF-16 surrogate
		// pair. Clear it, so that it does not fail the test.
		d.win32.translator = keyEventTranslator{}
		second := decode(d, input)
		if !slices.Equal(first, second) {
			t.Errorf("it gives %v, and then %v", first, second)
		}
		if cap(d.params) > 32 {
			t.Errorf("the buffer grew to %d bytes", cap(d.params))
		}
	})
}
