package main

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// localeFor returns the locale that governs a category, such as LC_CTYPE.
func localeFor(category string) string {
	return cmp.Or(os.Getenv("LC_ALL"), os.Getenv(category), os.Getenv("LANG"))
}

// A charset is the name of a character set, in lower case and without hyphens.
type charset string

// localeCharset returns "gbk" for zh_CN.GBK, and "" if the locale names none.
func localeCharset() charset {
	_, name, _ := strings.Cut(localeFor("LC_CTYPE"), ".")
	name, _, _ = strings.Cut(name, "@")
	return charset(strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)))
}

// showsUTF8 trusts a locale that names no character set: containers have such
// a locale, on UTF-8 terminals.
func (c charset) showsUTF8() bool { return c == "" || c == "utf8" }

// doubleByte reports whether a character's second byte can be an ASCII letter.
func (c charset) doubleByte() bool {
	return slices.Contains([]charset{"gbk", "gb18030", "big5", "big5hkscs", "sjis", "shiftjis", "cp949"}, c)
}

func localeLanguage() language {
	locale := localeFor("LC_MESSAGES")
	if locale == "" {
		locale = systemLocale()
	}
	if strings.HasPrefix(strings.ToLower(locale), "zh") {
		return chinese
	}
	return english
}
