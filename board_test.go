package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var directions = []direction{up, left, down, right}

// checkered is a full board on which nothing moves.
var checkered = board{{2, 4, 2, 4}, {4, 2, 4, 2}, {2, 4, 2, 4}, {4, 2, 4, 2}}

func gameOn(rules *ruleSet, b board) *game {
	g := newGame(rules, 1)
	g.board = b
	return g
}

// play plays the moves and undos in letters, written as in a saved game. The test
// fails if one of them changes nothing.
func play(t testing.TB, g *game, letters string) *game {
	t.Helper()
	for i, letter := range letters {
		if !g.replay(letter) {
			t.Fatalf("letter %d (%c) cannot be played on %v", i+1, letter, g.board)
		}
	}
	return g
}

// modelLine is a second, simpler version of slideLine to compare it with. It
// removes the empty cells, merges equal neighbours, and pads the line with zeros.
func modelLine(line [4]int) (result [4]int, points int) {
	tiles := slices.DeleteFunc(line[:], func(tile int) bool { return tile == 0 })
	for i := 0; i+1 < len(tiles); i++ {
		if tiles[i] == tiles[i+1] {
			tiles = slices.Replace(tiles, i, i+2, 2*tiles[i])
			points += tiles[i]
		}
	}
	copy(result[:], tiles)
	return result, points
}

// turnsToLeft gives the number of clockwise quarter turns of the board that bring
// each edge to the left side.
var turnsToLeft = map[direction]int{left: 0, down: 1, right: 2, up: 3}

func turn(b board, quarters int) board {
	for range quarters {
		before := b
		for i := range 16 {
			b[i%4][3-i/4] = before[i/4][i%4]
		}
	}
	return b
}

// modelSlide is a second version of board.slide to compare it with. It turns the
// board, slides its rows left, and turns it back.
func modelSlide(b board, edge direction) (slid board, points int) {
	for r, line := range turn(b, turnsToLeft[edge]) {
		var merged int
		slid[r], merged = modelLine(line)
		points += merged
	}
	return turn(slid, 4-turnsToLeft[edge]), points
}

// spawnedTile compares the board before a spawn (slid) with the board after it. It
// returns the new tile's value, and which of the empty cells it went into, counting
// from 0.
func spawnedTile(t *testing.T, slid, after board) (tile, place int) {
	t.Helper()
	empty := 0
	for i := range 16 {
		was, is := slid[i/4][i%4], after[i/4][i%4]
		if was != is && (was != 0 || tile != 0) {
			t.Fatalf("%v is not %v with one new tile", after, slid)
		} else if was != is {
			tile, place = is, empty
		}
		if was == 0 {
			empty++
		}
	}
	return tile, place
}

// checkUniform fails the test if the counts are too uneven to come from equally
// likely choices. It uses a chi-squared test.
func checkUniform(t *testing.T, what string, counts []int) {
	t.Helper()
	var total, chiSquared float64
	for _, count := range counts {
		total += float64(count)
	}
	expected, freedom := total/float64(len(counts)), float64(len(counts)-1)
	for _, count := range counts {
		chiSquared += math.Pow(float64(count)-expected, 2) / expected
	}
	if expected < 5 || chiSquared > freedom+6*math.Sqrt(2*freedom) {
		t.Errorf("%s: counts %v are too few or not uniform", what, counts)
	}
}

func TestSlideLineExamples(t *testing.T) {
	for _, c := range []struct {
		line, want [4]int
		points     int
	}{
		{[4]int{2, 0, 2, 8}, [4]int{4, 8, 0, 0}, 4},
		{[4]int{2, 2, 2, 0}, [4]int{4, 2, 0, 0}, 4},
		{[4]int{2, 2, 2, 2}, [4]int{4, 4, 0, 0}, 8},
		{[4]int{8, 8, 16, 0}, [4]int{16, 16, 0, 0}, 16},
		{[4]int{2, 4, 2, 4}, [4]int{2, 4, 2, 4}, 0},
	} {
		if got, points := slideLine(c.line); got != c.want || points != c.points {
			t.Errorf("%v slides to %v for %d points, want %v for %d", c.line, got, points, c.want, c.points)
		}
	}
}

func TestEveryLineInEveryDirection(t *testing.T) {
	const values = 17 // a cell is empty, or holds one of the 16 tiles from 2 to 65536
	for n := range values * values * values * values {
		var rows board
		for i, digits := 0, n; i < 4; i, digits = i+1, digits/values {
			rows[n%4][i] = 1 << (digits % values) &^ 1
		}
		for _, edge := range directions {
			before := turn(rows, 4-turnsToLeft[edge])
			want, wantPoints := modelSlide(before, edge)
			got := before
			points := got.slide(edge)
			if got != want || points != wantPoints {
				t.Fatalf("%v %c: got %v for %d points, want %v for %d", before, edge, got, points, want, wantPoints)
			}
		}
	}
}

func TestSlideDoesNotAllocate(t *testing.T) {
	allocations := testing.AllocsPerRun(100, func() {
		b := board{{2, 2, 4, 4}, {0, 8, 0, 8}}
		b.slide(right)
	})
	if allocations != 0 {
		t.Errorf("a slide makes %v allocations", allocations)
	}
}

func TestWholeGames(t *testing.T) {
	for _, rules := range ruleSets {
		t.Run(rules.name, func(t *testing.T) {
			// places[n][i] counts the new tiles that went into the i-th of n empty
			// cells.
			var places [15][]int
			for empty := range places {
				places[empty] = make([]int, empty)
			}
			var spawns, fours float64
			for seed := range uint64(400) {
				g, chooser := newGame(rules, seed), rand.New(rand.NewPCG(1, seed))
				lastMerged := false
				for {
					stuck := !slices.ContainsFunc(directions, func(edge direction) bool {
						slid, _ := modelSlide(g.board, edge)
						return slid != g.board
					})
					if g.board.noMovesLeft() != stuck || g.ended() != stuck {
						t.Fatalf("%v: over is %v and ended is %v", g.board, g.board.noMovesLeft(), g.ended())
					}
					before, letters, edge := g.position, len(g.log), directions[chooser.IntN(4)]
					slid, points := modelSlide(g.board, edge)
					moved := g.move(edge)
					if moved != (slid != before.board) {
						t.Fatalf("%v %c: moved is %v", before.board, edge, moved)
					} else if !moved && (g.position != before || len(g.log) != letters) {
						t.Fatalf("%v %c: a blocked move changed the game", before.board, edge)
					} else if stuck {
						break
					} else if !moved {
						continue
					}

					tile, place := spawnedTile(t, slid, g.board)
					want := 2
					if (rules == comboRules && lastMerged && points > 0) || (rules == webRules && tile == 4) {
						want = 4
					}
					if tile != want || g.moves != before.moves+1 || g.points != before.points+points {
						t.Fatalf("%+v %c: spawned %d, want %d, and reached %+v", before, edge, tile, want, g.position)
					}
					if empty := slid.emptyCells(); empty < len(places) {
						places[empty][place]++
					}
					lastMerged = points > 0
					spawns, fours = spawns+1, fours+float64(tile/4)
				}
			}
			for _, counts := range places[2:] {
				checkUniform(t, "new tiles", counts)
			}
			if share := fours / spawns; rules == webRules && math.Abs(share-0.1) > 0.005 {
				t.Errorf("%.3f of the new tiles are 4s, want one in ten", share)
			}
		})
	}
}

func TestStartingBoards(t *testing.T) {
	const games = 10000
	for _, c := range []struct {
		rules              *ruleSet
		tiles              int
		minFours, maxFours int
	}{{originalRules, 2, 0, 0}, {comboRules, 1, 0, 0}, {webRules, 2, 1850, 2150}} {
		cells, values := make([]int, 16), map[int]int{}
		for seed := range uint64(games) {
			g := newGame(c.rules, seed)
			if g.board.emptyCells() != 16-c.tiles || g.moves != 0 || g.points != 0 {
				t.Fatalf("%s starts with %+v", c.rules.name, g.position)
			}
			for i := range cells {
				if tile := g.board[i/4][i%4]; tile != 0 {
					cells[i]++
					values[tile]++
				}
			}
		}
		if values[2]+values[4] != games*c.tiles || values[4] < c.minFours || values[4] > c.maxFours {
			t.Errorf("%s starts with the tiles %v", c.rules.name, values)
		}
		checkUniform(t, c.rules.name+" starting boards", cells)
	}
}

func TestComboStreak(t *testing.T) {
	g := newGame(comboRules, 1)
	merging, sliding, blocked := board{{8, 8}}, board{{0, 8}}, board{{8}}
	step := func(what string, b board, want int) {
		t.Helper()
		g.board = b
		g.move(left)
		slid, _ := modelSlide(b, left)
		if tile, _ := spawnedTile(t, slid, g.board); tile != want {
			t.Errorf("%s spawned %d, want %d", what, tile, want)
		}
	}
	step("the first merge", merging, 2)
	step("the second merge", merging, 4)
	step("the third merge", merging, 4)
	step("a blocked move", blocked, 0)
	step("a merge after a blocked move", merging, 4)
	step("a plain slide", sliding, 2)
	step("a merge after a plain slide", merging, 2)
	g.undo()
	step("the same merge after an undo", merging, 2)
	play(t, g, "uu")
	step("a merge with the plain slide undone", merging, 4)
}

func TestWinningTileInAnyCell(t *testing.T) {
	for _, rules := range ruleSets {
		for i := range 16 {
			var b board
			b[i/4][i%4] = 1024
			if g := gameOn(rules, b); g.board.won() || g.ended() {
				t.Errorf("%s: %v wins", rules.name, b)
			}
			b[i/4][i%4] = 2048
			g := gameOn(rules, b)
			won, ended := g.board.won(), g.ended()
			moved := g.move(left) || g.move(right)
			if !won || ended != (rules == comboRules) || moved == ended {
				t.Errorf("%s: %v: won %v, ended %v, moved %v", rules.name, b, won, ended, moved)
			}
		}
	}
}

func TestUndoRewindsTheSpawn(t *testing.T) {
	for _, rules := range ruleSets {
		g := newGame(rules, 3)
		var earlier []position
		for i := 0; !g.ended(); i++ {
			before, edge := g.position, directions[i%4]
			if !g.move(edge) {
				continue
			}
			earlier = append(earlier, before)
			first := g.position
			play(t, g, "u"+string(edge))
			if g.position != first {
				t.Fatalf("%s: move %d gave %v, and after an undo %v", rules.name, g.moves, first.board, g.board)
			}
		}
		for i := len(earlier) - 1; i >= 0; i-- {
			if !g.undo() || g.position != earlier[i] {
				t.Fatalf("%s: undo reached %+v, want %+v", rules.name, g.position, earlier[i])
			}
		}
		if g.undo() {
			t.Errorf("%s: undo went past the starting board", rules.name)
		}
	}
}

// pinnedGames are complete games whose results must never change. A separate
// program computed them from the rules and from the definition of the random
// generator, PCG-DXSM. If they stop matching, existing saved games will load
// wrongly, so fix the code and not this table.
var pinnedGames = []struct {
	rules        *ruleSet
	seed         uint64
	moves        string
	start, final board
	points       int
}{
	{
		originalRules, 7,
		"wasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasd" +
			"wasdwasdwasdwaswasdwasdwasdwasdwasdwasdwasdwasdwasdwaswasdwasdwasdwasdwasdwasdwasdwa" +
			"sdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwsdwasdwasdwasdwasdwadwasdwa",
		board{3: {0, 0, 2, 2}},
		board{{2, 4, 8, 2}, {16, 32, 128, 4}, {2, 256, 8, 16}, {4, 16, 4, 2}}, 2880,
	},
	{
		comboRules, 0,
		"wasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasd" +
			"wasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwadasdwasdwasdwasdwasdasd",
		board{2: {0, 0, 2, 0}},
		board{{4, 8, 2, 8}, {2, 256, 8, 16}, {16, 64, 32, 2}, {2, 32, 4, 8}}, 2224,
	},
	{
		webRules, math.MaxUint64,
		"wasdwasdasdwasdwasdwasdwsdwasdwasdasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwasdwas" +
			"dwasdwasdw",
		board{2: {0, 0, 2, 0}, 3: {0, 0, 2, 0}},
		board{{4, 32, 4, 2}, {2, 64, 2, 16}, {8, 16, 32, 2}, {2, 4, 16, 4}}, 716,
	},
}

func TestPinnedGames(t *testing.T) {
	for _, pinned := range pinnedGames {
		g := newGame(pinned.rules, pinned.seed)
		if g.board != pinned.start {
			t.Errorf("%s starts with %v, want %v", g.rules.name, g.board, pinned.start)
		}
		play(t, g, pinned.moves)
		if g.board != pinned.final || g.points != pinned.points || !g.ended() {
			t.Errorf("%s ends with %v and %d points, want %v and %d", g.rules.name, g.board, g.points, pinned.final, pinned.points)
		}
	}
}
