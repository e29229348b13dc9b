package main

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
)

// winningTile is the tile that wins.
const winningTile = 2048

// A board holds tile values by row and column, with 0 for an empty cell.
type board [4][4]int

// A location is where a cell is on the board.
type location struct{ row, column int }

var nowhere = location{-1, -1}

// A direction is the edge that a move slides toward. Its value is the letter
// that records the move in a game's log.
type direction byte

const (
	up    direction = 'w'
	left  direction = 'a'
	down  direction = 's'
	right direction = 'd'
)

// undoLetter records an undo in a game's log.
const undoLetter = 'u'

// slideLine moves a line's tiles toward its first cell, merging equal
// neighbours. It returns the new line and the sum of the merged tiles.
func slideLine(line [4]int) (slid [4]int, points int) {
	next := 0
	canMerge := false // a tile merges once in a move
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

// cell returns the cell of a line that lies depth steps in from edge.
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

// slide moves every line toward edge and returns the sum of the merged tiles.
func (b *board) slide(edge direction) (points int) {
	for line := range 4 {
		var tiles [4]int
		for depth := range tiles {
			tiles[depth] = *b.cell(edge, line, depth)
		}
		slid, merged := slideLine(tiles)
		for depth, tile := range slid {
			*b.cell(edge, line, depth) = tile
		}
		points += merged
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
			if tile == 0 || c < 3 && tile == b[r][c+1] || r < 3 && tile == b[r+1][c] {
				return false
			}
		}
	}
	return true
}

// A ruleSet holds all that differs between the ways to play.
type ruleSet struct {
	name          string
	startingTiles int
	spawnsFour    func(*position) bool // whether the next tile is a 4, not a 2
	endsOnWin     bool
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

// rulesNamed returns the rule set of that name, in either letter case, or nil.
func rulesNamed(name string) *ruleSet {
	for _, rules := range ruleSets {
		if strings.EqualFold(rules.name, name) {
			return rules
		}
	}
	return nil
}

// A position is all that a move changes. It is a plain value, generator
// included, so going back to a copy takes back the deal too.
type position struct {
	board       board
	newTile     location // of the last move's new tile; nowhere in an opening
	moves       int
	points      int // the sum of all merged tiles
	mergeStreak int // how many moves in a row have merged something
	random      rand.PCG
}

// randomBelow returns a number below n. Saved games depend on every draw, so it uses
// the generator's raw output, which is fixed, and not rand.IntN, which is not.
// The bias of the remainder is under one part in 10^18.
func (p *position) randomBelow(n int) int {
	return int(p.random.Uint64() % uint64(n))
}

// A game follows wholly from its rule set, its seed and its log.
type game struct {
	rules *ruleSet
	seed  uint64
	log   []byte // a letter for each move that counted and each undo
	position
	history       []position // the position before each move that stands
	highestPoints int        // undone moves included
}

func newGame(rules *ruleSet, seed uint64) *game {
	g := &game{rules: rules, seed: seed}
	g.random.Seed(seed, seed)
	for range rules.startingTiles {
		g.spawn()
	}
	g.newTile = nowhere
	return g
}

// move plays one move and reports whether it counted.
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

// spawn puts a new tile into an empty cell, each equally likely.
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
	g.board[at.row][at.column], g.newTile = tile, at
}

// undo takes back the last move that stands and reports whether there was one.
func (g *game) undo() bool {
	last := len(g.history) - 1
	if last < 0 {
		return false
	}
	g.position, g.history = g.history[last], g.history[:last]
	g.log = append(g.log, undoLetter)
	return true
}

// replay plays one letter of a log and reports whether it counted.
func (g *game) replay(letter rune) bool {
	switch letter {
	case rune(up), rune(left), rune(down), rune(right):
		return g.move(direction(letter))
	}
	return letter == undoLetter && g.undo()
}

// dropUndoneMoves drops from the log every undo and the move that it took back.
// What remains plays to the same position, with the same history.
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

// isContinuationOf reports whether g is the earlier game, with any letters added.
func (g *game) isContinuationOf(earlier *game) bool {
	return g.rules == earlier.rules && g.seed == earlier.seed && bytes.HasPrefix(g.log, earlier.log)
}

// ended reports whether the game takes no more moves.
func (g *game) ended() bool {
	return g.board.noMovesLeft() || g.rules.endsOnWin && g.board.won()
}

// inProgress reports whether there is anything to lose by leaving the game.
func (g *game) inProgress() bool { return len(g.log) > 0 && !g.ended() }
