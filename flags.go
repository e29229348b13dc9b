package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
)

const version = "1.2.0"

const flagHelp = `Flags:
  -rules original|combo|web  rules of a new game (default original)
  -seed N                    seed of the first game, 0 to 18446744073709551615
  -continue                  start with the latest unfinished game
  -save=false                read and write no file
  -lang en|zh                language (default: the locale's)
  -color auto|always|never   coloured tiles (default auto)
  -ascii                     draw the grid with + - |
  -version                   print the version
  -h                         print this help
`

const help = `Usage: go2048 [flags]

Slide the tiles, merge equal neighbours, and make a 2048.

Keys, in either case:
  arrows, W A S D, H J K L   move
  U                          undo a move, or a restart just made
  R                          new game; Y confirms, if one is under way
  C                          show the next saved or old game, until your fifth move
  Esc, Q                     quit; so do Ctrl-C, Ctrl-D and Ctrl-\
  Ctrl-Z, Ctrl-L             suspend, redraw

` + flagHelp

// options is what the command line asks for.
type options struct {
	interactive    bool // stdin is a terminal
	rules          *ruleSet
	seed           uint64
	continueLatest bool
	save           bool
	saveDir        string // of the saved games; "" if the user has no home
	lang, color    string
	ascii          bool
	printOnly      string // the help or the version, in place of a game
}

// parseFlags reads the command line. Only games played at a keyboard are saved.
func parseFlags(args []string, interactive bool) (options, error) {
	opts := options{interactive: interactive, rules: originalRules, seed: rand.Uint64(), save: true, saveDir: saveFolder()}
	var showVersion bool
	flags := flag.NewFlagSet("go2048", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("rules", "", func(value string) error {
		opts.rules = rulesNamed(value)
		if opts.rules == nil {
			return errors.New("want original, combo or web")
		}
		return nil
	})
	flags.Func("seed", "", func(value string) (err error) {
		// Base 10, as in a save: flag.Uint64 would take 010 for 8.
		opts.seed, err = strconv.ParseUint(value, 10, 64)
		if err != nil {
			return errors.New("want a whole number from 0 to 18446744073709551615")
		}
		return nil
	})
	flags.Func("lang", "", oneOf(&opts.lang, "en", "zh"))
	flags.Func("color", "", oneOf(&opts.color, "auto", "always", "never"))
	flags.BoolFunc("continue", "", trueOrFalse(&opts.continueLatest))
	flags.BoolFunc("save", "", trueOrFalse(&opts.save))
	flags.BoolFunc("ascii", "", trueOrFalse(&opts.ascii))
	flags.BoolFunc("version", "", trueOrFalse(&showVersion))

	err := flags.Parse(args)
	switch {
	case err == flag.ErrHelp:
		opts.printOnly = help
	case err != nil:
		return opts, err
	case flags.NArg() > 0:
		return opts, fmt.Errorf("unexpected argument %q: only flags are allowed", flags.Arg(0))
	case showVersion:
		opts.printOnly = "go2048 " + version + "\n"
	case opts.continueLatest && !opts.save:
		return opts, errors.New("-continue needs saving, which -save=false turns off")
	case opts.continueLatest && !interactive:
		return opts, errors.New("-continue needs saving, which is off when stdin is not a terminal")
	}
	opts.save = opts.save && interactive
	return opts, nil
}

func oneOf(target *string, allowed ...string) func(string) error {
	return func(value string) error {
		*target = strings.ToLower(value)
		if !slices.Contains(allowed, *target) {
			last := len(allowed) - 1
			return fmt.Errorf("want %s or %s", strings.Join(allowed[:last], ", "), allowed[last])
		}
		return nil
	}
}

func trueOrFalse(target *bool) func(string) error {
	return func(value string) (err error) {
		*target, err = strconv.ParseBool(strings.ToLower(value))
		if err != nil {
			return errors.New("want true or false")
		}
		return nil
	}
}

// style settles what the flags leave to the environment. display is whether
// stdout is a terminal that obeys escape codes.
func (opts options) style(stdoutIsScreen bool) style {
	// A locale that names no character set is trusted: containers have one, on UTF-8 terminals.
	s := style{ascii: opts.ascii || charset() != "" && charset() != "utf8"}
	terminal, colors := os.Getenv("TERM"), fullPalette
	locale := strings.ToLower(cmp.Or(localeFor("LC_MESSAGES"), systemLocale()))
	if stdoutIsScreen && strings.HasPrefix(terminal, "linux") { // its console has 8 backgrounds and no Chinese
		colors, locale = basicPalette, ""
	}
	if opts.lang == "zh" || opts.lang == "" && !s.ascii && strings.HasPrefix(locale, "zh") {
		s.language = chinese
	}
	auto := stdoutIsScreen && os.Getenv("NO_COLOR") == "" && !isDECTerminal(terminal)
	if opts.color == "always" || opts.color != "never" && auto {
		s.colors = colors
	}
	return s
}

// isDECTerminal is true of vt220, which has no colour, and false of vte-256color.
func isDECTerminal(name string) bool {
	model, isVT := strings.CutPrefix(name, "vt")
	return isVT && strings.IndexAny(model, digits) == 0
}

// underGNUScreen has only TERM to go by behind ssh, and tmux may set the same.
func underGNUScreen() bool {
	return os.Getenv("STY") != "" || strings.HasPrefix(os.Getenv("TERM"), "screen") && os.Getenv("TMUX") == ""
}

// localeFor returns the locale that governs a category, such as LC_CTYPE.
func localeFor(category string) string {
	return cmp.Or(os.Getenv("LC_ALL"), os.Getenv(category), os.Getenv("LANG"))
}

// charset returns "gbk" for zh_CN.GBK, and "" if the locale names no character set.
func charset() string {
	_, name, _ := strings.Cut(localeFor("LC_CTYPE"), ".")
	name, _, _ = strings.Cut(name, "@")
	return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
}

// doubleByteLocale reports whether a character's second byte can be an ASCII letter.
func doubleByteLocale() bool {
	return slices.Contains([]string{"gbk", "gb18030", "big5", "big5hkscs", "sjis", "shiftjis", "cp949"}, charset())
}
