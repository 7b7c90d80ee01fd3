local refactor = require('exposure.refactor')
local server = require('exposure.server')

local M = {}

---Turns an action that spans files into a command, so that the plugin applies its edit.
---@param action lsp.CodeAction
local function divert(action)
  if action.edit and not action.command and refactor.is_wide(action.edit) then
    local arguments = { action.edit } --[[@as lsp.LSPAny[] ]]
    action.command, action.edit = { title = action.title, command = 'exposure.edit', arguments = arguments }, nil
  end
end

---Has each code action of a client pass through `divert`. Neovim has no handler for them that could be replaced.
---@param client vim.lsp.Client
function M.intercept(client)
  local request = client.request
  ---@diagnostic disable-next-line: duplicate-set-field
  client.request = function(self, method, params, handler, ...)
    if not handler or (method ~= 'textDocument/codeAction' and method ~= 'codeAction/resolve') then
      return request(self, method, params, handler, ...)
    end
    return request(self, method, params, function(err, result, ...)
      vim.iter(vim.islist(result) and result or { result }):each(divert)
      return handler(err, result, ...)
    end, ...)
  end
end

---Applies the safe fixes of a buffer. It waits for them, so that it can run before a write.
---@param bufnr integer
---@return boolean had_any
function M.fix_all(bufnr)
  local client = vim.lsp.get_clients({ name = 'exposure', bufnr = bufnr })[1]
  local top = { line = 0, character = 0 }
  local actions = client
    and server.ask(client, 'textDocument/codeAction', {
      textDocument = { uri = vim.uri_from_bufnr(bufnr) },
      range = { start = top, ['end'] = top },
      context = { diagnostics = {}, only = { 'source.fixAll.exposure' } },
    })
  local action = actions and actions[1]
  if not client or not action then
    return false
  end
  return refactor.run(client, action.title, action.edit or action.command.arguments[1])
end

return M
