package service

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzCursor(f *testing.F) {
	f.Add(makeCursor(refundCursor, []int64{1_800_000_000_000, 1 << 62}, "pay-1"))
	f.Add(makeCursor(refundCursor, []int64{1, -1}, ""))
	f.Add(makeCursor(refundCursor, []int64{1}, ""))
	f.Add(makeCursor(0xff, []int64{1, 2}, ""))
	f.Add("not base64!")
	f.Fuzz(func(t *testing.T, cursor string) {
		numbers, text := make([]int64, 2), ""
		if err := (PageRequest{Cursor: cursor}).read(refundCursor, numbers, &text); err != nil {
			require.ErrorIs(t, err, errCursor)
			return
		}
		require.GreaterOrEqual(t, min(numbers[0], numbers[1]), int64(0))
		page, sameNumbers, sameText := PageRequest{Cursor: makeCursor(refundCursor, numbers, text)}, make([]int64, 2), ""
		require.NoError(t, page.read(refundCursor, sameNumbers, &sameText))
		require.Equal(t, numbers, sameNumbers)
		require.Equal(t, text, sameText)
		require.ErrorIs(t, page.read(searchCursor, sameNumbers, &sameText), errCursor, "a cursor of another list or format")
	})
}
