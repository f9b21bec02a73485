package mq

import (
	"context"
	"database/sql"

	"flashsale/internal/chain"
)

// Embedded is the log as a table in SQLite. Its methods are those of Kafka.
type Embedded struct{ db *sql.DB }

// NewEmbedded uses a database that has been migrated.
func NewEmbedded(db *sql.DB) *Embedded { return &Embedded{db} }

const endOfLane = "SELECT COALESCE(MAX(position) + 1, 0) FROM log WHERE lane = ?1"

// Append returns the message's offset once it is on disk.
func (e *Embedded) Append(ctx context.Context, lane int, message []byte) (int64, error) {
	var offset int64
	err := e.db.QueryRowContext(ctx, "INSERT INTO log VALUES (?1, ("+endOfLane+"), ?2) RETURNING position", lane, message).Scan(&offset)
	return offset, err
}

// Bounds returns the offset of a lane's oldest message, and the offset after its newest.
func (e *Embedded) Bounds(ctx context.Context, lane int) (start, end int64, err error) {
	err = e.db.QueryRowContext(ctx, endOfLane, lane).Scan(&end)
	return 0, end, err
}

// Read returns some messages from an offset on, and the log's end.
func (e *Embedded) Read(ctx context.Context, lane int, from int64) (records []chain.Record, end int64, err error) {
	if _, end, err = e.Bounds(ctx, lane); err != nil || from == end {
		return nil, end, err
	}
	if from > end {
		return nil, 0, ErrOutOfRange
	}
	rows, err := e.db.QueryContext(ctx, "SELECT position, message FROM log WHERE lane = ? AND position >= ? ORDER BY position", lane, from)
	if err != nil {
		return nil, 0, err
	}
	defer rows.Close()
	for bytes := 0; bytes < maxLaneBytes && rows.Next(); {
		var record chain.Record
		if err := rows.Scan(&record.Offset, &record.Value); err != nil {
			return nil, 0, err
		}
		records, bytes = append(records, record), bytes+len(record.Value)
	}
	return records, end, rows.Err()
}

// Tail is Read.
func (e *Embedded) Tail(ctx context.Context, lane int, from int64) (records []chain.Record, end int64, err error) {
	return e.Read(ctx, lane, from)
}

// Commit has nothing to do: there is no lag tool to inform.
func (*Embedded) Commit(context.Context, map[int]int64) error { return nil }
