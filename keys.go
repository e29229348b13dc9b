package main

// The Up arrow comes as the bytes ESC [ A. feed passes them in turn to
// feedFirst, feedEscaped and feedSequence, and at the A namedKey gives keyUp.
// The Esc key is an ESC with nothing after it: when no byte has come within
// patience, silence gives keyQuit. The rest of this file is there so that
// nothing else that a terminal sends is taken for a key.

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

// A key is what a key press means to the game.
type key byte

const (
	noKey    key = iota // part of a sequence, a paste or a terminal's report
	keyText             // a printable character that has no meaning of its own
	keyOther            // any other such press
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
	ctrlMask = 0x1f // a letter ANDed with this is the byte that it sends with Ctrl

	// Esc is also the first byte of every arrow: only silence tells them apart.
	escTimeout = 100 * time.Millisecond
	// Any other sequence may stall on a slow link, and its rest must not be
	// played. Yet an end that never comes must not lock the keyboard.
	sequenceTimeout = time.Second

	pasteEnd  = "\x1b[201~"
	maxParams = 30 // more than any key sends
)

var byteKeys = map[byte]key{
	'w': keyUp, 'a': keyLeft, 's': keyDown, 'd': keyRight,
	'k': keyUp, 'h': keyLeft, 'j': keyDown, 'l': keyRight,
	'u': keyUndo, 'r': keyRestart, 'y': keyYes, 'c': keyNextGame,
	'q': keyQuit, 'C' & ctrlMask: keyQuit, 'D' & ctrlMask: keyQuit, '\\' & ctrlMask: keyQuit,
	'Z' & ctrlMask: keySuspend, 'L' & ctrlMask: keyRedraw,
}

// arrowKeys is in the order of the letters that end an arrow, A to D.
var arrowKeys = [...]key{keyUp, keyDown, keyRight, keyLeft}

type decoderState int

const (
	betweenKeys        decoderState = iota
	afterEsc                        // ESC
	afterTwoEscs                    // ESC ESC
	inCSI                           // ESC [
	inSS3                           // ESC O
	inLinuxFunctionKey              // ESC [ [
	inDoubleByteChar                // half a double-byte character
	inMouseReport                   // ESC [ M
	inPaste                         // ESC [ 200 ~
	afterStringStart                // ESC ] or its like: a terminal's reply, or Alt with that key
	afterStringPause                // the same and a pause, so more likely Alt
	inControlString                 // the reply's text
	afterStringEsc                  // ESC in that text
)

// A decoder turns bytes into keys. It takes them one at a time, so it makes
// no difference how the reads split them.
type decoder struct {
	doubleByte bool // text is in a set, such as GBK, where half a character can be a letter
	state      decoderState
	params     []byte // the sequence's parameters so far, cut at maxParams
	count      int    // bytes seen of a mouse report or of the paste's end mark
	extraEsc   bool   // the sequence in progress began with two ESC bytes
	keys       []key  // the result of decode, kept to save an allocation on each call

	// In win32-input-mode each sequence describes a Windows key event. events
	// turns those into ordinary bytes, and inner decodes the bytes.
	events keyEventTranslator
	inner  *decoder // nil until the first such sequence
}

// decode returns the keys that input completes. The slice is valid until the next call.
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

// feed takes the next byte and returns the key that it completes, or noKey.
func (d *decoder) feed(b byte) key {
	switch d.state {
	case afterEsc, afterTwoEscs, afterStringEsc:
		return d.feedAfterEsc(b)
	case inCSI, inSS3, inLinuxFunctionKey, inDoubleByteChar:
		if b >= ' ' { // a control byte breaks the sequence off, and counts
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
		if b >= ' ' || !isGameKey(b) { // Ctrl-C and its like break it off
			return d.feedControlString(b)
		}
	case afterStringPause:
		if b != esc && !isGameKey(b) {
			return d.feedControlString(b)
		}
	}
	return d.feedFirst(b)
}

// timeout returns how long a silence the sequence in hand bears: 0 if there is none.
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

// afterTimeout returns the key that the sequence in hand amounts to, with no more to come.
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

// setState changes state. It returns noKey, for the callers that await more bytes.
func (d *decoder) setState(state decoderState) key {
	d.state, d.params, d.count = state, d.params[:0], 0
	return noKey
}

// endReport ends a sequence that is not a key, and normally returns noKey. An
// extra ESC before a key means Alt, but before a report it can only be the Esc
// key, pressed for example while the mouse wheel turns. Then it returns keyQuit.
func (d *decoder) endReport() key {
	d.setState(betweenKeys)
	if d.extraEsc {
		return keyQuit
	}
	return noKey
}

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

func (d *decoder) feedAfterEsc(b byte) key {
	d.extraEsc = d.state == afterTwoEscs
	switch {
	case b == '[':
		return d.setState(inCSI)
	case b == 'O':
		return d.setState(inSS3)
	case d.state == afterTwoEscs: // Esc pressed twice, or held
		d.setState(betweenKeys)
		return keyQuit
	case b == esc: // iTerm2 and rxvt send Alt with an arrow as ESC, then the arrow
		return d.setState(afterTwoEscs)
	case b == '\\' && d.state == afterStringEsc:
		return d.setState(betweenKeys)
	case strings.IndexByte("]P_^X", b) >= 0:
		return d.setState(afterStringStart)
	case b > 0x80 && d.doubleByte:
		return d.setState(inDoubleByteChar)
	}
	d.setState(betweenKeys)
	return keyOther // Alt with a key
}

func (d *decoder) feedSequence(b byte) key {
	state, params := d.state, d.params
	// rxvt ends Shift-Delete with $ after one number. In xterm's reports a letter follows it.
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

func (d *decoder) endCSI(params []byte, final byte) key {
	switch string(params) + string(final) {
	case "[": // F1 to F5 on the Linux console, ending in A to E
		return d.setState(inLinuxFunctionKey)
	case "M": // xterm's first mouse report: three raw bytes follow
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

// isReport reports whether a CSI sequence is a message from the terminal itself,
// and not a key. The parameters of a key are always plain numbers.
func isReport(params []byte, final byte) bool {
	const (
		mouse   = "Mm"   // in xterm's SGR form, or in urxvt's
		focus   = "IO"   // the window gained or lost the focus
		answers = "Rntx" // to another program's query: cursor position, status, window, line speed
	)
	return consistsOf(mouse+focus+answers, final) || !consistsOf(digits+";:", params...)
}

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

func byteKey(b byte) key {
	if 'A' <= b && b <= 'Z' {
		b += 'a' - 'A'
	}
	fallback := keyText
	if b < ' ' || b == del || !utf8.RuneStart(b) { // a character is text once, at its first byte
		fallback = keyOther
	}
	return cmp.Or(byteKeys[b], fallback)
}

func isGameKey(b byte) bool { return byteKey(b) != keyText && byteKey(b) != keyOther }

// sequenceKey returns the key that a whole sequence stands for.
func sequenceKey(params []byte, final byte) key {
	switch {
	case len(params) == maxParams:
		return keyOther
	case param(params, 1, 1) == 3: // kitty can report a key's release
		return noKey
	case 'A' <= final && final <= 'D': // xterm gives Ctrl, Alt and Shift as parameters
		return arrowKeys[final-'A']
	case 'a' <= final && final <= 'd' && len(params) == 0: // rxvt gives them as lower case
		return arrowKeys[final-'a']
	case final == 'u': // kitty's protocol
		return characterKey(param(params, 0, 0), param(params, 1, 0))
	case final == '~' && param(params, 0, 0) == 27: // xterm's modifyOtherKeys
		return characterKey(param(params, 2, 0), param(params, 1, 0))
	}
	return keyOther
}

// characterKey returns the key of a character's code and its modifiers.
func characterKey(code, modifiers int) key {
	const shift, control, locks = 1, 4, 64 | 128
	held := max(modifiers-1, 0) &^ (shift | locks)
	if held == control && '@' <= code && code <= '~' {
		code, held = code&ctrlMask, 0
	}
	switch {
	case 57417 <= code && code <= 57420: // the keypad's arrows in kitty
		return [...]key{keyLeft, keyRight, keyUp, keyDown}[code-57417]
	case 57441 <= code && code <= 57454: // Shift and its like alone, as before a capital Y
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

// param returns a number from parameters such as "99;5:1", in which fields have
// parts. One that is left out is 0.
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

func consistsOf(set string, text ...byte) bool { return len(bytes.Trim(text, set)) == 0 }

// endKeyEvent decodes a sequence of win32-input-mode, a mode of the Windows
// console that another program can leave on. Every key then arrives as
// ESC [ virtualKey ; scanCode ; char ; down ; modifiers ; repeats _
//
// One event can stand for several keys, so they are added to d.keys directly.
// Several events can also spell out one escape sequence, such as a mouse report.
func (d *decoder) endKeyEvent(params []byte) key {
	field := func(n int) uint16 { return uint16(min(param(params, n, 0), math.MaxUint16)) }
	e := keyEvent{
		virtualKey: field(0),
		char:       field(2),
		down:       int32(field(3)),
		modifiers:  uint32(field(4)),
		repeats:    max(field(5), 1),
	}
	if e.virtualKey == virtualEsc && e.down != 0 { // certainly the Esc key, so there is no need to wait
		return keyQuit
	}
	if d.inner == nil {
		d.inner = new(decoder)
	}
	d.keys = append(d.keys, d.inner.decode(d.events.translate(e))...)
	return noKey
}

// A keyEvent is the Windows console's KEY_EVENT_RECORD.
type keyEvent struct {
	down       int32
	repeats    uint16
	virtualKey uint16
	scanCode   uint16
	char       uint16 // in UTF-16; 0 for none
	modifiers  uint32
}

const (
	virtualEsc = 0x1b

	rightAlt, leftAlt, leftCtrl = 0x1, 0x2, 0x8
	altGr                       = rightAlt | leftCtrl
)

// Windows sends Esc and the arrows as their characters. Wine names them only.
var virtualKeys = map[uint16]string{virtualEsc: "\x1b", 0x25: "\x1b[D", 0x26: "\x1b[A", 0x27: "\x1b[C", 0x28: "\x1b[B"}

// Shift, Ctrl, Alt, Caps Lock, the two Windows keys, Num Lock and Scroll Lock.
var modifierKeys = []uint16{0x10, 0x11, 0x12, 0x14, 0x5b, 0x5c, 0x90, 0x91}

// unusedKeySequence stands for F1, Home and the rest: a whole sequence with no meaning.
const unusedKeySequence = "\x1b[~"

// A keyEventTranslator turns key events into the bytes that a terminal would send.
type keyEventTranslator struct {
	highSurrogate rune // of a surrogate pair, which comes as two events
}

// translate returns the bytes for e, or none if e is the release of a key.
func (t *keyEventTranslator) translate(e keyEvent) []byte {
	if e.down == 0 {
		return nil
	}
	return bytes.Repeat([]byte(t.text(e)), int(e.repeats))
}

// text returns the bytes of one key-down.
func (t *keyEventTranslator) text(e keyEvent) string {
	char := rune(e.char)
	switch {
	case virtualKeys[e.virtualKey] != "" && char == 0:
		return virtualKeys[e.virtualKey]
	case slices.Contains(modifierKeys, e.virtualKey): // Shift must not cancel the question before a capital Y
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
