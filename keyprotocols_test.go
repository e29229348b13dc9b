package main

import (
	"fmt"
	"slices"
	"testing"
	"unicode/utf16"
)

// spelledOut returns text as one escape sequence for each UTF-16 code unit. The
// Windows console sends pasted text and mouse reports like this when it is in
// win32-input-mode, a mode in which all input is reported as key events.
func spelledOut(text string) (events string) {
	for _, char := range utf16.Encode([]rune(text)) {
		events += fmt.Sprintf("\x1b[0;0;%d;1;0;1_", char)
	}
	return events
}

func TestWin32InputMode(t *testing.T) {
	for name, c := range map[string]struct {
		input string
		want  []key
	}{
		"Up, and its release": {"\x1b[38;72;0;1;256;1_\x1b[38;72;0;0;256;1_", []key{keyUp}},
		"the other arrows":    {"\x1b[37;75;0;1;256;1_\x1b[39;77;0;1;264;1_\x1b[40;80;0;1;258;1_", []key{keyLeft, keyRight, keyDown}},
		"W":                   {"\x1b[87;17;119;1;32;1_", []key{keyUp}},
		"Esc":                 {"\x1b[27;1;27;1;0;1_", []key{keyQuit}},
		"Esc, then the wheel": {"\x1b[27;1;27;1;0;1_\x1b[<65;5;5M\x1b[87;17;119;1;0;1_", []key{keyQuit, keyUp}},
		"the release of Esc":  {"\x1b[27;1;27;0;0;1_", nil},
		"Ctrl-C":              {"\x1b[17;29;0;1;8;1_\x1b[67;46;3;1;8;1_", []key{keyQuit}},
		"Ctrl-Z":              {"\x1b[90;44;26;1;8;1_", []key{keySuspend}},
		"capital Y":           {"\x1b[16;42;0;1;16;1_\x1b[89;21;89;1;16;1_", []key{keyYes}},
		"Alt-Q":               {"\x1b[81;16;113;1;2;1_", []key{keyOther}},
		"AltGr-Q":             {"\x1b[81;16;64;1;9;1_", []key{keyText}},
		"F1":                  {"\x1b[112;59;0;1;0;1_", []key{keyOther}},
		"a held U":            {"\x1b[85;22;117;1;0;3_", []key{keyUndo, keyUndo, keyUndo}},
		"fields left out":     {"\x1b[38;;;1_\x1b[38_", []key{keyUp}},
		"no such character":   {"\x1b[0;0;65655;1;0;1_", []key{keyText, keyOther, keyOther}}, // 65536 + 'w' must not overflow to 'w'
		"a spelled-out arrow": {spelledOut("\x1b[A"), []key{keyUp}},
		"a spelled-out Esc":   {spelledOut("\x1b"), []key{keyQuit}},
		"spelled-out reports": {spelledOut("\x1b[<65;5;5M\x1b[200~wasd😀\x1b[201~u"), []key{keyUndo}},
	} {
		got := decode(&decoder{}, c.input)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s gives %v, want %v", name, got, c.want)
		}
	}
}

func TestRepeatCountIsLimited(t *testing.T) {
	for repeats, want := range map[int]int{100: 100, 101: 100, 65535: 100, 1 << 30: 100} {
		if got := len(decode(&decoder{}, fmt.Sprintf("\x1b[67;0;99;1;0;%d_", repeats))); got != want {
			t.Errorf("a repeat count of %d gives %d keys, want %d", repeats, got, want)
		}
	}
}

// These virtual key numbers come from the Windows header winuser.h.
const (
	vkShift, vkCtrl, vkAlt, vkLeftWindows, vkRightWindows = 16, 17, 18, 91, 92
	vkCapsLock, vkNumLock, vkScrollLock                   = 20, 144, 145
	vkEsc, vkLeft, vkUp, vkRight, vkDown, vkF1            = 27, 37, 38, 39, 40, 112
)

// keyStroke returns the press and the release of a key.
func keyStroke(virtualKey, char uint16, modifiers uint32) []keyEvent {
	press := keyEvent{down: 1, repeats: 1, virtualKey: virtualKey, char: char, modifiers: modifiers}
	release := press
	release.down = 0
	return []keyEvent{press, release}
}

// asCharacters returns text as Windows sends it: one key press for each UTF-16 code
// unit.
func asCharacters(text string) (events []keyEvent) {
	for _, char := range utf16.Encode([]rune(text)) {
		events = append(events, keyStroke(0, char, 0)[0])
	}
	return events
}

func TestKeyEventsBecomeBytes(t *testing.T) {
	const shift, altOnLeft, altOnRight, ctrlOnLeft, numLock = 0x10, 0x2, 0x1, 0x8, 0x20 // from the Windows header wincon.h
	for name, c := range map[string]struct {
		events []keyEvent
		want   string
	}{
		"Windows: arrows":          {asCharacters("\x1b[A\x1b[1;5D"), "\x1b[A\x1b[1;5D"},
		"Windows: Esc":             {asCharacters("\x1b"), "\x1b"},
		"Windows: Alt-W":           {asCharacters("\x1bw"), "\x1bw"},
		"Windows: wheel":           {asCharacters("\x1b[<64;3;3M"), "\x1b[<64;3;3M"},
		"Wine: Up":                 {keyStroke(vkUp, 0, 0), "\x1b[A"},
		"Wine: Down":               {keyStroke(vkDown, 0, numLock), "\x1b[B"},
		"Wine: Ctrl-Right":         {keyStroke(vkRight, 0, ctrlOnLeft), "\x1b[C"},
		"Wine: Alt-Left":           {keyStroke(vkLeft, 0, altOnLeft), "\x1b[D"},
		"Wine: Esc":                {keyStroke(vkEsc, 0, 0), "\x1b"},
		"Wine: F1":                 {keyStroke(vkF1, 0, 0), "\x1b[~"},
		"Wine: Alt-W":              {keyStroke('W', 'w', altOnLeft), "\x1bw"},
		"right Alt-W":              {keyStroke('W', 'w', altOnRight), "\x1bw"},
		"AltGr-Q":                  {keyStroke('Q', '@', altOnRight|ctrlOnLeft), "@"},
		"Esc as key and character": {keyStroke(vkEsc, 0x1b, 0), "\x1b"},
		"Ctrl-Z":                   {keyStroke('Z', 0x1a, ctrlOnLeft), "\x1a"},
		"a release alone":          {keyStroke('W', 'w', 0)[1:], ""},
		"a held letter":            {[]keyEvent{{down: 1, repeats: 3, char: 'u'}}, "uuu"},
		"a held arrow":             {[]keyEvent{{down: 1, repeats: 2, virtualKey: vkUp}}, "\x1b[A\x1b[A"},
		"capital Y":                {slices.Concat(keyStroke(vkShift, 0, shift), keyStroke('Y', 'Y', shift)), "Y"},
		"Ctrl alone":               {keyStroke(vkCtrl, 0, ctrlOnLeft), ""},
		"Alt alone":                {keyStroke(vkAlt, 0, altOnLeft), ""},
		"Caps Lock":                {keyStroke(vkCapsLock, 0, 0), ""},
		"Num Lock":                 {keyStroke(vkNumLock, 0, numLock), ""},
		"Scroll Lock":              {keyStroke(vkScrollLock, 0, 0), ""},
		"the Windows keys":         {slices.Concat(keyStroke(vkLeftWindows, 0, 0), keyStroke(vkRightWindows, 0, 0)), ""},
		"text":                     {asCharacters("é上ų😀w"), "é上ų😀w"},
		"a pair, released":         {slices.Concat(keyStroke(0, 0xd83d, 0), keyStroke(0, 0xde00, 0)), "😀"},
		"half a pair":              {slices.Concat(keyStroke(0, 0xde00, 0), keyStroke(0, 0xd83d, 0), keyStroke('W', 'w', 0)), "\ufffdw"},
	} {
		var translator keyEventTranslator
		got := ""
		for _, e := range c.events {
			got += string(translator.translate(e))
		}
		if got != c.want {
			t.Errorf("%s gives %q, want %q", name, got, c.want)
		}
	}
	checkEqual(t, fmt.Sprint(decode(&decoder{}, "\x1b[~w")), "[keyOther keyUp]") // ESC [ ~, which F1 was translated to above, must decode to one unused key
}
