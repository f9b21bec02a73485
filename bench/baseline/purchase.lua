-- One purchase, with the checks and the records of stock/lua/purchase.lua, and no outbox.
local ITEM, BUYERS, ORDERS, REQUESTS, HOLDS = unpack(KEYS)
local buyer, quantity, key, id = unpack(ARGV)

local total, held, limit, hold, starts, ends, paused =
  unpack(redis.call('HMGET', ITEM, 'total', 'held', 'limit', 'hold', 'starts', 'ends', 'paused'))
if not total then return {'item_not_found'} end

local units, latest, latestKey = 0, nil, nil
local known = redis.call('HGET', BUYERS, buyer)
if known then
  units, latest, latestKey = known:match('^(%d+)\t(%d+)\t(.*)$')
  local first = key == latestKey and latest or redis.call('HGET', REQUESTS, buyer .. '\t' .. key)
  if first then return {first, redis.call('HGET', ORDERS, first)} end
end

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
if ends ~= '0' and now >= tonumber(ends) then return {'sale_ended'} end
if paused == '1' then return {'sale_paused'} end
if now < tonumber(starts) then return {'sale_not_started'} end
if limit ~= '0' and units + quantity > tonumber(limit) then return {'limit_exceeded'} end
if total - held < tonumber(quantity) then return {'sold_out'} end

local expires = tostring(now + hold * 1000)
local record = buyer .. '\t' .. quantity .. '\t' .. now .. '\t' .. expires
redis.call('HINCRBY', ITEM, 'held', quantity)
if latest then redis.call('HSET', REQUESTS, buyer .. '\t' .. latestKey, latest) end
redis.call('HSET', BUYERS, buyer, (known and units + quantity or quantity) .. '\t' .. id .. '\t' .. key)
redis.call('HSET', ORDERS, id, record)
redis.call('ZADD', HOLDS, expires, id)
return {id, record}
