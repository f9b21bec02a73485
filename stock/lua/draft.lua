-- A batch is decided on a draft and written at the end, since Redis does not roll a script back.
local CHUNK = 1000 -- unpack has a limit
local nowText = tostring(now)

local function callChunked(command, key, values)
  for first = 1, #values, CHUNK do
    redis.call(command, key, unpack(values, first, math.min(first + CHUNK - 1, #values)))
  end
end

local function newHash(key)
  return {key = key, values = {}, writes = {}, written = 0}
end

local itemRecords, orders, buyers, requests = newHash(ITEMS), newHash(ORDERS), newHash(BUYERS), newHash(REQUESTS)

local function prefetch(hash, fields)
  if #fields == 0 then return end
  local found, values = redis.call('HMGET', hash.key, unpack(fields)), hash.values
  for i = 1, #fields do
    local field = fields[i]
    if values[field] == nil then values[field] = found[i] or false end
  end
end

local function get(hash, field)
  local value = hash.values[field]
  if value == nil then
    value = redis.call('HGET', hash.key, field) or false
    hash.values[field] = value
  end
  return value
end

local function set(hash, field, value)
  hash.values[field] = value
  local writes, n = hash.writes, hash.written
  writes[n + 1] = field
  writes[n + 2] = value
  hash.written = n + 2
end

local items, changedItems, newNames, newHolds, endedHolds, events = {}, {}, {}, {}, {}, {}
local outboxFull

local function applySettings(item, settings)
  local limit, hold, starts, ends, waves = settings:match('^(%d+)\t(%d+)\t(%d+)\t(%d+)\t([^\t]*)\t')
  item.settings = settings
  item.limit, item.hold, item.starts, item.ends = tonumber(limit), tonumber(hold), tonumber(starts), tonumber(ends)
  item.withheld, item.nextWave, item.newOrder = 0, 0, false
  if waves == '' then return end
  for at, units in waves:gmatch('(%d+):(%d+)') do
    if tonumber(at) > now then
      item.withheld = item.withheld + tonumber(units)
      if item.nextWave == 0 then item.nextWave = tonumber(at) end
    end
  end
end

local function getItem(id)
  local item = items[id]
  if item == nil then
    local record = get(itemRecords, id)
    item = false
    if record then
      local initial, total, held, sold, phase, settings = record:match('^(%d+)\t(%-?%d+)\t(%-?%d+)\t(%-?%d+)\t(%a)\t(.*)$')
      if not initial then error('unreadable item record: ' .. id) end
      item = { -- With room for every field, since growing a table is dear.
        id = id, initial = initial, total = tonumber(total), held = tonumber(held), sold = tonumber(sold), phase = phase,
        settings = '', limit = 0, hold = 0, starts = 0, ends = 0, withheld = 0, nextWave = 0, newOrder = false, expires = '', changed = false,
      }
      applySettings(item, settings)
    end
    items[id] = item
  end
  return item
end

local function available(item)
  return item.total - item.held - item.sold
end

local function itemRecord(item)
  return item.initial .. '\t' .. item.total .. '\t' .. item.held .. '\t' .. item.sold .. '\t' .. item.phase .. '\t' .. item.settings
end

local function emit(item, kind, actor, subject, note, record)
  events[#events + 1] = kind .. '\t' .. actor .. '\t' .. subject .. '\t' .. note .. '\t' .. record
  if not item.changed then
    item.changed = true
    changedItems[#changedItems + 1] = item
  end
end

local function writeDraft(seq)
  local records = {}
  for _, item in ipairs(changedItems) do
    records[#records + 1] = item.id
    records[#records + 1] = itemRecord(item)
    if item.phase == 'c' then
      -- The purge waits until the books have this entry. "w" says that it has removed nothing yet.
      local whole = item.justClosed or (redis.call('HGET', CLOSING, item.id) or ''):find('w')
      redis.call('HSET', CLOSING, item.id, seq .. (whole and 'w' or ''))
    end
  end
  callChunked('HSET', ITEMS, records)
  callChunked('ZADD', NAMES, newNames)
  callChunked('HSET', ORDERS, orders.writes)
  callChunked('HSET', BUYERS, buyers.writes)
  callChunked('HSET', REQUESTS, requests.writes)
  callChunked('ZADD', HOLDS, newHolds)
  callChunked('ZREM', HOLDS, endedHolds)
end

-- Each rule takes an operation's (actor, subject, user, number, key, rest), as op.go lays them
-- out, and returns its verdict: "outcome number body", separated by tabs.
local rules = {}
local OUTBOX_FULL, ITEM_NOT_FOUND = 'outbox_full\t0\t', 'item_not_found\t0\t'
