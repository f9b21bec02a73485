package main

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnEmptyFilterIsWrongUsage(t *testing.T) {
	for _, args := range [][]string{
		{"orders", "export", "--user"}, {"orders", "list", "--from"}, {"orders", "refunds", "--item"}, {"events", "--type"},
	} {
		var output bytes.Buffer
		assert.Equal(t, 2, run(t.Context(), append(args, "", "--admin-token", "unused"), &streams{nil, &output, &output}), args)
		assert.Contains(t, output.String(), args[len(args)-1]+": is empty")
	}
}
