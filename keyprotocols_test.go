package main

import (
	"fmt"
	"slices"
	"testing"
	"unicode/utf16"
)

// spelledOut returns text as one escape sequence for each character. The Windows
// console sends pasted text and mouse reports like this when it is in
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
