package sale

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// Escape makes free text safe among a record's separators. Ids need none: they hold no control characters.
func Escape(text string) string { return url.QueryEscape(text) }

// fields reads a tab-separated record from left to right, and remembers any fault for finish.
type fields struct {
	rest      string
	done, bad bool
}

func (f *fields) next() string {
	f.bad = f.bad || f.done
	field, rest, more := strings.Cut(f.rest, "\t")
	f.rest, f.done = rest, !more
	return field
}

func (f *fields) number() int64 { return f.toNumber(f.next()) }

func (f *fields) toNumber(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	f.bad = f.bad || err != nil
	return n
}

func (f *fields) toOrderID(text string) OrderID {
	id, ok := ParseOrderID(text)
	f.bad = f.bad || !ok
	return id
}

func (f *fields) letter(allowed string) byte {
	field := f.next()
	if len(field) != 1 || !strings.Contains(allowed, field) {
		f.bad = true
		return 0
	}
	return field[0]
}

func (f *fields) unescape(field string) string {
	text, err := url.QueryUnescape(field)
	f.bad = f.bad || err != nil
	return text
}

func (f *fields) finish(what, record string) error {
	if f.bad || !f.done {
		return unreadable(what, record)
	}
	return nil
}

func unreadable(what, record string) error {
	return fmt.Errorf("unreadable %s record %.200q", what, record)
}
