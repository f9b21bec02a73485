package wire

import "time"

// Pipeline is the state of the way from Redis to the books.
type Pipeline struct {
	Lanes []Lane `json:"lanes"`
	// Processes counts the live processes of each role.
	Processes map[string]int `json:"processes"`
	// DeductionPath is "lua" or "lock", in the process that answers.
	DeductionPath string `json:"deduction_path"`
	// Audit is nil until a live process has audited all lanes.
	Audit *AuditSummary `json:"audit"`
}

// Lane is one lane's backlog. While it is not open, Problem says why, and what Redis would tell is zero.
type Lane struct {
	Lane    int    `json:"lane"`
	Open    bool   `json:"open"`
	Problem string `json:"problem,omitempty"`
	Halted  string `json:"halted,omitempty"`
	// Checked is true if the lane was checked against the log within the last second.
	Checked       bool  `json:"checked"`
	OutboxEntries int64 `json:"outbox_entries"`
	// OutboxFill is the share of the outbox's bytes that is in use.
	OutboxFill        float64 `json:"outbox_fill"`
	UnrecordedEntries int64   `json:"unrecorded_entries"`
	// LagSeconds is the age of the oldest entry that is not in the books, logged or not.
	LagSeconds         float64 `json:"lag_seconds"`
	OverdueHoldSeconds float64 `json:"overdue_hold_seconds"`
	// Rebuilds counts those that the live processes have done.
	Rebuilds int64 `json:"rebuilds"`
}

// AuditSummary is the outcome of an audit of all lanes.
type AuditSummary struct {
	At             time.Time `json:"at"`
	Differences    int       `json:"differences"`
	UncheckedLanes int       `json:"unchecked_lanes"`
}

// Answers is one second's answers to purchases, at all instances, by code.
type Answers struct {
	At     time.Time        `json:"at"`
	Counts map[string]int64 `json:"counts"`
}
