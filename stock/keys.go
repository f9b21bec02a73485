package stock

import (
	"math/bits"
	"slices"
	"strconv"

	"flashsale/internal/sale"
)

// format is the version of the keys below. lua/lane.lua names it too.
const format = "1"

// keys are one lane's Redis keys. The set is fixed, so every script can declare all of them.
type keys struct {
	meta     string // hash: state, token, head, and each process's latest call number
	mark     string // hash: how far the log has come, and when that was checked
	items    string // hash: item id to record
	names    string // sorted set of item ids, for paging
	orders   string // hash: order id to record
	buyers   string // hash: "item user" to units, latest order and its key
	requests string // hash: earlier idempotency keys, and payments on the refund list
	holds    string // sorted set of held orders, by deadline
	closing  string // hash: closed items whose records wait for the purge
	outbox   string // list of unlogged entries
	recent   string // list of the latest logged hashes

	batchLock, rebuildLock string
}

func newKeys(namespace string, lane int) keys {
	p := namespace + ":{" + laneTag(lane) + "}:"
	return keys{
		p + "meta", p + "mark", p + "items", p + "names", p + "orders", p + "buyers", p + "requests", p + "holds", p + "closing",
		p + "outbox", p + "recent", p + "lock:batch", p + "lock:rebuild",
	}
}

// all is in the order that lua/lane.lua expects.
func (k *keys) all() []string {
	return []string{k.meta, k.mark, k.items, k.names, k.orders, k.buyers, k.requests, k.holds, k.closing, k.outbox, k.recent}
}

// permanent are the keys that exist for as long as the lane is open; each holds an empty member to that end.
func (k *keys) permanent() []string { return k.all()[:9] }

// guarded are the keys that a transaction watches. Writing to one that was evicted since it was read
// would make it anew, and hide the loss. The mark is left out, since the relay changes it all the time.
func (k *keys) guarded() []string {
	return slices.DeleteFunc(k.permanent(), func(key string) bool { return key == k.mark })
}

func buyerField(itemID, userID string) string { return itemID + "\t" + userID }

func purchaseField(itemID, userID, key string) string { return itemID + "\t" + userID + "\t" + key }

func adjustmentField(itemID, key string) string { return itemID + "\t\t" + key }

func paymentField(itemID, orderID, escapedPayment string) string {
	return itemID + "\t\t" + orderID + "\t" + escapedPayment
}

// laneTag is "lane.n", where n is the first number that puts the lane in its own 1,024th of a
// cluster's slots. The parts are dealt in bit-reversed order, so any number of lanes spreads
// evenly over primaries that hold even ranges.
func laneTag(lane int) string {
	const slotsPerPart = 16384 / sale.MaxLanes
	part := int(bits.Reverse16(uint16(lane))) * sale.MaxLanes >> 16
	for n := 0; ; n++ {
		if tag := strconv.Itoa(lane) + "." + strconv.Itoa(n); slot(tag)/slotsPerPart == part {
			return tag
		}
	}
}

// slot is Redis Cluster's CRC-16 of a hash tag.
func slot(tag string) int {
	var crc uint16
	for _, b := range []byte(tag) {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*0x1021
		}
	}
	return int(crc % 16384)
}
