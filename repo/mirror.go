package repo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"
)

const (
	// narrowRows is where halving a range stops, and its rows are compared one by one.
	narrowRows = 16
	// insertBytes keeps a statement, escaped, under MariaDB's default limit of 16 MiB.
	insertBytes = 2 << 20
)

// laneTable is a table whose rows follow from the log.
type laneTable struct {
	name string
	// key is the primary key after the lane. Ranges are of its first column.
	key   []string
	chunk int
	// loose is a column that depends on how a consumer grouped the entries.
	loose string
}

var laneTables = []laneTable{
	{name: "items", key: []string{"id"}, chunk: 1000, loose: "seq"},
	{name: liveOrders, key: []string{"id"}, chunk: 2000},
	{name: archivedOrders, key: []string{"id"}, chunk: 2000},
	{name: "adjustments", key: []string{"item_id", "key_digest"}, chunk: 2000},
	{name: "refunds", key: []string{"order_id", "payment_ref"}, chunk: 2000},
	{name: "entries", key: []string{"seq"}, chunk: 200},
}

// Watcher paces Mirror, and hears what it finds.
type Watcher struct {
	// Passed is called after each chunk.
	Passed func(rows int) error
	// Differs, if not nil, is given each row that is not the same in both books.
	Differs func(row string)
}

// span is the keys above after, through last. Nil leaves that end open.
type span struct{ after, last any }

// checksum stands for the rows of a span. The server works it out, so equal rows never travel.
type checksum struct {
	rows int
	sum  string
}

// tableMirror makes one table of one lane equal to a snapshot.
type tableMirror struct {
	laneTable
	from        *Snapshot
	to          *Books
	watch       Watcher
	beforeWrite func() error

	columns []string
	digest  string
}

func (m *tableMirror) run(ctx context.Context) error {
	if err := m.readColumns(); err != nil {
		return err
	}
	for chunk := (span{}); ; chunk = (span{after: chunk.last}) {
		var err error
		if chunk.last, err = m.nthKey(m.from.tx, chunk, m.chunk); err != nil {
			return err
		}
		rows, err := m.reconcile(ctx, chunk)
		if err == nil {
			err = m.watch.Passed(rows)
		}
		if err != nil || chunk.last == nil {
			return err
		}
	}
}

func (m *tableMirror) readColumns() error {
	none, err := m.within(m.from.tx, span{}).Limit(0).Rows()
	if err != nil {
		return err
	}
	defer none.Close()
	if m.columns, err = none.Columns(); err != nil {
		return err
	}
	var fields []string
	for _, column := range m.columns {
		if column != m.loose {
			// QUOTE sets NULL and commas apart, and as bytes every server and character set agrees.
			fields = append(fields, "QUOTE(CAST("+column+" AS BINARY))")
		}
	}
	m.digest = "CAST(CONV(LEFT(SHA2(CONCAT_WS(',', " + strings.Join(fields, ", ") + "), 256), 16), 16, 10) AS UNSIGNED)"
	return none.Err()
}

func (m *tableMirror) within(db *gorm.DB, s span) *gorm.DB {
	query := db.Table(m.name).Where("lane = ?", m.from.lane)
	if s.after != nil {
		query = query.Where(m.key[0]+" > ?", s.after)
	}
	if s.last != nil {
		query = query.Where(m.key[0]+" <= ?", s.last)
	}
	return query
}

// nthKey is nil where the span has fewer rows.
func (m *tableMirror) nthKey(db *gorm.DB, s span, n int) (key any, err error) {
	err = m.within(db, s).Select(m.key[0]).Order(m.key[0]).Offset(n - 1).Limit(1).Row().Scan(&key)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return textual(key), err
}

// textual keeps gorm from taking bytes for a list of values.
func textual(value any) any {
	if bytes, ok := value.([]byte); ok {
		return string(bytes)
	}
	return value
}

func (m *tableMirror) checksum(db *gorm.DB, s span) (c checksum, err error) {
	var sum sql.NullString
	err = m.within(db, s).Select("COUNT(*), BIT_XOR("+m.digest+")").Row().Scan(&c.rows, &sum)
	if c.rows > 0 {
		c.sum = sum.String
	}
	return c, err
}

// reconcile halves a span for as long as its checksums differ, and returns how many rows the snapshot has in it.
func (m *tableMirror) reconcile(ctx context.Context, s span) (int, error) {
	var have checksum
	err := m.to.query(ctx, func(db *gorm.DB) (err error) {
		have, err = m.checksum(db, s)
		return err
	})
	if err != nil {
		return 0, err
	}
	if have.rows == 0 {
		return m.replace(ctx, s, false)
	}
	want, err := m.checksum(m.from.tx, s)
	if err != nil || want == have {
		return want.rows, err
	}

	var middle any
	switch most := max(want.rows, have.rows); {
	case most <= narrowRows:
	case most == want.rows:
		middle, err = m.nthKey(m.from.tx, s, most/2)
	default:
		err = m.to.query(ctx, func(db *gorm.DB) (err error) {
			middle, err = m.nthKey(db, s, most/2)
			return err
		})
	}
	if err != nil {
		return 0, err
	}
	if middle == nil || middle == s.last {
		return m.replace(ctx, s, true)
	}
	if _, err = m.reconcile(ctx, span{s.after, middle}); err == nil {
		_, err = m.reconcile(ctx, span{middle, s.last})
	}
	return want.rows, err
}

// replace writes the snapshot's rows of a span over whatever the new books have there.
func (m *tableMirror) replace(ctx context.Context, s span, occupied bool) (int, error) {
	wanted, err := m.read(m.from.tx, s)
	if err != nil || (len(wanted) == 0 && !occupied) {
		return 0, err
	}
	if err := m.beforeWrite(); err != nil {
		return 0, err
	}
	return len(wanted), m.to.query(ctx, func(db *gorm.DB) error {
		if m.watch.Differs != nil {
			found, err := m.read(db, s)
			if err != nil {
				return err
			}
			m.nameDifferences(wanted, found)
		}
		return db.Transaction(func(tx *gorm.DB) error {
			if occupied {
				if err := m.within(tx, s).Delete(nil).Error; err != nil {
					return err
				}
			}
			return m.write(tx, wanted)
		})
	})
}

func (m *tableMirror) read(db *gorm.DB, s span) (rows [][]any, err error) {
	row, targets := make([]any, len(m.columns)), make([]any, len(m.columns))
	for i := range row {
		targets[i] = &row[i]
	}
	err = scan(m.within(db, s).Select(strings.Join(m.columns, ", ")), targets, func() { rows = append(rows, slices.Clone(row)) })
	return rows, err
}

func (m *tableMirror) write(tx *gorm.DB, rows [][]any) error {
	var values []any
	size := 0
	for i, row := range rows {
		values = append(values, row...)
		for _, value := range row {
			bytes, _ := value.([]byte)
			size += len(bytes)
		}
		if size >= insertBytes || i == len(rows)-1 {
			if err := m.to.insert(tx, m.name, strings.Join(m.columns, ", "), values); err != nil {
				return err
			}
			values, size = nil, 0
		}
	}
	return nil
}

func (m *tableMirror) nameDifferences(wanted, found [][]any) {
	extra := map[string][]any{}
	for _, row := range found {
		extra[m.rowName(row)] = row
	}
	for _, row := range wanted {
		name := m.rowName(row)
		if other, ok := extra[name]; !ok {
			m.watch.Differs(name + " is missing")
		} else if columns := m.differingColumns(row, other); len(columns) > 0 {
			m.watch.Differs(name + " differs in " + strings.Join(columns, ", "))
		}
		delete(extra, name)
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		m.watch.Differs(name + " is not in the old books")
	}
}

func (m *tableMirror) rowName(row []any) string {
	words := []string{m.name}
	for _, column := range m.key {
		words = append(words, fmt.Sprintf("%s=%#v", column, textual(row[slices.Index(m.columns, column)])))
	}
	return strings.Join(words, " ")
}

func (m *tableMirror) differingColumns(x, y []any) (columns []string) {
	for i, column := range m.columns {
		if column != m.loose && textual(x[i]) != textual(y[i]) {
			columns = append(columns, column)
		}
	}
	return columns
}
