-- Decides a batch, and appends what changed to the outbox as one entry. lock_path.go is the same in Go.
--
-- ARGV: the lane's token, the caller's field, its call number (empty for a batch of reads), the
--   outbox's limit in bytes, a nonce, the channel that wakes the relay (or empty), the operations.
-- Replies:
--   {'closed'}, {'format', found}: the lane cannot be used.
--   {'stale', token}: an old token or call number. Nothing changed, and the caller asks again.
--   {'ok', now, head's hash, is it logged, is the lane current, one line for each verdict,
--     the new entry if there is no channel: the relay is then in the caller's process}
local token, caller, number, outboxLimit, nonce, wakeChannel, operations = unpack(ARGV)

local format, state, laneToken, seq, head, written, knownServer, lastNumber =
  unpack(redis.call('HMGET', META, 'format', 'state', 'token', 'seq', 'hash', 'written', 'server', caller))
local refusal = unusable(format, state)
if refusal then return refusal end
if token ~= laneToken or (number ~= '' and lastNumber and tonumber(number) <= tonumber(lastNumber)) then
  return {'stale', laneToken}
end

local loggedHash, trimmed, checked = unpack(redis.call('HMGET', MARK, 'hash', 'trimmed', 'checked'))
outboxFull = written - trimmed >= tonumber(outboxLimit)

-- A restarted or promoted server has a new replication id, and perhaps a stale past. An entry
-- that only it can have made puts the question to the log before any verdict gets out.
local info = redis.pcall('INFO', 'replication')
local server = type(info) == 'string' and info:match('master_replid:(%x+)', info:find('master_replid:', 1, true)) or knownServer
if server ~= knownServer then events[1] = '-\ts\t\t' .. nonce .. '\t' end

local batch, size, buyerFields, purchases, itemIDs = {}, 0, {}, 0, {}
for kind, actor, subject, user, n, key, rest in operations:gmatch('(%a+)\t(.)\t([^\t]*)\t([^\t]*)\t([^\t]*)\t([^\t]*)\t([^\n]*)\n') do
  batch[size + 1], batch[size + 2], batch[size + 3], batch[size + 4] = rules[kind], actor, subject, user
  batch[size + 5], batch[size + 6], batch[size + 7] = n, key, rest
  size = size + 7
  if kind == 'buy' then
    purchases = purchases + 1
    buyerFields[purchases] = subject .. '\t' .. user
    if subject ~= itemIDs[#itemIDs] then itemIDs[#itemIDs + 1] = subject end
  end
end
prefetch(itemRecords, itemIDs)
prefetch(buyers, buyerFields)

local verdicts = {}
for i = 1, size, 7 do
  verdicts[(i + 6) / 7] = batch[i](batch[i + 1], batch[i + 2], batch[i + 3], batch[i + 4], batch[i + 5], batch[i + 6])
end

local changed, handed = #events > 0, ''
if changed or #endedHolds > 0 then
  -- Redis checks its memory only at a script's first write, so that one must be able to fail.
  -- Should a later one fail, the lane stays in this state and is rebuilt.
  redis.call('HSET', META, 'state', 'writing', caller, number ~= '' and number or lastNumber or '0')
  writeDraft(seq + 1)
  if changed then
    -- Lua hashes every string that it makes, so the body is never made by itself.
    local lines, previous = table.concat(events, '\n'), head
    seq, head = tostring(seq + 1), redis.sha1hex(previous .. nowText .. '\n' .. lines)
    local entry = seq .. '\t' .. previous .. '\t' .. head .. '\n' .. nowText .. '\n' .. lines
    redis.call('RPUSH', OUTBOX, entry)
    written = written + #entry
    if wakeChannel == '' then handed = entry else redis.pcall('PUBLISH', wakeChannel, META) end
  end
  redis.call('HSET', META, 'state', 'open', 'seq', seq, 'hash', head, 'written', tostring(written), 'server', server)
elseif number ~= '' then
  redis.call('HSET', META, caller, number)
end

local current = changed or math.abs(now - checked) <= 1000
return {'ok', nowText, head, head == loggedHash and '1' or '0', current and '1' or '0', table.concat(verdicts, '\n'), handed}
