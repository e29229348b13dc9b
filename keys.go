package main

// This file decodes the bytes from the terminal into keys.
//
// A letter is one byte. An arrow is an escape sequence: Up is the three bytes
// ESC [ A. The Esc key is the byte ESC alone, so it is recognised only when no
// other byte follows within a short time.
//
// Most of the remaining code recognises the other things that terminals send, so
// that their bytes are not mistaken for game keys:
//
//   - CSI sequences: ESC [, then parameters such as "1;5", then one final byte.
//   - SS3 sequences: the same, but starting with ESC O.
//   - Reports: sequences that do not come from a key, such as mouse events, pasted
//     text, and the terminal's answers to queries.
//   - Control strings (OSC, DCS and others): ESC and one of ] P _ ^ X, then any
//     text, then BEL or ESC \. Terminals use them to answer queries, and an answer
//     meant for an earlier program can arrive late.

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// A key is the meaning that a key press has in the game.
type key byte

const (
	noKey    key = iota // not a key press: the input is incomplete, or it was a report
	keyText             // a printable character that the game does not use
	keyOther            // any other key that the game does not use, such as F1
	keyUp
	keyDown
	keyRight
	keyLeft
	keyUndo
	keyRestart
	keyYes
	keyNextGame
	keyQuit
	keySuspend
	keyRedraw
)

const (
	bell     = 0x07
	esc      = 0x1b
	del      = 0x7f
	ctrlMask = 0x1f // Ctrl with a letter sends the byte letter&ctrlMask

	// escTimeout is how long to wait after an ESC byte. If nothing follows, the
	// byte was the Esc key and not the start of an escape sequence.
	escTimeout = 100 * time.Millisecond

	// sequenceTimeout is how long to wait for the next byte inside a sequence. It
	// is long because on a slow connection the late A of ESC [ A must not be read
	// as the A key. It has a limit so that a sequence that never ends cannot block
	// the keyboard.
	sequenceTimeout = time.Second

	pasteEnd  = "\x1b[201~" // the terminal sends this after pasted text
	maxParams = 30          // bytes of parameters to keep; no key sends this many
)

var byteKeys = map[byte]key{
	'w': keyUp, 'a': keyLeft, 's': keyDown, 'd': keyRight,
	'k': keyUp, 'h': keyLeft, 'j': keyDown, 'l': keyRight,
	'u': keyUndo, 'r': keyRestart, 'y': keyYes, 'c': keyNextGame,
	'q': keyQuit, 'C' & ctrlMask: keyQuit, 'D' & ctrlMask: keyQuit, '\\' & ctrlMask: keyQuit,
	'Z' & ctrlMask: keySuspend, 'L' & ctrlMask: keyRedraw,
}

// arrowKeys lists the arrows whose sequences end in A, B, C and D, in that order.
var arrowKeys = [...]key{keyUp, keyDown, keyRight, keyLeft}

// A decoderState says what the decoder has read of the current sequence.
type decoderState int

const (
	betweenKeys        decoderState = iota // no sequence is in progress
	afterEsc                               // read ESC
	afterTwoEscs                           // read ESC ESC
	inCSI                                  // read ESC [
	inSS3                                  // read ESC O
	inLinuxFunctionKey                     // read ESC [ [
	inDoubleByteChar                       // read the first byte of a two-byte character
	inMouseReport                          // read ESC [ M
	inPaste                                // read ESC [ 200 ~, which comes before pasted text
	afterStringStart                       // read, for example, ESC ], which starts a control string but is also Alt-]
	afterStringPause                       // read, for example, ESC ] and then nothing for escTimeout
	inControlString                        // reading the text of a control string
	afterStringEsc                         // read an ESC inside a control string
)

// A decoder turns bytes into keys. It remembers an unfinished sequence between
// calls, so the input may be split at any byte.
type decoder struct {
	doubleByte bool // the input is in an encoding such as GBK, where a character's second byte can look like a letter
	state      decoderState
	params     []byte // the parameters of the current sequence, at most maxParams bytes
	count      int    // how many bytes of a mouse report, or of pasteEnd, have been read
	extraEsc   bool   // the current sequence began with two ESC bytes
	keys       []key  // the result of decode, reused to avoid allocating

	// These two fields are used only if the terminal sends keys as Windows key
	// events: see endKeyEvent.
	events keyEventTranslator // turns each event into the bytes that other terminals send
	inner  *decoder           // decodes those bytes; nil until the first event
}

// decode reads input and returns the keys found in it. The slice is valid until the
// next call.
func (d *decoder) decode(input []byte) []key {
	d.keys = d.keys[:0]
	for _, b := range input {
		k := d.feed(b)
		if k != noKey {
			d.keys = append(d.keys, k)
		}
	}
	return d.keys
}

// feed reads one byte. It returns a key if the byte completes one, and otherwise
// noKey.
func (d *decoder) feed(b byte) key {
	switch d.state {
	case afterEsc, afterTwoEscs, afterStringEsc:
		return d.feedAfterEsc(b)
	case inCSI, inSS3, inLinuxFunctionKey, inDoubleByteChar:
		// A control byte, such as Ctrl-C, cancels the sequence and is read as a
		// key.
		if b >= ' ' {
			return d.feedSequence(b)
		}
	case inMouseReport:
		d.count++
		if d.count == 3 {
			return d.endReport()
		}
		return noKey
	case inPaste:
		return d.feedPaste(b)
	case afterStringStart, inControlString:
		// A control byte that is a game key, such as Ctrl-C, cancels the string.
		if b >= ' ' || !isGameKey(b) {
			return d.feedControlString(b)
		}
	case afterStringPause:
		// A pause after ESC ] usually means that the player pressed Alt-]. But on a
		// slow connection it can be a gap in a control string. The next byte
		// decides: an ESC or a game key is read as a key, and any other byte
		// continues the string.
		if b != esc && !isGameKey(b) {
			return d.feedControlString(b)
		}
	}
	return d.feedFirst(b)
}

// timeout returns how long to wait for the next byte of an escape sequence, or 0 if
// none is in progress.
func (d *decoder) timeout() time.Duration {
	switch d.state {
	case betweenKeys:
		if d.inner != nil {
			return d.inner.timeout()
		}
		return 0
	case afterEsc, afterTwoEscs, afterStringStart:
		return escTimeout
	}
	return sequenceTimeout
}

// afterTimeout tells the decoder that no byte arrived within the timeout. It
// returns the key that the bytes so far stand for: keyQuit for a lone ESC, for
// example.
func (d *decoder) afterTimeout() key {
	state := d.state
	if state == betweenKeys && d.inner != nil {
		return d.inner.afterTimeout()
	}
	d.setState(betweenKeys)
	switch state {
	case afterEsc, afterTwoEscs, afterStringEsc:
		return keyQuit
	case afterStringStart:
		return d.setState(afterStringPause)
	case inMouseReport, inPaste:
		return d.endReport()
	case betweenKeys, inControlString:
		return noKey
	}
	return keyOther
}

// setState switches to a new state and clears the parameters. It always returns
// noKey, so that a caller with no key to return can write "return d.setState(...)".
func (d *decoder) setState(state decoderState) key {
	d.state, d.params, d.count = state, d.params[:0], 0
	return noKey
}

// endReport finishes a report. It returns noKey, unless the report began with two
// ESC bytes. A report has only one ESC of its own, so the other came from the Esc
// key, pressed for example while the mouse wheel was turning. Then it returns
// keyQuit.
func (d *decoder) endReport() key {
	d.setState(betweenKeys)
	if d.extraEsc {
		return keyQuit
	}
	return noKey
}

// feedFirst reads a byte that is not inside a sequence.
func (d *decoder) feedFirst(b byte) key {
	switch {
	case b == esc:
		return d.setState(afterEsc)
	case b > 0x80 && d.doubleByte:
		return d.setState(inDoubleByteChar)
	}
	d.setState(betweenKeys)
	return byteKey(b)
}

// feedAfterEsc reads the byte that follows an ESC.
func (d *decoder) feedAfterEsc(b byte) key {
	d.extraEsc = d.state == afterTwoEscs
	switch {
	case b == '[':
		return d.setState(inCSI)
	case b == 'O':
		return d.setState(inSS3)
	case d.state == afterTwoEscs:
		// The Esc key was pressed, once or several times. At the restart prompt that
		// only cancels, and play goes on. So keep decoding from the latest ESC,
		// which may be the start of a sequence.
		d.setState(afterEsc)
		if b != esc {
			d.feedAfterEsc(b)
		}
		return keyQuit
	case b == esc: // iTerm2 and rxvt send Alt with an arrow as an extra ESC before the arrow
		return d.setState(afterTwoEscs)
	case b == '\\' && d.state == afterStringEsc:
		return d.setState(betweenKeys)
	case strings.IndexByte("]P_^X", b) >= 0:
		return d.setState(afterStringStart)
	case b > 0x80 && d.doubleByte:
		return d.setState(inDoubleByteChar)
	}
	d.setState(betweenKeys)
	return keyOther // ESC and one character means Alt with that character
}

// feedSequence reads a byte inside a sequence. The byte is either part of the
// parameters or the final byte.
func (d *decoder) feedSequence(b byte) key {
	state, params := d.state, d.params
	// A $ is normally not a final byte: xterm's reports have a letter after it. But
	// rxvt sends Shift-Delete as ESC [ 3 $, so a $ after a single number is
	// final.
	endsRxvtKey := b == '$' && consistsOf(digits, params...)
	if state == inCSI && b < '@' && !endsRxvtKey || state == inSS3 && consistsOf(digits+";", b) {
		if len(params) < maxParams {
			d.params = append(params, b)
		}
		return noKey
	}
	d.setState(betweenKeys)
	switch state {
	case inCSI:
		return d.endCSI(params, b)
	case inSS3:
		return sequenceKey(params, b)
	case inDoubleByteChar:
		return keyText
	}
	return keyOther
}

// endCSI handles a CSI sequence whose final byte has just been read.
func (d *decoder) endCSI(params []byte, final byte) key {
	switch string(params) + string(final) {
	case "[": // the Linux console sends F1 to F5 as ESC [ [ and a letter from A to E
		return d.setState(inLinuxFunctionKey)
	case "M": // xterm's oldest form of mouse report, in which three more bytes follow
		return d.setState(inMouseReport)
	case "200~":
		return d.setState(inPaste)
	}
	if isReport(params, final) {
		return d.endReport()
	}
	if final == '_' {
		return d.endKeyEvent(params)
	}
	return sequenceKey(params, final)
}

// isReport reports whether a CSI sequence comes from the terminal itself and not
// from a key. That is so if it has one of the final bytes below, or if its
// parameters contain anything but numbers and separators.
func isReport(params []byte, final byte) bool {
	const (
		mouse   = "Mm"   // a mouse event, in xterm's SGR format or in urxvt's
		focus   = "IO"   // the window gained or lost the focus
		answers = "Rntx" // an answer to a query: cursor position, status, window size or line speed
	)
	return consistsOf(mouse+focus+answers, final) || !consistsOf(digits+";:", params...)
}

// feedPaste discards a byte of pasted text, and watches for pasteEnd.
func (d *decoder) feedPaste(b byte) key {
	if b != pasteEnd[d.count] {
		d.count = 0
	}
	if b == pasteEnd[d.count] {
		d.count++
	}
	if d.count == len(pasteEnd) {
		return d.endReport()
	}
	return noKey
}

func (d *decoder) feedControlString(b byte) key {
	switch b {
	case bell:
		return d.setState(betweenKeys)
	case esc:
		return d.setState(afterStringEsc)
	}
	return d.setState(inControlString)
}

// byteKey returns the key for a single byte, ignoring letter case.
func byteKey(b byte) key {
	if 'A' <= b && b <= 'Z' {
		b += 'a' - 'A'
	}
	fallback := keyText
	// Control bytes are not text. A UTF-8 character counts as text only once, at
	// its first byte.
	if b < ' ' || b == del || !utf8.RuneStart(b) {
		fallback = keyOther
	}
	return cmp.Or(byteKeys[b], fallback)
}

func isGameKey(b byte) bool { return byteKey(b) != keyText && byteKey(b) != keyOther }

// sequenceKey returns the key for a complete CSI or SS3 sequence.
func sequenceKey(params []byte, final byte) key {
	switch {
	case len(params) == maxParams:
		return keyOther
	case param(params, 1, 1) == 3: // in the kitty terminal's keyboard protocol, 3 marks a key release
		return noKey
	case 'A' <= final && final <= 'D': // an arrow; xterm adds parameters for Ctrl, Alt and Shift, which we ignore
		return arrowKeys[final-'A']
	case 'a' <= final && final <= 'd' && len(params) == 0: // rxvt ends an arrow in lower case if Ctrl or Shift is held
		return arrowKeys[final-'a']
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
	const shift, control, locks = 1, 4, 64 | 128
	held := max(modifiers-1, 0) &^ (shift | locks)
	if held == control && '@' <= code && code <= '~' {
		code, held = code&ctrlMask, 0
	}
	switch {
	case 57417 <= code && code <= 57420: // kitty's codes for the arrows on the numeric keypad
		return [...]key{keyLeft, keyRight, keyUp, keyDown}[code-57417]
	case 57441 <= code && code <= 57454: // kitty's codes for Shift, Ctrl and the other modifier keys on their own
		// Pressing Shift to type a capital Y must not cancel the restart prompt.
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
			inField, inPart = inField+1, 0
		case b == ':':
			inPart++
		case inField == field && inPart == part:
			number = min(number*10+int(b-'0'), unicode.MaxRune)
		}
	}
	return number
}

const digits = "0123456789"

// consistsOf reports whether every byte of text is in set.
func consistsOf(set string, text ...byte) bool { return len(bytes.Trim(text, set)) == 0 }

// endKeyEvent decodes one sequence of win32-input-mode. That is a mode of the
// Windows console which another program may have left on. In it, every key press
// and release arrives as:
//
//	ESC [ virtualKey ; scanCode ; char ; down ; modifiers ; repeats _
//
// The event is translated into ordinary terminal bytes. Those need a second
// decoder, because the console can send an escape sequence, such as a mouse report,
// as one event per character. An event with a repeat count gives several keys, so
// they are appended to d.keys instead of being returned.
func (d *decoder) endKeyEvent(params []byte) key {
	field := func(n int) uint16 { return uint16(min(param(params, n, 0), math.MaxUint16)) }
	e := keyEvent{
		virtualKey: field(0),
		char:       field(2),
		down:       int32(field(3)),
		modifiers:  uint32(field(4)),
		repeats:    max(field(5), 1),
	}
	if e.virtualKey == virtualEsc && e.down != 0 { // this can only be the Esc key, so no timeout is needed
		return keyQuit
	}
	if d.inner == nil {
		d.inner = new(decoder)
	}
	d.keys = append(d.keys, d.inner.decode(d.events.translate(e))...)
	return noKey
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
	rightAlt, leftAlt, leftCtrl = 0x1, 0x2, 0x8
	altGr                       = rightAlt | leftCtrl
)

// virtualKeys gives the terminal bytes for Esc and the arrows. Windows normally
// sends those bytes itself, but Wine and win32-input-mode can give only the key's
// number.
var virtualKeys = map[uint16]string{virtualEsc: "\x1b", 0x25: "\x1b[D", 0x26: "\x1b[A", 0x27: "\x1b[C", 0x28: "\x1b[B"}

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
		char, t.highSurrogate = utf16.DecodeRune(t.highSurrogate, char), 0
	}
	if e.modifiers&(leftAlt|rightAlt) != 0 && e.modifiers&altGr != altGr {
		return "\x1b" + string(char)
	}
	return string(char)
}
