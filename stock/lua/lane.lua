-- The start of every script: the lane's keys, in the order of keys.go, and the check that it is open.
local META, MARK, ITEMS, NAMES, ORDERS, BUYERS, REQUESTS, HOLDS, CLOSING, OUTBOX, RECENT = unpack(KEYS)
local FORMAT = '1'

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- Returns the reply for a lane that cannot be used. The first nine keys of an open lane always
-- exist, so a missing one was evicted or deleted, and must not pass for an empty one.
local function unusable(format, state)
  if format and format ~= FORMAT then
    return {'format', format}
  end
  if state ~= 'open' or redis.call('EXISTS', unpack(KEYS, 1, 9)) ~= 9 then
    return {'closed'}
  end
end
