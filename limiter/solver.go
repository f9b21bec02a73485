package limiter

import _ "embed"

// SolverScript is the JavaScript module with which a browser solves a challenge.
//
//go:embed solver.js
var SolverScript []byte
