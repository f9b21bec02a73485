-- The rules for buying, and for listing what a buyer bought. rules_purchase.go is the same in Go.
-- A buyer's record is "units latest-order its-key"; the keys of earlier orders are in REQUESTS.
local function getBuyer(field)
  local record = get(buyers, field)
  if not record then return 0, '', '' end
  local units, latest, key = record:match('^(%-?%d+)\t(%d+)\t(.*)$')
  return tonumber(units), latest, key
end

local function replay(id, quantity)
  local record = get(orders, id)
  local same = record:match('^[^\t]*\t[^\t]*\t(%d+)') == quantity
  return (same and 'replayed' or 'idempotency_key_reused') .. '\t0\t' .. id .. '\t' .. record
end

function rules.buy(actor, itemID, user, quantity, key, id)
  local item = getItem(itemID)
  if not item then return ITEM_NOT_FOUND end
  if item.phase == 'c' then return 'sale_ended\t0\t' end

  local buyer = itemID .. '\t' .. user
  local units, latest, latestKey = getBuyer(buyer)
  if latest ~= '' then
    local first = key == latestKey and latest or get(requests, buyer .. '\t' .. key)
    if first then return replay(first, quantity) end
  end

  if item.ends ~= 0 and now >= item.ends then return 'sale_ended\t0\t' end
  if item.phase == 'p' then return 'sale_paused\t0\t' end
  if now < item.starts then return 'sale_not_started\t' .. item.starts .. '\t' end
  if id == '!' then return 'challenge_required\t0\t' end
  local wanted, left = tonumber(quantity), available(item)
  if item.limit ~= 0 and units + wanted > item.limit then return 'limit_exceeded\t0\t' end
  if left <= 0 then return 'sold_out\t0\t' end
  if left <= item.withheld then return 'sale_not_started\t' .. item.nextWave .. '\t' end
  if left - item.withheld < wanted then return 'insufficient_stock\t' .. item.nextWave .. '\t' end
  if outboxFull then return OUTBOX_FULL end
  if id == '' then return 'no_order_id\t0\t' end

  if not item.newOrder then -- Turning numbers into text is dear, so it is done once a batch.
    item.expires = item.hold == 0 and '0' or tostring(now + item.hold * 1000)
    item.newOrder = (item.hold == 0 and '\tc\t' or '\th\t') .. nowText .. '\t' .. item.expires .. '\t'
  end
  if item.hold == 0 then
    item.sold = item.sold + wanted
  else
    item.held = item.held + wanted
    newHolds[#newHolds + 1] = item.expires
    newHolds[#newHolds + 1] = id
  end
  if latest ~= '' then set(requests, buyer .. '\t' .. latestKey, latest) end
  set(buyers, buyer, (units == 0 and quantity or units + wanted) .. '\t' .. id .. '\t' .. key)
  local record = buyer .. '\t' .. quantity .. item.newOrder .. latest .. '\t'
  set(orders, id, record)
  emit(item, 'b', actor, id, key, record)
  return 'created\t0\t' .. id .. '\t' .. record
end

local function purgedThrough()
  return tonumber(redis.call('HGET', META, 'purged'))
end

-- Has the purge begun to remove this item's records?
local function leavingRedis(item)
  return item.phase == 'c' and not item.justClosed and not (redis.call('HGET', CLOSING, item.id) or ''):find('w')
end

function rules.list(_, itemID, user, limit, after)
  local item = getItem(itemID)
  if not item then return ITEM_NOT_FOUND end
  if leavingRedis(item) then
    return 'in_books\t' .. math.max(tonumber(redis.call('HGET', CLOSING, itemID) or '0'), purgedThrough()) .. '\t'
  end
  local buyer = itemID .. '\t' .. user
  local function previous(record) return record:match('(%d*)\t[^\t]*$') end
  local _, id = getBuyer(buyer)
  if after ~= '' then
    local record = get(orders, after)
    if not record or record:sub(1, #buyer + 1) ~= buyer .. '\t' then return 'invalid_field\t0\t' end
    id = previous(record)
  end
  local found = {}
  while id ~= '' and #found < tonumber(limit) do
    local record = get(orders, id)
    found[#found + 1] = id .. '\t' .. record
    id = previous(record)
  end
  return 'done\t0\t' .. table.concat(found, '\r')
end
