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

const version = "1.5.7"

const flagHelp = `Flags:
  -rules original|combo|web  the rule set for every new game (default: original
                             at the start; a restart keeps the current rules)
  -seed N                    make the first game repeatable; a restart starts a
                             random game (N is 0 to 18446744073709551615)
  -continue                  open the unfinished game that you played last
  -save=false                do not read or write saved games or best scores
  -lang en|zh                English or Chinese (default: from your locale)
  -color auto|always|never   when to colour the tiles (default auto); with
                             auto, setting NO_COLOR turns colour off, but on
                             most terminals keeps bold, underline and reverse
                             video
  -ascii                     draw the grid with the characters + - |
  -version                   print the version
  -h                         print this help
`

const help = `Usage: go2048 [flags]

Play 2048 in the terminal. Slide the tiles to merge equal ones, and make a 2048
tile to win. Every move is saved, so you can quit and continue later.

Keys (upper or lower case):
  arrows, W A S D, H J K L   slide the tiles
  U                          undo a move, or a restart that you just made
  R                          restart; during a game, press Y to confirm
  C                          show the next saved game; press it twice if you
                             have made five moves since starting or opening the
                             current game
  Esc, Q                     quit (also Ctrl-C, Ctrl-D and Ctrl-\)
  Ctrl-Z                     suspend the game (not on Windows)
  Ctrl-L                     redraw the screen

` + flagHelp

// options holds the settings from the command line and the environment.
type options struct {
	interactive    bool     // stdin is a terminal
	rules          *ruleSet // nil if the -rules flag was not given
	seed           uint64
	continueLatest bool
	save           bool
	saveDir        string // the folder for saved games; "" if the user has no home folder
	lang, color    string
	ascii          bool
	printOnly      string // help or version text to print instead of playing; "" to play
}

// parseFlags turns the command line into options. interactive says whether stdin is
// a terminal. If it is not, saving is turned off.
func parseFlags(args []string, interactive bool) (options, error) {
	opts := options{
		interactive: interactive,
		seed:        rand.Uint64(),
		save:        true,
		saveDir:     saveFolder(),
	}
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
		// Always read the seed as decimal, as saved games do. flag.Uint64 would
		// read 010 as octal.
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

// oneOf returns a flag parser that accepts only the allowed values, in either
// letter case.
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

// style chooses the language, the colours and the grid characters. It follows the
// flags first, and then the environment. stdoutIsScreen says whether stdout is a
// terminal that supports escape codes.
func (opts options) style(stdoutIsScreen bool) style {
	// A locale that names no character set, such as "C", is assumed to be UTF-8.
	// Containers often have such a locale while the real terminal uses UTF-8.
	s := style{ascii: opts.ascii || (charset() != "" && charset() != "utf8")}
	terminal := os.Getenv("TERM")
	colors := fullPalette
	locale := strings.ToLower(cmp.Or(localeFor("LC_MESSAGES"), systemLocale()))
	onLinuxConsole := stdoutIsScreen && strings.HasPrefix(terminal, "linux")
	if onLinuxConsole { // the Linux console has few colours and no Chinese characters
		colors = basicPalette
		locale = ""
	}
	chineseByDefault := !s.ascii && strings.HasPrefix(locale, "zh")
	if opts.lang == "zh" || (opts.lang == "" && chineseByDefault) {
		s.language = chinese
	}
	switch {
	case opts.color == "always":
		s.colors = colors
	case opts.color == "never" || !stdoutIsScreen || isDECTerminal(terminal):
		s.colors = nil
	case os.Getenv("NO_COLOR") == "":
		s.colors = colors
	case onLinuxConsole: // NO_COLOR is set, and this console shows underline as a colour
		s.colors = nil
	default: // NO_COLOR is set
		s.colors = noColorPalette
	}
	return s
}

// isDECTerminal reports whether a TERM value names one of DEC's terminals, such as
// vt100 or vt220, which have no colour. The digit matters: vte-256color has colour.
func isDECTerminal(name string) bool {
	model, isVT := strings.CutPrefix(name, "vt")
	return isVT && strings.IndexAny(model, digits) == 0
}

// underGNUScreen reports whether the program seems to be running inside GNU Screen.
// Screen sets STY, but ssh does not pass that on, so TERM is checked too. tmux may
// set the same TERM, and is told apart by the TMUX variable where that is
// available.
func underGNUScreen() bool {
	return os.Getenv("STY") != "" || (strings.HasPrefix(os.Getenv("TERM"), "screen") && os.Getenv("TMUX") == "")
}

// localeFor returns the locale that applies to a category, such as LC_CTYPE.
func localeFor(category string) string {
	return cmp.Or(os.Getenv("LC_ALL"), os.Getenv(category), os.Getenv("LANG"))
}

// charset returns the locale's character set, in lower case and without
// punctuation: "gbk" for zh_CN.GBK. It returns "" if the locale names none.
func charset() string {
	_, name, _ := strings.Cut(localeFor("LC_CTYPE"), ".")
	name, _, _ = strings.Cut(name, "@")
	return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
}

// doubleByteLocale reports whether the locale's encoding has two-byte characters
// whose second byte can look like an ASCII letter.
func doubleByteLocale() bool {
	return slices.Contains([]string{"gbk", "gb18030", "big5", "big5hkscs", "sjis", "shiftjis", "cp949"}, charset())
}
