package main

// This file decodes the bytes from the terminal into keys.
//
// A letter is one byte. An arrow is an escape sequence: Up is the three bytes
// ESC [ A. The Esc key is the byte ESC alone, so it is recognised only when no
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
	noKey    key = iota // not a key press: the input is incomplete, or it was something else, such as a mouse event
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
	keys       []key  // the result of decode, reused to avoid allocating

	win32 win32Decoder // decodes Windows key events, which few terminals send: see keyprotocols.go
}

// decode reads input and returns the keys found in it. The slice is valid until the
// next call.
func (d *decoder) decode(input []byte) []key {
	d.keys = d.keys[:0]
	for _, b := range input {
		if k := d.feed(b); k != noKey {
			d.keys = append(d.keys, k)
		}
	}
	return d.keys
}

// feed reads one byte. It returns a key if the byte completes one, and otherwise
// noKey. The exception is a Windows key event, which can stand for several keys: those
// are appended to d.keys, and feed returns noKey.
func (d *decoder) feed(b byte) key {
	switch d.state {
	case betweenKeys:
		return d.feedFirst(b)
	case afterEsc, afterTwoEscs, afterStringEsc:
		return d.feedAfterEsc(b)
	case inCSI, inSS3, inLinuxFunctionKey, inDoubleByteChar:
		return d.feedSequence(b)
	case inMouseReport:
		return d.feedMouseReport()
	case inPaste:
		return d.feedPaste(b)
	}
	return d.feedControlString(b)
}

// feedFirst reads a byte that is not inside a sequence: a letter, for example, or the ESC
// that starts an arrow.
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

// feedAfterEsc reads the byte that follows an ESC. For an arrow, that is [ or O.
func (d *decoder) feedAfterEsc(b byte) key {
	d.extraEsc = d.state == afterTwoEscs
	switch {
	case b == '[':
		return d.setState(inCSI)
	case b == 'O':
		return d.setState(inSS3)
	case d.state == afterTwoEscs:
		// The first of the two ESC bytes was the Esc key, so the result is keyQuit.
		// At the restart prompt that only cancels, and play goes on. So the decoder
		// must still recognise a sequence that has already begun:
		//
		//   - If b is a third ESC, it may start an arrow. The second ESC is dropped.
		//   - Otherwise the second ESC and b belong together, as in ESC ].
		d.setState(afterEsc)
		if b != esc {
			d.feedAfterEsc(b)
		}
		return keyQuit
	case b == esc: // do not quit yet: iTerm2 and rxvt send Alt-Up as ESC ESC [ A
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
// parameters or the final byte, such as the A of ESC [ A. The second byte of a
// two-byte character is treated as a final byte too.
func (d *decoder) feedSequence(b byte) key {
	if b < ' ' { // a control byte, such as Ctrl-C, cancels the sequence and is read as a key
		return d.feedFirst(b)
	}
	state, params := d.state, d.params
	// The byte $ needs care. It ends rxvt's Shift-Delete, ESC [ 3 $, but it is in
	// the middle of ESC [ 4 ; 2 $ y, which xterm sends when a program asks about a
	// setting. So $ ends a sequence only if nothing but digits came before it.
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

// endCSI handles a CSI sequence whose final byte has just been read. An arrow
// matches none of the special cases, and goes to sequenceKey on the last line.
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
	if final == '_' { // a Windows key event, which can stand for several keys
		d.keys = append(d.keys, d.win32.decode(params)...)
		return noKey
	}
	return sequenceKey(params, final)
}

// setState switches to a new state and clears the parameters. It always returns
// noKey, so that a caller with no key to return can write "return d.setState(...)".
func (d *decoder) setState(state decoderState) key {
	d.state, d.params, d.count = state, d.params[:0], 0
	return noKey
}

// timeout returns how long to wait for the next byte of an escape sequence, or 0,
// meaning no time limit, if none is in progress.
func (d *decoder) timeout() time.Duration {
	switch d.state {
	case betweenKeys:
		return d.win32.timeout() // 0, unless Windows key events have begun a sequence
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
	d.setState(betweenKeys)
	switch state {
	case afterEsc, afterTwoEscs, afterStringEsc:
		return keyQuit
	case afterStringStart:
		return d.setState(afterStringPause)
	case inMouseReport, inPaste:
		return d.endReport()
	case inControlString:
		return noKey
	case betweenKeys:
		return d.win32.afterTimeout()
	}
	return keyOther
}

// Rare cases
//
// The rest of this file skips the other things that terminals send, so that their
// bytes are not mistaken for game keys:
//
//   - Reports: sequences that do not come from a key, such as mouse events, pasted
//     text, and the terminal's answers to queries.
//   - Control strings (OSC, DCS and others): ESC and one of ] P _ ^ X, then any
//     text, then BEL or ESC \. Terminals use them to answer queries, and an answer
//     meant for an earlier program can arrive late.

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

// endReport is called at the end of a report, such as a mouse event. A report is not
// a key, so the result is normally noKey. But if an extra ESC came just before the
// report, the player pressed the Esc key, and the result is keyQuit. That happens,
// for example, when Esc is pressed while the mouse wheel is turning.
func (d *decoder) endReport() key {
	d.setState(betweenKeys)
	if d.extraEsc {
		return keyQuit
	}
	return noKey
}

// feedMouseReport discards one of the three bytes that follow ESC [ M.
func (d *decoder) feedMouseReport() key {
	d.count++
	if d.count == 3 {
		return d.endReport()
	}
	return noKey
}

// pasteEnd is what the terminal sends after pasted text.
const pasteEnd = "\x1b[201~"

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

// feedControlString discards a byte of a control string, and watches for the string's end.
func (d *decoder) feedControlString(b byte) key {
	const bell = 0x07
	switch {
	case b < ' ' && isGameKey(b): // a key such as Ctrl-C cancels the string
		return d.feedFirst(b)
	case d.state == afterStringPause && (b == esc || isGameKey(b)):
		// A pause after ESC ] usually means that the player pressed Alt-]. But on a
		// slow connection it can be a gap in a control string. The next byte
		// decides: an ESC or a game key is read as a key, and any other byte
		// continues the string.
		return d.feedFirst(b)
	case b == bell:
		return d.setState(betweenKeys)
	case b == esc:
		return d.setState(afterStringEsc)
	}
	return d.setState(inControlString)
}

func isGameKey(b byte) bool { return byteKey(b) != keyText && byteKey(b) != keyOther }

const digits = "0123456789"

// consistsOf reports whether every byte of text is in set.
func consistsOf(set string, text ...byte) bool { return len(bytes.Trim(text, set)) == 0 }
