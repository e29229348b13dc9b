package main

// This file decodes the bytes from the terminal into keys.
//
// A letter is one byte. An arrow is an escape sequence: Up is the three bytes
// ESC [ A. The Esc key is the byte ESC alone, so it is normally recognised when no
// other byte follows within a short time.
//
// A CSI sequence is ESC [, then optional parameters such as "1;5", then one final
// byte. An SS3 sequence is the same, but starts with ESC O. Arrows come in both forms.
//
// Letters, arrows and Esc come first in this file. On a first reading, you can stop at
// the comment "Rare cases".

import (
	"bytes"
	"cmp"
	"strings"
	"time"
	"unicode/utf8"
)

// A key is the meaning that a key press has in the game.
type key byte

const (
	noKey    key = iota // not a key press: the release of a key, for example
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

var byteKeys = map[byte]key{
	'w': keyUp, 'a': keyLeft, 's': keyDown, 'd': keyRight,
	'k': keyUp, 'h': keyLeft, 'j': keyDown, 'l': keyRight,
	'u': keyUndo, 'r': keyRestart, 'y': keyYes, 'c': keyNextGame,
	'q': keyQuit, 'C' & ctrlMask: keyQuit, 'D' & ctrlMask: keyQuit, '\\' & ctrlMask: keyQuit,
	'Z' & ctrlMask: keySuspend, 'L' & ctrlMask: keyRedraw,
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

const (
	esc      = 0x1b
	del      = 0x7f
	ctrlMask = 0x1f // Ctrl with a letter sends the byte letter&ctrlMask

	maxParams = 30 // how many bytes of a sequence's parameters to keep; no key sends this many

	// escTimeout is how long to wait after an ESC byte. If nothing follows, the
	// byte was the Esc key and not the start of an escape sequence.
	escTimeout = 100 * time.Millisecond

	// sequenceTimeout is how long to wait for the next byte inside a sequence. It
	// is long because on a slow connection the late A of ESC [ A must not be read
	// as the A key. It has a limit so that a sequence that never ends cannot block
	// the keyboard.
	sequenceTimeout = time.Second
)

// A decoderState says what the decoder has read of the current sequence.
type decoderState int

const (
	betweenKeys decoderState = iota // no sequence is in progress
	afterEsc                        // read ESC
	inCSI                           // read ESC [
	inSS3                           // read ESC O

	// Letters, plain arrows and Esc need none of the remaining states. The terms
	// "report" and "control string" are explained under "Rare cases".
	afterTwoEscs       // read ESC ESC
	inLinuxFunctionKey // read ESC [ [
	inDoubleByteChar   // read the first byte of a two-byte character
	inMouseReport      // read ESC [ M
	inPaste            // read ESC [ 200 ~, which comes before pasted text
	afterStringStart   // read, for example, ESC ], which starts a control string but is also Alt-]
	afterStringPause   // read, for example, ESC ] and then nothing for escTimeout
	inControlString    // reading the text of a control string
	afterStringEsc     // read an ESC inside a control string
)

// A decoder turns bytes into keys. It remembers an unfinished sequence between
// calls, so the input may be split at any byte.
type decoder struct {
	doubleByte bool // the input is in an encoding such as GBK, where a character's second byte can look like a letter
	state      decoderState
	params     []byte // the parameters of the current sequence, at most maxParams bytes
	count      int    // how many bytes of a mouse report, or of pasteEnd, have been read
	extraEsc   bool   // the current sequence began with two ESC bytes
	keys       []key  // the keys found so far by the current call of decode or afterTimeout

	win32 win32Decoder // decodes Windows key events, which few terminals send: see keyprotocols.go
}

// decode reads input and returns the keys found in it. The slice is valid until the
// next call of decode or afterTimeout.
func (d *decoder) decode(input []byte) []key {
	d.keys = d.keys[:0]
	for _, b := range input {
		d.feed(b)
	}
	return d.keys
}

// emit adds keys to the decoder's result, except for noKey.
func (d *decoder) emit(keys ...key) {
	for _, k := range keys {
		if k != noKey {
			d.keys = append(d.keys, k)
		}
	}
}

// feed reads one byte. If the byte completes a key, it emits that key.
func (d *decoder) feed(b byte) {
	switch d.state {
	case betweenKeys:
		d.feedFirst(b)
	case afterEsc, afterStringEsc:
		d.feedAfterEsc(b)
	case inCSI, inSS3, inLinuxFunctionKey, inDoubleByteChar:
		d.feedSequence(b)
	case afterTwoEscs:
		d.feedAfterTwoEscs(b)
	case inMouseReport:
		d.feedMouseReport()
	case inPaste:
		d.feedPaste(b)
	case afterStringStart, afterStringPause, inControlString:
		d.feedControlString(b)
	}
}

// feedFirst reads a byte that is not inside a sequence: a letter, for example, or the ESC
// that starts an arrow.
func (d *decoder) feedFirst(b byte) {
	switch {
	case b == esc:
		d.setState(afterEsc)
	case b > 0x80 && d.doubleByte:
		d.setState(inDoubleByteChar)
	default:
		d.setState(betweenKeys)
		d.emit(byteKey(b))
	}
}

// feedAfterEsc reads the byte that follows an ESC. For an arrow, that is [ or O.
func (d *decoder) feedAfterEsc(b byte) {
	d.extraEsc = false
	switch {
	case b == '[':
		d.setState(inCSI)
	case b == 'O':
		d.setState(inSS3)
	case b == esc:
		d.setState(afterTwoEscs)
	case b == '\\' && d.state == afterStringEsc: // the end of a control string
		d.setState(betweenKeys)
	case strings.IndexByte("]P_^X", b) >= 0: // the start of a control string
		d.setState(afterStringStart)
	case b > 0x80 && d.doubleByte:
		d.setState(inDoubleByteChar)
	default: // ESC and one character means Alt with that character
		d.setState(betweenKeys)
		d.emit(keyOther)
	}
}

// feedSequence reads a byte inside a sequence. The byte is either part of the
// parameters or the final byte, such as the A of ESC [ A. The second byte of a
// two-byte character is treated as a final byte too.
func (d *decoder) feedSequence(b byte) {
	switch {
	case b < ' ': // a control byte, such as Ctrl-C, cancels the sequence and is read as a key
		d.feedFirst(b)
	case d.isParamByte(b):
		if len(d.params) < maxParams {
			d.params = append(d.params, b)
		}
	default:
		d.endSequence(b)
	}
}

// isParamByte reports whether b is part of the current sequence's parameters, and so
// is not its final byte.
func (d *decoder) isParamByte(b byte) bool {
	switch d.state {
	case inCSI:
		// The byte $ needs care. It ends rxvt's Shift-Delete, ESC [ 3 $, but it is in
		// the middle of ESC [ 4 ; 2 $ y, which xterm sends when a program asks about a
		// setting. So $ ends a sequence only if nothing but digits came before it.
		endsRxvtKey := b == '$' && consistsOf(digits, d.params...)
		return b < '@' && !endsRxvtKey
	case inSS3:
		return consistsOf(digits+";", b)
	}
	return false
}

// endSequence reads the final byte of a sequence, and emits the sequence's key.
func (d *decoder) endSequence(final byte) {
	state := d.state
	params := d.params
	d.setState(betweenKeys)
	switch state {
	case inCSI:
		if !d.endRareCSI(params, final) { // an arrow is not one of the rare cases
			d.emit(sequenceKey(params, final))
		}
	case inSS3:
		d.emit(sequenceKey(params, final))
	case inDoubleByteChar:
		d.emit(keyText)
	case inLinuxFunctionKey:
		d.emit(keyOther)
	}
}

// arrowKeys lists the arrows whose sequences end in A, B, C and D, in that order.
var arrowKeys = [...]key{keyUp, keyDown, keyRight, keyLeft}

// sequenceKey returns the key for a complete CSI or SS3 sequence. For ESC [ A, params is
// empty, final is 'A', and the result is keyUp.
func sequenceKey(params []byte, final byte) key {
	switch {
	case len(params) == maxParams: // too long to be a key
		return keyOther
	case isKeyRelease(params):
		return noKey
	case 'A' <= final && final <= 'D': // an arrow; xterm adds parameters for Ctrl, Alt and Shift, which we ignore
		return arrowKeys[final-'A']
	case 'a' <= final && final <= 'd' && len(params) == 0: // rxvt ends an arrow in lower case if Ctrl or Shift is held
		return arrowKeys[final-'a']
	}
	return numberedKey(params, final)
}

// setState switches to a new state, and clears d.params and d.count.
func (d *decoder) setState(state decoderState) {
	d.state = state
	d.params = d.params[:0]
	d.count = 0
}

// timeout returns how long to wait for the next byte of an escape sequence, or 0,
// meaning no time limit, if none is in progress.
func (d *decoder) timeout() time.Duration {
	switch d.state {
	case betweenKeys:
		// This is normally 0. But the Windows console can send an escape sequence as key
		// events, one for each byte, and d.win32 may be in the middle of such a sequence.
		return d.win32.timeout()
	case afterEsc, afterTwoEscs, afterStringStart:
		return escTimeout
	}
	return sequenceTimeout
}

// afterTimeout tells the decoder that no byte arrived within the timeout. Like decode,
// it returns the keys that this completes: keyQuit after a lone ESC, for example.
func (d *decoder) afterTimeout() []key {
	d.keys = d.keys[:0]
	state := d.state
	d.setState(betweenKeys)
	switch state {
	case afterEsc, afterTwoEscs, afterStringEsc:
		d.emit(keyQuit)
	case inCSI, inSS3, inLinuxFunctionKey, inDoubleByteChar:
		d.emit(keyOther)
	case afterStringStart:
		d.setState(afterStringPause)
	case afterStringPause: // no control string followed, so this was a key such as Alt-]
		d.emit(keyOther)
	case inMouseReport, inPaste:
		d.endReport()
	case betweenKeys:
		d.emit(d.win32.afterTimeout()...)
	}
	return d.keys
}

// Rare cases
//
// The rest of this file handles two ESC bytes in a row. It also skips the other things
// that terminals send, so that their bytes are not mistaken for game keys:
//
//   - Reports: sequences that do not come from a key, such as mouse events, pasted
//     text, and the terminal's answers to queries.
//   - Control strings (OSC, DCS and others): ESC and one of ] P _ ^ X, then any
//     text, then BEL or ESC \. Terminals use them to answer queries, and an answer
//     meant for an earlier program can arrive late.

// feedAfterTwoEscs reads the byte that follows ESC ESC. That byte shows whether the
// first ESC was the Esc key.
//
// The Esc key does not always end the program: at the restart prompt it only cancels.
// So the bytes after it must still be decoded correctly.
func (d *decoder) feedAfterTwoEscs(b byte) {
	switch b {
	case '[', 'O':
		// Do not quit yet. iTerm2 and rxvt send Alt-Up as ESC ESC [ A, which is one arrow.
		// If the sequence turns out to be a report instead, endReport emits the Esc key.
		d.feedAfterEsc(b)
		d.extraEsc = true
	case esc:
		// Esc is being held down. The first two ESC bytes count as one Esc key, and
		// this third one may start a sequence.
		d.emit(keyQuit)
		d.setState(afterEsc)
	default:
		// The first ESC was the Esc key. The second belongs with b, as in ESC ].
		d.emit(keyQuit)
		d.feedAfterEsc(b)
	}
}

// endRareCSI handles three kinds of CSI sequence that sequenceKey cannot:
//
//   - A sequence that only starts something longer. For example, pasted text comes after
//     ESC [ 200 ~, and the decoder must skip that text too.
//   - A report that is complete, such as a change of focus.
//   - A Windows key event.
//
// It returns false for any other sequence, such as an arrow.
func (d *decoder) endRareCSI(params []byte, final byte) bool {
	switch sequence := string(params) + string(final); {
	case sequence == "[": // the Linux console sends F1 to F5 as ESC [ [ and a letter from A to E
		d.setState(inLinuxFunctionKey)
	case sequence == "M": // xterm's oldest form of mouse report, in which three more bytes follow
		d.setState(inMouseReport)
	case sequence == "200~":
		d.setState(inPaste)
	case isReport(params, final):
		d.endReport()
	case final == '_': // a Windows key event, which can stand for several keys
		d.emit(d.win32.decode(params)...)
	default:
		return false
	}
	return true
}

// isReport reports whether a CSI sequence has the form of a report, which is a message
// from the terminal itself. It has that form if it ends in one of the final bytes below, or
// if its parameters contain anything but numbers and separators.
//
// A key can have the same form. For example, xterm sends Shift-F3 as ESC [ 1 ; 2 R, which
// is also a report of the cursor position. Such a key is ignored, as a report is.
func isReport(params []byte, final byte) bool {
	const (
		mouse   = "Mm"   // a mouse event, in xterm's SGR format or in urxvt's
		focus   = "IO"   // the window gained or lost the focus
		answers = "Rntx" // an answer to a query: cursor position, status, window size or line speed
	)
	return consistsOf(mouse+focus+answers, final) || !consistsOf(digits+";:", params...)
}

// endReport is called at the end of a report, such as a mouse event. A report is not
// a key, so it normally emits nothing. But if an extra ESC came just before the
// report, the player pressed the Esc key, and it emits keyQuit. That happens,
// for example, when Esc is pressed while the mouse wheel is turning.
func (d *decoder) endReport() {
	d.setState(betweenKeys)
	if d.extraEsc {
		d.emit(keyQuit)
	}
}

// feedMouseReport discards one of the three bytes that follow ESC [ M.
func (d *decoder) feedMouseReport() {
	d.count++
	if d.count == 3 {
		d.endReport()
	}
}

// pasteEnd is what the terminal sends after pasted text.
const pasteEnd = "\x1b[201~"

// feedPaste discards a byte of pasted text, and watches for pasteEnd.
func (d *decoder) feedPaste(b byte) {
	if b != pasteEnd[d.count] {
		d.count = 0
	}
	if b == pasteEnd[d.count] {
		d.count++
	}
	if d.count == len(pasteEnd) {
		d.endReport()
	}
}

// feedControlString discards a byte of a control string, and watches for the string's end.
func (d *decoder) feedControlString(b byte) {
	const bell = 0x07
	switch {
	case b < ' ' && isGameKey(b): // a key such as Ctrl-C cancels the string
		d.feedFirst(b)
	case d.state == afterStringPause && (b == esc || isGameKey(b)):
		// A pause after ESC ] usually means that the player pressed Alt-]. But on a
		// slow connection it can be a gap in a control string. The next byte
		// decides: an ESC or a game key is read as a key, and any other byte
		// continues the string.
		d.feedFirst(b)
	case b == bell:
		d.setState(betweenKeys)
	case b == esc:
		d.setState(afterStringEsc)
	default:
		d.setState(inControlString)
	}
}

func isGameKey(b byte) bool { return byteKey(b) != keyText && byteKey(b) != keyOther }

const digits = "0123456789"

// consistsOf reports whether every byte of text is in set.
func consistsOf(set string, text ...byte) bool { return len(bytes.Trim(text, set)) == 0 }
