package main

import (
	"bytes"
	"time"
)

// A key is what a key press means to the game.
type key int

const (
	noKey    key = iota // part of a sequence, a paste or a terminal's report
	keyOther            // a press that has no meaning of its own
	keyUp
	keyDown
	keyRight
	keyLeft
	keyUndo
	keyRestart
	keyYes
	keyContinue
	keyQuit
	keySuspend
	keyRedraw
)

const (
	esc  = 0x1b
	ctrl = 0x1f // a letter ANDed with this is the byte that it sends with Ctrl

	// Esc is also the first byte of every arrow: only silence tells them apart.
	sequenceWait = 100 * time.Millisecond
	// A paste may stall on a slow link, and its rest must not be played. Yet
	// an end mark that never comes must not lock the keyboard.
	pasteWait = time.Second

	pasteEnd  = "\x1b[201~"
	maxParams = 16 // more than any key sends
)

var byteKeys = map[byte]key{
	'w': keyUp, 'a': keyLeft, 's': keyDown, 'd': keyRight,
	'k': keyUp, 'h': keyLeft, 'j': keyDown, 'l': keyRight,
	'u': keyUndo, 'r': keyRestart, 'y': keyYes, 'c': keyContinue,
	'q': keyQuit, 'C' & ctrl: keyQuit, 'D' & ctrl: keyQuit, '\\' & ctrl: keyQuit,
	'Z' & ctrl: keySuspend, 'L' & ctrl: keyRedraw,
}

// arrowKeys is in the order of the letters that end an arrow, A to D.
var arrowKeys = [...]key{keyUp, keyDown, keyRight, keyLeft}

type decoderState int

const (
	betweenKeys  decoderState = iota
	afterEsc                  // ESC
	afterTwoEscs              // ESC ESC
	inCSI                     // ESC [
	inSS3                     // ESC O
	inConsoleKey              // ESC [ [
	inMouse                   // ESC [ M
	inPaste                   // ESC [ 200 ~
	inCharacter               // the first half of a double-byte character
)

// A decoder turns bytes into keys. It takes them one at a time, so it makes
// no difference how the reads split them.
type decoder struct {
	doubleByte bool // text is in a set, such as GBK, where half a character can be a letter
	state      decoderState
	params     []byte // the sequence's parameters so far, cut at maxParams
	count      int    // bytes seen of a mouse report or of the paste's end mark
}

// feed takes the next byte and returns the key that it completes, or noKey.
func (d *decoder) feed(b byte) key {
	switch d.state {
	case afterEsc, afterTwoEscs:
		return d.feedEscaped(b)
	case inCSI, inSS3, inConsoleKey, inCharacter:
		if b >= ' ' {
			return d.feedSequence(b)
		}
		d.enter(betweenKeys) // a control byte breaks the sequence off, and counts
	case inMouse:
		if d.count++; d.count == 3 {
			d.enter(betweenKeys)
		}
		return noKey
	case inPaste:
		return d.feedPaste(b)
	}
	return d.feedFirst(b)
}

// patience returns how long a silence ends the sequence in hand: 0 if there is none.
func (d *decoder) patience() time.Duration {
	switch d.state {
	case betweenKeys:
		return 0
	case inPaste:
		return pasteWait
	}
	return sequenceWait
}

// silence ends the sequence in hand and returns the key that it amounts to.
func (d *decoder) silence() key {
	defer d.enter(betweenKeys)
	switch d.state {
	case afterEsc, afterTwoEscs:
		return keyQuit
	case betweenKeys, inMouse, inPaste:
		return noKey
	}
	return keyOther
}

// enter changes state. It returns noKey, for the callers that await more bytes.
func (d *decoder) enter(state decoderState) key {
	d.state, d.params, d.count = state, d.params[:0], 0
	return noKey
}

func (d *decoder) feedFirst(b byte) key {
	switch {
	case b == esc:
		return d.enter(afterEsc)
	case b > 0x80 && d.doubleByte:
		return d.enter(inCharacter)
	case 'A' <= b && b <= 'Z':
		b += 'a' - 'A'
	}
	if k, ok := byteKeys[b]; ok {
		return k
	}
	return keyOther
}

func (d *decoder) feedEscaped(b byte) key {
	switch {
	case b == '[':
		return d.enter(inCSI)
	case b == 'O':
		return d.enter(inSS3)
	case d.state == afterTwoEscs: // Esc pressed twice, or held
		d.enter(betweenKeys)
		return keyQuit
	case b == esc: // iTerm2 and rxvt send Alt with an arrow as ESC, then the arrow
		return d.enter(afterTwoEscs)
	case b > 0x80 && d.doubleByte:
		return d.enter(inCharacter)
	}
	d.enter(betweenKeys)
	return keyOther // Alt with a key
}

func (d *decoder) feedSequence(b byte) key {
	state, params := d.state, d.params
	// rxvt ends Shift-Delete and its like with $, which the standard does not.
	if state == inCSI && b < '@' && b != '$' || state == inSS3 && isNumeric(b) {
		if len(params) < maxParams {
			d.params = append(params, b)
		}
		return noKey
	}
	d.enter(betweenKeys)
	switch state {
	case inCSI:
		return d.endCSI(params, b)
	case inSS3:
		return arrow(params, b)
	}
	return keyOther
}

func (d *decoder) endCSI(params []byte, final byte) key {
	switch string(params) + string(final) {
	case "[": // F1 to F5 on the Linux console, ending in A to E
		return d.enter(inConsoleKey)
	case "M": // xterm's first mouse report: three raw bytes follow
		return d.enter(inMouse)
	case "200~":
		return d.enter(inPaste)
	case "I", "O": // xterm's focus reports
		return noKey
	}
	if bytes.HasPrefix(params, []byte("<")) { // xterm's SGR mouse report
		return noKey
	}
	return arrow(params, final)
}

func (d *decoder) feedPaste(b byte) key {
	if b != pasteEnd[d.count] {
		d.count = 0
	}
	if b == pasteEnd[d.count] {
		d.count++
	}
	if d.count == len(pasteEnd) {
		d.enter(betweenKeys)
	}
	return noKey
}

// arrow returns the arrow that a whole sequence stands for, or keyOther.
func arrow(params []byte, final byte) key {
	switch {
	case 'A' <= final && final <= 'D' && len(params) < maxParams && isNumeric(params...):
		return arrowKeys[final-'A'] // xterm gives Ctrl, Alt and Shift as parameters
	case 'a' <= final && final <= 'd' && len(params) == 0:
		return arrowKeys[final-'a'] // rxvt gives Ctrl and Shift as lower case
	}
	return keyOther
}

func isNumeric(params ...byte) bool { return len(bytes.Trim(params, "0123456789;")) == 0 }
