local server = require('exposure.server')

local M = {}

local subcommands = { 'report', 'show', 'why', 'harness', 'model' }

local choices = {
  harness = { 'auto', 'claude', 'codex' },
  model = { 'auto', 'observed', 'ai-rulez' },
}

---@param key 'harness'|'model'
---@param value string
local function switch(key, value)
  if not vim.list_contains(choices[key], value) then
    return server.report_error(('%s takes one of: %s'):format(key, table.concat(choices[key], ', ')))
  end
  local client = server.connect(server.path_of(0))
  if client then
    client.settings = vim.tbl_deep_extend('force', client.settings, { exposure = { [key] = value } })
    client:notify('workspace/didChangeConfiguration', { settings = client.settings })
  end
end

---Runs `:Exposure`.
---@param args string[]
---@param mods? vim.api.keyset.cmd.mods
function M.run(args, mods)
  local name, argument = args[1] or 'report', table.concat(args, ' ', 2)
  if not vim.list_contains(subcommands, name) then
    server.report_error(('unknown subcommand "%s"; use one of: %s'):format(name, table.concat(subcommands, ', ')))
  elseif choices[name] then
    switch(name, argument)
  else
    local path = argument == '' and server.path_of(0) or vim.fs.normalize(vim.fs.abspath(argument))
    require('exposure.report').open(name, vim.uri_from_fname(path), mods)
  end
end

---@param lead string The word being completed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name = line:match('%u%l*%s+(%l+)%s')
  if name == 'why' then
    return vim.tbl_map(vim.fn.fnameescape, vim.fn.getcompletion(lead, 'file'))
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, name and (choices[name] or {}) or subcommands)
end

return M
