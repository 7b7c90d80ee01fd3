local M = {}

---The server's figures for a buffer's project. It never waits: nil until the first answer is in.
---@param bufnr? integer The current buffer by default.
---@return exposure.Status?
function M.status(bufnr)
  return require('exposure.status').get(require('exposure.server').path_of(bufnr or 0))
end

---Start tokens against the budget, or an empty string outside a project. Among several, it names the project.
---For a source file, it adds what reading that brings in.
---@param bufnr? integer The current buffer by default.
---@return string
function M.statusline(bufnr)
  local status = M.status(bufnr)
  if not status then
    return ''
  end
  local name = require('exposure.server').name_of(status.root)
  local read = status.read and status.read.text or ''
  local text = read == '' and status.text or ('%s, %s'):format(status.text, read)
  return name and ('%s: %s'):format(name, text) or text
end

---Applies the safe fixes of a buffer, and waits for them.
---@param bufnr? integer The current buffer by default.
---@return boolean had_any
function M.fix(bufnr)
  return require('exposure.actions').fix_all(bufnr or 0)
end

return M
