-- The rules for items. rules_items.go is the same in Go.
local function itemVerdict(outcome, item)
  return outcome .. '\t0\t' .. itemRecord(item)
end

local function changeItem(item, kind, actor, note)
  emit(item, kind, actor, item.id, note, itemRecord(item))
  return itemVerdict('done', item)
end

function rules.item(_, id)
  local item = getItem(id)
  return item and itemVerdict('done', item) or ITEM_NOT_FOUND
end

function rules.put(actor, id, _, stock, _, settings)
  local item = getItem(id)
  if item then
    if item.phase == 'c' then return itemVerdict('invalid_state', item) end
    if item.initial ~= stock then return itemVerdict('stock_conflict', item) end
    if item.settings == settings then return itemVerdict('done', item) end
  end
  if outboxFull then return OUTBOX_FULL end
  if item then
    applySettings(item, settings)
    return changeItem(item, 'U', actor, '')
  end
  item = {id = id, initial = stock, total = tonumber(stock), held = 0, sold = 0, phase = 'o'}
  applySettings(item, settings)
  items[id] = item
  newNames[#newNames + 1] = '0'
  newNames[#newNames + 1] = id
  changeItem(item, 'I', actor, '')
  return itemVerdict('created', item)
end

function rules.adjust(actor, id, expected, delta, key, rest)
  local item = getItem(id)
  if not item then return ITEM_NOT_FOUND end
  if item.phase == 'c' then return itemVerdict('invalid_state', item) end
  local field, request = id .. '\t\t' .. key, rest:match('^[^,]*')
  local first = get(requests, field)
  if first then return itemVerdict(first == request and 'replayed' or 'idempotency_key_reused', item) end
  if expected ~= '' and tonumber(expected) ~= item.total then return itemVerdict('stock_conflict', item) end
  if available(item) + delta < 0 then return itemVerdict('insufficient_stock', item) end
  if item.total + delta > 1e12 then return itemVerdict('invalid_field', item) end
  if outboxFull then return OUTBOX_FULL end
  item.total = item.total + delta
  set(requests, field, request)
  return changeItem(item, 'A', actor, delta .. ',' .. key .. ',' .. rest)
end

function rules.phase(actor, id, _, _, phase)
  local item = getItem(id)
  if not item then return ITEM_NOT_FOUND end
  if item.phase == phase then return itemVerdict('done', item) end
  if item.phase == 'c' or (phase == 'c' and item.held > 0) then return itemVerdict('invalid_state', item) end
  if outboxFull then return OUTBOX_FULL end
  item.phase, item.justClosed = phase, phase == 'c'
  return changeItem(item, phase:upper(), actor, '')
end
