package main

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
)

// winningTile is the tile that the player must make to win.
const winningTile = 2048

// A board holds tile values by row and column, with 0 for an empty cell.
type board [4][4]int

// A location identifies one cell of the board.
type location struct{ row, column int }

// nowhere is a location that matches no cell.
var nowhere = location{-1, -1}

// A direction names the edge of the board that a move slides the tiles toward. Its
// value is the letter that stands for the move in a saved game.
type direction byte

const (
	up    direction = 'w'
	left  direction = 'a'
	down  direction = 's'
	right direction = 'd'
)

// undoLetter stands for an undo in a saved game.
const undoLetter = 'u'

// slideLine moves the tiles of one row or column toward index 0, merging equal
// neighbours. It returns the new line and the sum of the tiles that merging made.
func slideLine(line [4]int) (slid [4]int, points int) {
	next := 0
	canMerge := false // a tile merges only once in a move
	for _, tile := range line {
		switch {
		case tile == 0:
		case canMerge && slid[next-1] == tile:
			slid[next-1] += tile
			points += slid[next-1]
			canMerge = false
		default:
			slid[next] = tile
			next++
			canMerge = true
		}
	}
	return slid, points
}

// cell returns a pointer to the cell that is depth steps away from edge, in the row
// or column numbered line. For example, cell(right, 0, 1) is in the top row, next to
// the rightmost cell. Counting from the edge lets slide use the same code for all
// four directions.
func (b *board) cell(edge direction, line, depth int) *int {
	switch edge {
	case up:
		return &b[depth][line]
	case down:
		return &b[3-depth][line]
	case left:
		return &b[line][depth]
	default:
		return &b[line][3-depth]
	}
}

// slide moves all tiles toward edge. It returns the sum of the tiles that merging
// made.
func (b *board) slide(edge direction) (points int) {
	for line := range 4 {
		var tiles [4]int
		for depth := range tiles {
			tiles[depth] = *b.cell(edge, line, depth)
		}
		slid, linePoints := slideLine(tiles)
		for depth, tile := range slid {
			*b.cell(edge, line, depth) = tile
		}
		points += linePoints
	}
	return points
}

func (b *board) largestTile() (largest int) {
	for _, row := range b {
		largest = max(largest, slices.Max(row[:]))
	}
	return largest
}

func (b *board) emptyCells() (count int) {
	for _, row := range b {
		for _, tile := range row {
			if tile == 0 {
				count++
			}
		}
	}
	return count
}

func (b *board) won() bool { return b.largestTile() >= winningTile }

// noMovesLeft reports whether no cell is empty and no two neighbours are equal.
func (b *board) noMovesLeft() bool {
	for r, row := range b {
		for c, tile := range row {
			matchesRight := c < 3 && tile == b[r][c+1]
			matchesBelow := r < 3 && tile == b[r+1][c]
			if tile == 0 || matchesRight || matchesBelow {
				return false
			}
		}
	}
	return true
}

// A ruleSet is one variant of the game, chosen with the -rules flag.
type ruleSet struct {
	name          string
	startingTiles int
	spawnsFour    func(*position) bool // reports whether the next tile is a 4 instead of a 2
	endsOnWin     bool                 // the game ends at 2048; otherwise play can go on
}

var (
	originalRules = &ruleSet{name: "original", startingTiles: 2, spawnsFour: never}
	comboRules    = &ruleSet{name: "combo", startingTiles: 1, spawnsFour: onMergeStreak, endsOnWin: true}
	webRules      = &ruleSet{name: "web", startingTiles: 2, spawnsFour: oneTimeInTen}

	ruleSets = []*ruleSet{originalRules, comboRules, webRules}
)

func never(*position) bool           { return false }
func onMergeStreak(p *position) bool { return p.mergeStreak >= 2 }
func oneTimeInTen(p *position) bool  { return p.randomBelow(10) == 0 }

// rulesNamed returns the rule set with the given name, ignoring letter case. It
// returns nil if there is none.
func rulesNamed(name string) *ruleSet {
	for _, rules := range ruleSets {
		if strings.EqualFold(rules.name, name) {
			return rules
		}
	}
	return nil
}

// A position holds everything that an undo restores. It contains no pointers, so an
// assignment makes a complete backup copy. That includes the random generator:
// after an undo, repeating the move spawns the same tile.
type position struct {
	board       board
	newTile     location // where the last move spawned a tile; nowhere before the first move
	moves       int
	points      int // the "Merge points": the sum of all tiles that merging has made
	mergeStreak int // how many moves in a row have merged tiles
	random      rand.PCG
}

// randomBelow returns a random number from 0 to n-1.
//
// Saved games depend on exactly this calculation, because a game is loaded by replaying
// its moves from its seed. Any other method, such as rand.IntN, would turn the same seed
// into different tiles. Taking the remainder favours some results, but n is at most 16,
// so the difference is less than one part in 10^18.
func (p *position) randomBelow(n int) int {
	return int(p.random.Uint64() % uint64(n))
}

// A game is one game of 2048: its current position, and how the player got there.
//
// A saved game stores only the rules, the seed and the log. Loading it makes the starting
// board from the rules and the seed, and then replays the log. That fills in the other fields.
type game struct {
	rules *ruleSet
	seed  uint64
	log   []byte // what the player did: one letter for each move that changed the board, and for each undo

	position                 // the current position; it is embedded, so g.board means g.position.board
	history       []position // the earlier positions that undo can return to, oldest first
	highestPoints int        // the most merge points that this game has had; undo does not lower it
}

// newGame returns a game with its starting tiles on the board.
func newGame(rules *ruleSet, seed uint64) *game {
	g := &game{rules: rules, seed: seed}
	g.random.Seed(seed, seed)
	for range rules.startingTiles {
		g.spawn()
	}
	g.newTile = nowhere
	return g
}

// move slides the tiles toward edge and compares the board with a backup copy. If
// the board changed, move spawns a new tile and returns true. Otherwise the game
// stays exactly as it was.
func (g *game) move(edge direction) bool {
	if g.ended() {
		return false
	}
	backup := g.position
	points := g.board.slide(edge)
	if g.board == backup.board {
		return false
	}
	g.moves++
	g.points += points
	g.highestPoints = max(g.highestPoints, g.points)
	g.mergeStreak++
	if points == 0 {
		g.mergeStreak = 0
	}
	g.spawn()
	g.history = append(g.history, backup)
	g.log = append(g.log, byte(edge))
	return true
}

// spawn puts a new tile into a random empty cell.
func (g *game) spawn() {
	empty := make([]location, 0, 16)
	for row := range g.board {
		for column, tile := range g.board[row] {
			if tile == 0 {
				empty = append(empty, location{row, column})
			}
		}
	}
	at := empty[g.randomBelow(len(empty))]
	tile := 2
	if g.rules.spawnsFour(&g.position) {
		tile = 4
	}
	g.board[at.row][at.column] = tile
	g.newTile = at
}

// undo goes back by one move. It returns false if the game is at its starting
// board.
func (g *game) undo() bool {
	last := len(g.history) - 1
	if last < 0 {
		return false
	}
	g.position = g.history[last]
	g.history = g.history[:last]
	g.log = append(g.log, undoLetter)
	return true
}

// replay plays the move or undo that a letter of a saved game stands for. It
// returns false if the letter is unknown or changes nothing.
func (g *game) replay(letter rune) bool {
	switch letter {
	case rune(up), rune(left), rune(down), rune(right):
		return g.move(direction(letter))
	}
	return letter == undoLetter && g.undo()
}

// dropUndoneMoves shortens the log by removing each undo together with the move
// that it undid. The shorter log replays to the same position and undo history.
func (g *game) dropUndoneMoves() {
	kept := g.log[:0]
	for _, letter := range g.log {
		if letter == undoLetter {
			kept = kept[:len(kept)-1]
		} else {
			kept = append(kept, letter)
		}
	}
	g.log = kept
}

// isContinuationOf reports whether g has the same rules and seed as the other game,
// and starts with all of that game's moves. It may have more moves after those.
func (g *game) isContinuationOf(other *game) bool {
	return g.rules == other.rules && g.seed == other.seed && bytes.HasPrefix(g.log, other.log)
}

// ended reports whether the game accepts no more moves.
func (g *game) ended() bool {
	return g.board.noMovesLeft() || (g.rules.endsOnWin && g.board.won())
}

// inProgress reports whether the player has made a move and the game has not ended.
func (g *game) inProgress() bool { return len(g.log) > 0 && !g.ended() }
