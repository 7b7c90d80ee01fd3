local M = {}

---@class exposure.Status
---@field root string
---@field model string
---@field harness string
---@field startTokens integer
---@field startBudget integer 0 if there is none.
---@field overBudget boolean
---@field text string For a status line.
---@field detail string Several lines.
---@field error? lsp.Location Where the configuration is broken.

local INTERVAL_MS = 200

---@type table<integer, exposure.Status>
local latest = {}
---@type table<integer, boolean>
local scheduled = {}

---@param client_id integer
local function fetch(client_id)
  scheduled[client_id] = nil
  local client = vim.lsp.get_client_by_id(client_id)
  if not client or client:is_stopped() then
    return
  end
  require('exposure.server').request(client, 'exposure/status', vim.empty_dict(), function(status)
    status.error = status.error ~= vim.NIL and status.error or nil
    latest[client_id] = status
    vim.api.nvim_exec_autocmds('User', { pattern = 'ExposureStatus', modeline = false, data = status })
    vim.cmd.redrawstatus({ bang = true })
  end)
end

---Asks the server again. Throttled, since it reports a change on every keystroke.
---@param client_id integer
function M.refresh(client_id)
  if not scheduled[client_id] then
    scheduled[client_id] = true
    vim.defer_fn(function()
      fetch(client_id)
    end, INTERVAL_MS)
  end
end

---@param client_id integer
---@return exposure.Status?
function M.get(client_id)
  return latest[client_id]
end

return M
