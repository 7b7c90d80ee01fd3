local server = require('exposure.server')

local M = {}

---What reading a source file brings in.
---@class exposure.Read
---@field tokens integer
---@field overBudget boolean
---@field text string For a status line. Empty if it brings in nothing.
---@field detail string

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
---@field read? exposure.Read Only for a source file.

local INTERVAL_MS = 200

---@type table<integer, exposure.Status>
local latest = {}
---@type table<string, exposure.Read?>
local reads = {}
---@type table<integer, boolean>
local scheduled = {}

---@param client vim.lsp.Client
---@param path string
---@param on_done fun(status: exposure.Status)
local function ask(client, path, on_done)
  server.request(client, 'exposure/status', { uri = vim.uri_from_fname(path) }, function(status)
    status.error = status.error ~= vim.NIL and status.error or nil
    reads[path], status.read = status.read ~= vim.NIL and status.read or nil, nil
    latest[client.id] = status
    on_done(status)
  end)
end

local function redraw()
  vim.cmd.redrawstatus({ bang = true })
end

---Asks what reading a buffer's file brings in.
---@param bufnr integer
function M.visit(bufnr)
  local path = server.path_of(bufnr)
  local client = server.find(path)
  if client then
    ask(client, path, redraw)
  end
end

---@param client_id integer
local function fetch(client_id)
  scheduled[client_id] = nil
  local client = vim.lsp.get_client_by_id(client_id)
  if not client or client:is_stopped() then
    return
  end
  vim.iter(vim.fn.tabpagebuflist()):each(M.visit)
  ask(client, client.root_dir or vim.fn.getcwd(), function(status)
    vim.api.nvim_exec_autocmds('User', { pattern = 'ExposureStatus', modeline = false, data = status })
    redraw()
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

---@param path string
---@return exposure.Status?
function M.get(path)
  local client = server.find(path)
  local status = client and latest[client.id]
  return status and vim.tbl_extend('force', status, { read = reads[path] })
end

return M
