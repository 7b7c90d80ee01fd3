local server = require('exposure.server')

local M = {}

local ANSWER_TIMEOUT_MS = 2000

local subcommands = { 'report', 'show', 'why', 'fix', 'move', 'undo', 'harness', 'model', 'tokenizer' }

local settings = {
  harness = { 'auto' },
  model = { 'auto', 'observed', 'ai-rulez' },
  tokenizer = { 'auto', 'claude', 'claude-3', 'o200k', 'bytes' },
}

---The values of a setting. Only the server knows its clients.
---@param key string
---@param client? vim.lsp.Client
---@return string[]
local function choices(key, client)
  local values = vim.deepcopy(settings[key] or {})
  if key == 'harness' and client then
    ---@diagnostic disable-next-line: param-type-mismatch
    local answer = client:request_sync('exposure/clients', vim.empty_dict(), ANSWER_TIMEOUT_MS)
    for _, known in ipairs(vim.tbl_get(answer or {}, 'result', 'clients') or {}) do
      table.insert(values, known.harness)
    end
  end
  return values
end

---@param key string
---@param value string
local function switch(key, value)
  local client = server.connect(server.path_of(0))
  if not client then
    return
  end
  local values = choices(key, client)
  if not vim.list_contains(values, value) then
    return server.report_error(('%s takes one of: %s'):format(key, table.concat(values, ', ')))
  end
  client.settings = vim.tbl_deep_extend('force', client.settings, { exposure = { [key] = value } })
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
end

---@param path string
---@return string
local function absolute(path)
  return vim.fs.normalize(vim.fs.abspath(path), { expand_env = false })
end

---@param from? string
---@param to? string Without it, the current file moves to `from`.
---@param extra? string
local function move(from, to, extra)
  local is_file = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) ~= ''
  if not from or extra or not (to or is_file) then
    return server.report_error('use :Exposure move [from] {to}')
  end
  require('exposure.refactor').move(to and absolute(from) or server.path_of(0), absolute(to or from))
end

---Runs `:Exposure`.
---@param args string[]
---@param mods? vim.api.keyset.cmd.mods
function M.run(args, mods)
  local name, argument = args[1] or 'report', table.concat(args, ' ', 2)
  if not vim.list_contains(subcommands, name) then
    server.report_error(('unknown subcommand "%s"; use one of: %s'):format(name, table.concat(subcommands, ', ')))
  elseif settings[name] then
    switch(name, argument)
  elseif name == 'fix' then
    vim.notify(require('exposure').fix() and 'Applied the safe fixes' or 'This file has no safe fix')
  elseif name == 'move' then
    move(unpack(args, 2))
  elseif name == 'undo' then
    require('exposure.refactor').undo()
  else
    local path = argument == '' and server.path_of(0) or absolute(argument)
    require('exposure.report').open(name, vim.uri_from_fname(path), mods)
  end
end

---@param lead string The word being completed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name = line:match('%u%l*%s+(%l+)%s')
  if name == 'why' or name == 'move' then
    return vim.tbl_map(vim.fn.fnameescape, vim.fn.getcompletion(lead, 'file'))
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, name and choices(name, server.find(server.path_of(0))) or subcommands)
end

return M
