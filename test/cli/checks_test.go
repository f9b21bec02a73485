package cli_test

import (
	"database/sql"
	"testing"

	_ "github.com/go-sql-driver/mysql"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/testenv"
	"flashsale/internal/wire"
)

func TestChecksOfAHealthyService(t *testing.T) {
	t.Parallel()
	s := embedded(t)
	s.ok("item", "put", "later", "--stock", "5", "--starts-at", "2099-01-01T20:00:00Z")
	s.ok("item", "put", "mug", "--stock", "5")
	s.buy("mug", "ann")
	s.settle("mug")

	assert.Contains(t, s.ok("audit"), "agree")
	assert.Regexp(t, `Redis +5 +4 +0 +1\nMySQL +5 +4 +0 +1\n`, s.ok("audit", "mug"))
	assert.Regexp(t, `later +Thu 2099-01-01 20:00:00 UTC +Fri 2099-01-02 05:00:00 JST`, s.ok("doctor", "--timezone", "Asia/Tokyo"))
	assert.NotEmpty(t, decode[wire.Diagnosis](s, "doctor").Findings)
	assert.Contains(t, s.fails("skip-log", "--lane", "0", "--accept-loss"), "invalid_state")
}

func TestAuditRepairsOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	servers := testenv.Shared(t)
	s := onServers(t, servers)
	s.ok("item", "put", "mug", "--stock", "5")
	s.settle("mug")
	db, err := sql.Open("mysql", servers.MySQL)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), "UPDATE items SET stock = 3")
	require.NoError(t, err)

	assert.Regexp(t, `mug: .*3`, s.fails("audit"))
	assert.Regexp(t, `MySQL +5 +3 `, s.fails("audit", "mug"))
	assert.Contains(t, s.ok("audit", "--repair"), "Rebuilt lane")
	s.ok("audit")
}

func TestDoctorFailsOnARedisThatEvicts(t *testing.T) {
	t.Parallel()
	servers := testenv.Shared(t)
	server := testenv.StartRedis(t)
	servers.Redis = server.URL
	s := onServers(t, servers)
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer rdb.Close()
	require.NoError(t, rdb.ConfigSet(t.Context(), "maxmemory", "1gb").Err())
	require.NoError(t, rdb.ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru").Err())

	assert.Regexp(t, `failure .*allkeys-lru.*\n +Remedy: `, s.fails("doctor"))
}
