-- Records how far the log has come, trims the outbox that far, and returns what is still to be
-- logged. markWatched in mark.go is the same in Go.
--
-- ARGV: the token under which the relay read the log (or empty), the log's offset, seq and hash,
--   when it was read, the channel that announces logged hashes (or empty), the most bytes to return.
-- Replies:
--   {'closed'}, {'format', found}: the lane cannot be used.
--   {'ok', token, offset, seq, hash, now, is a hold due, the seq it was built from, entries...}
local token, offset, seq, hash, checkedAt, channel, maxBytes = unpack(ARGV)
local RECENT_HASHES, MAX_ENTRIES = 512, 256

local format, state, laneToken, headSeq, base = unpack(redis.call('HMGET', META, 'format', 'state', 'token', 'seq', 'base'))
local refusal = unusable(format, state)
if refusal then return refusal end

local markOffset, markSeq, markHash, trimmed = unpack(redis.call('HMGET', MARK, 'offset', 'seq', 'hash', 'trimmed'))

local function close()
  redis.call('HDEL', META, 'state')
  redis.call('HDEL', MARK, 'checked')
  return {'closed'}
end

if redis.call('LLEN', OUTBOX) ~= headSeq - markSeq then return close() end

if token == laneToken and tonumber(offset) >= tonumber(markOffset) then
  local count, hashes = seq - markSeq, {}
  if count > 0 then
    for i, entry in ipairs(redis.call('LRANGE', OUTBOX, 0, count - 1)) do
      hashes[i] = entry:match('^%d+\t%x+\t(%x+)')
      trimmed = trimmed + #entry
    end
  end
  -- The log's head is neither the marked one nor in the outbox: this Redis has another past.
  if hash ~= (count == 0 and markHash or hashes[count]) then return close() end

  -- A first write that frees memory lets the rest through when Redis is full.
  redis.call('LTRIM', OUTBOX, count, -1)
  redis.call('HSET', MARK, 'offset', offset, 'seq', seq, 'hash', hash, 'trimmed', tostring(trimmed), 'checked', checkedAt)
  if count > 0 then
    redis.call('RPUSH', RECENT, unpack(hashes, math.max(1, count - RECENT_HASHES + 1), count))
    redis.call('LTRIM', RECENT, -RECENT_HASHES, -1)
    if channel ~= '' then redis.pcall('PUBLISH', channel, META .. ' ' .. table.concat(hashes, ' ')) end
  end
  markOffset, markSeq, markHash = offset, seq, hash
end

local dueHold = redis.call('ZRANGEBYSCORE', HOLDS, '-inf', tostring(now), 'LIMIT', '0', '1')
local reply, bytes = {'ok', laneToken, markOffset, markSeq, markHash, tostring(now), tostring(#dueHold), base}, 0
for i = 0, math.min(headSeq - markSeq, MAX_ENTRIES) - 1 do
  local entry = redis.call('LINDEX', OUTBOX, i)
  bytes = bytes + #entry + 2
  if i > 0 and bytes > tonumber(maxBytes) then break end
  reply[#reply + 1] = entry
end
return reply
