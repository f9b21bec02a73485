//go:build race

package limiter

const underRace = true
