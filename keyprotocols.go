package main

import (
	"bytes"
	"math"
	"slices"
	"time"
	"unicode"
	"unicode/utf16"
)

// This file decodes keys that arrive in a rarer form than the letters and arrows of
// keys.go:
//
//   - The keyboard protocol of the kitty terminal, and xterm's modifyOtherKeys mode.
//     Both send a character as a number inside an escape sequence.
//   - Windows key events. The Windows console delivers them through its API, or as
//     escape sequences when it is in win32-input-mode.
//
// The game does not turn on kitty's protocol, modifyOtherKeys or win32-input-mode on any
// system, but another program may have left one of them on. On Windows the game always
// reads key events through the API.

// isKeyRelease reports whether a sequence with these parameters says that a key was
// released. Only kitty's protocol sends that, as ":3" after the modifiers.
func isKeyRelease(params []byte) bool { return param(params, 1, 1) == 3 }

// numberedKey returns the key for a sequence that gives a character as a number. For
// any other sequence it returns keyOther.
func numberedKey(params []byte, final byte) key {
	switch {
	case final == 'u': // kitty's keyboard protocol: ESC [ code ; modifiers u
		return characterKey(param(params, 0, 0), param(params, 1, 0))
	case final == '~' && param(params, 0, 0) == 27: // xterm's modifyOtherKeys mode: ESC [ 27 ; modifiers ; code ~
		return characterKey(param(params, 2, 0), param(params, 1, 0))
	}
	return keyOther
}

// characterKey returns the key for a Unicode character that was sent as a number,
// as kitty's protocol and xterm's modifyOtherKeys do. modifiers is 1 plus a bit
// mask of the modifier keys held, or 0 if the terminal left it out.
func characterKey(code, modifiers int) key {
	const (
		shift   = 1
		control = 4
		locks   = 64 | 128 // Caps Lock and Num Lock
	)
	held := max(modifiers-1, 0) &^ (shift | locks)
	if held == control && '@' <= code && code <= '~' {
		code &= ctrlMask
		held = 0
	}
	switch {
	case 57417 <= code && code <= 57420: // kitty's codes for the arrows on the numeric keypad
		return [...]key{keyLeft, keyRight, keyUp, keyDown}[code-57417]
	case 57441 <= code && code <= 57454: // kitty's codes for Shift, Ctrl and the other modifier keys on their own
		// Pressing Shift to type a capital Y must not cancel the restart prompt.
		return noKey
	case 57358 <= code && code <= 57360: // kitty's codes for Caps Lock, Scroll Lock and Num Lock
		// These keys do not cancel the restart prompt either.
		return noKey
	case held == 0 && code > '~' && unicode.IsPrint(rune(code)):
		return keyText
	case held != 0 || code > '~':
		return keyOther
	case code == esc:
		return keyQuit
	}
	return byteKey(byte(code))
}

// param returns one number from the parameters of a sequence, or 0 if it is
// missing. Semicolons separate fields, and colons separate the parts of a field.
// Both count from 0: in "99;5:1", field 1, part 0 is 5.
func param(params []byte, field, part int) (number int) {
	inField, inPart := 0, 0
	for _, b := range params {
		switch {
		case b == ';':
			inField++
			inPart = 0
		case b == ':':
			inPart++
		case inField == field && inPart == part:
			number = min(number*10+int(b-'0'), unicode.MaxRune)
		}
	}
	return number
}

// A win32Decoder decodes the key events that the Windows console sends in
// win32-input-mode. It works in two steps: it translates each event into the bytes
// that an ordinary terminal would send, and then decodes those bytes.
//
// The second step needs a decoder of its own, because one key can be spread over
// several events. For example, Up can arrive as three events: ESC, [ and A.
type win32Decoder struct {
	translator keyEventTranslator
	inner      *decoder // does the second step; nil until the first event
}

// decode returns the keys that one event completes. params holds the numbers from
// the event's escape sequence, which has this form:
//
//	ESC [ virtualKey ; scanCode ; char ; down ; modifiers ; repeats _
func (w *win32Decoder) decode(params []byte) []key {
	field := func(n int) uint16 { return uint16(min(param(params, n, 0), math.MaxUint16)) }
	e := keyEvent{
		virtualKey: field(0),
		char:       field(2),
		down:       int32(field(3)),
		modifiers:  uint32(field(4)),
		repeats:    max(field(5), 1),
	}
	if e.virtualKey == virtualEsc && e.down != 0 { // this can only be the Esc key, so no timeout is needed
		return []key{keyQuit}
	}
	if w.inner == nil {
		w.inner = new(decoder)
	}
	return w.inner.decode(w.translator.translate(e))
}

// timeout is like decoder.timeout, for a sequence that is spread over several events.
func (w *win32Decoder) timeout() time.Duration {
	if w.inner == nil {
		return 0
	}
	return w.inner.timeout()
}

// afterTimeout is like decoder.afterTimeout, for a sequence that is spread over
// several events.
func (w *win32Decoder) afterTimeout() []key {
	if w.inner == nil {
		return nil
	}
	return w.inner.afterTimeout()
}

// A keyEvent is a key press or release on the Windows console. It has the same
// layout as KEY_EVENT_RECORD in the Windows API.
type keyEvent struct {
	down       int32 // 0 for a release
	repeats    uint16
	virtualKey uint16 // Windows' number for the key
	_          uint16 // the scan code, which the game does not need
	char       uint16 // the character typed, in UTF-16; 0 if there is none
	modifiers  uint32
}

const (
	virtualEsc = 0x1b

	// These are bits of keyEvent.modifiers. Windows reports AltGr, which types
	// characters such as @, as right Alt with left Ctrl.
	rightAlt = 0x1
	leftAlt  = 0x2
	leftCtrl = 0x8
	altGr    = rightAlt | leftCtrl
)

// virtualKeys gives the terminal bytes for Esc and the arrows. It is needed under
// Wine and in win32-input-mode, where the event for such a key may have the key's
// number but no character.
var virtualKeys = map[uint16]string{
	virtualEsc: "\x1b",
	0x25:       "\x1b[D", // Left
	0x26:       "\x1b[A", // Up
	0x27:       "\x1b[C", // Right
	0x28:       "\x1b[B", // Down
}

// modifierKeys lists the virtual key numbers of Shift, Ctrl, Alt, Caps Lock, the
// two Windows keys, Num Lock and Scroll Lock.
var modifierKeys = []uint16{0x10, 0x11, 0x12, 0x14, 0x5b, 0x5c, 0x90, 0x91}

// unusedKeySequence is the translation of keys such as F1 and Home, which the game
// does not use. It decodes to keyOther.
const unusedKeySequence = "\x1b[~"

// maxRepeats limits the repeat count of a key event. A keyboard never sends more. A
// huge count would keep the game busy for seconds, and delay the Esc key.
const maxRepeats = 100

// A keyEventTranslator turns key events into the bytes that a terminal would send.
type keyEventTranslator struct {
	highSurrogate rune // the first half of a UTF-16 surrogate pair, kept until the next event brings the second
}

// translate returns the bytes for e, or nil if e is a key release.
func (t *keyEventTranslator) translate(e keyEvent) []byte {
	if e.down == 0 {
		return nil
	}
	return bytes.Repeat([]byte(t.text(e)), min(int(e.repeats), maxRepeats))
}

// text returns the bytes for one key press, ignoring its repeat count.
func (t *keyEventTranslator) text(e keyEvent) string {
	char := rune(e.char)
	switch {
	case virtualKeys[e.virtualKey] != "" && char == 0:
		return virtualKeys[e.virtualKey]
	case slices.Contains(modifierKeys, e.virtualKey):
		// Pressing Shift to type a capital Y must not cancel the restart prompt.
		return ""
	case char == 0:
		return unusedKeySequence
	case 0xd800 <= char && char < 0xdc00:
		t.highSurrogate = char
		return ""
	case utf16.IsSurrogate(char):
		char = utf16.DecodeRune(t.highSurrogate, char)
		t.highSurrogate = 0
	}
	if e.modifiers&(leftAlt|rightAlt) != 0 && e.modifiers&altGr != altGr {
		return "\x1b" + string(char)
	}
	return string(char)
}
