-- The rules for an order after its purchase. rules_orders.go is the same in Go.
local function parseOrder(id, record)
  local itemID, user, quantity, status, created, expires, previous, payment =
    record:match('^([^\t]*)\t([^\t]*)\t(%d+)\t(%a)\t(%d+)\t(%d+)\t(%d*)\t(.*)$')
  if not itemID then error('unreadable order record: ' .. id) end
  return {
    id = id, item = getItem(itemID), user = user, buyer = itemID .. '\t' .. user, quantity = quantity,
    status = status, created = created, expires = expires, previous = previous, payment = payment,
  }
end

local function orderRecord(order)
  return order.buyer .. '\t' .. order.quantity .. '\t' .. order.status .. '\t' .. order.created .. '\t' ..
    order.expires .. '\t' .. order.previous .. '\t' .. order.payment
end

local function orderVerdict(outcome, order)
  return outcome .. '\t0\t' .. order.id .. '\t' .. orderRecord(order)
end

-- held and sold are -1, 0 or 1: which way the order's units move in each counter.
local function changeOrder(order, kind, actor, status, held, sold)
  local item = order.item
  item.held, item.sold = item.held + held * order.quantity, item.sold + sold * order.quantity
  if held + sold ~= 0 and item.phase ~= 'c' then
    local units, latest, key = getBuyer(order.buyer)
    set(buyers, order.buyer, (units + (held + sold) * order.quantity) .. '\t' .. latest .. '\t' .. key)
  end
  if held < 0 then endedHolds[#endedHolds + 1] = order.id end
  order.status = status
  local record = orderRecord(order)
  set(orders, order.id, record)
  emit(item, kind, actor, order.id, '', record)
end

-- An order of a closed item, or its refused payments, may have left Redis. Its caller then asks the
-- books and brings a copy, which is good only if they had by then all that the purge has removed.
local function orderRule(rule)
  return function(actor, id, owner, copySeq, argument, copy)
    local record = get(orders, id)
    local order = record and parseOrder(id, record)
    if not order or (order.item and leavingRedis(order.item)) then
      local purged = purgedThrough()
      if copy == '' or tonumber(copySeq) < purged then return 'in_books\t' .. purged .. '\t' end
    end
    order = order or parseOrder(id, copy)
    if not order.item or (not record and order.item.phase ~= 'c') then return 'unsure\t0\t' end
    if owner ~= '' and owner ~= order.user then return 'order_not_found\t0\t' end
    local outcome = rule(order, actor, argument)
    return outcome == 'outbox_full' and OUTBOX_FULL or orderVerdict(outcome, order)
  end
end

rules.order = orderRule(function() return 'done' end)

local function canRetake(order)
  local item, quantity = order.item, tonumber(order.quantity)
  return item.phase ~= 'c' and available(item) >= quantity and (item.limit == 0 or getBuyer(order.buyer) + quantity <= item.limit)
end

rules.confirm = orderRule(function(order, actor, payment)
  -- A payment on the refund list may have been given back already, so it never buys anything later.
  local field = order.item.id .. '\t\t' .. order.id .. '\t' .. payment
  local refused = get(requests, field)
  if refused then return refused end

  local refunded = order.status == 'r' or order.status == 'R'
  if order.status == 'c' and payment == '' then return 'done' end
  if refunded and payment == '' then return 'invalid_state' end
  if (order.status == 'c' or refunded) and payment == order.payment then return 'done' end
  if outboxFull then return 'outbox_full' end

  if order.status == 'h' and now >= tonumber(order.expires) then changeOrder(order, 'e', 's', 'e', -1, 0) end
  local kind, held, sold
  if order.status == 'h' then
    kind, held, sold = 'c', -1, 1
  elseif order.status == 'e' and canRetake(order) then
    kind, held, sold = 't', 0, 1
  elseif order.status == 'c' and order.payment == '' then
    kind, held, sold = 'p', 0, 0
  end
  if kind then
    order.payment = payment
    changeOrder(order, kind, actor, 'c', held, sold)
    return 'done'
  end

  refused = 'invalid_state'
  if order.status == 'e' then refused = 'hold_expired' end
  if order.status == 'c' or refunded then refused = 'payment_conflict' end
  set(requests, field, refused)
  emit(order.item, 's', actor, order.id, refused .. ',' .. payment, orderRecord(order))
  return refused
end)

rules.cancel = orderRule(function(order, actor)
  if order.status == 'x' or order.status == 'e' then return 'done' end
  if order.status ~= 'h' then return 'invalid_state' end
  if outboxFull then return 'outbox_full' end
  changeOrder(order, 'x', actor, 'x', -1, 0)
  return 'done'
end)

rules.refund = orderRule(function(order, actor, status)
  if order.status == 'r' or order.status == 'R' then return 'done' end
  if order.status ~= 'c' then return 'invalid_state' end
  if outboxFull then return 'outbox_full' end
  changeOrder(order, 'r', actor, status, 0, status == 'R' and -1 or 0)
  return 'done'
end)

function rules.expire(actor, _, _, limit)
  if outboxFull then return OUTBOX_FULL end
  local due = redis.call('ZRANGEBYSCORE', HOLDS, '-inf', tostring(now), 'LIMIT', '0', limit)
  prefetch(orders, due)
  for _, id in ipairs(due) do
    local record = get(orders, id)
    local order = record and parseOrder(id, record)
    if order and order.item and order.status == 'h' then
      changeOrder(order, 'e', actor, 'e', -1, 0)
    else
      endedHolds[#endedHolds + 1] = id
    end
  end
  return 'done\t' .. #due .. '\t'
end
