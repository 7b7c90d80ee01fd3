local server = require('exposure.server')

local M = {}

local methods = { report = 'exposure/summary', show = 'exposure/show', why = 'exposure/why' }

---Enters this tab page's report window, opening one if need be.
---@param mods? vim.api.keyset.cmd.mods
local function enter_window(mods)
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    if vim.bo[vim.api.nvim_win_get_buf(window)].filetype == 'exposure' then
      return vim.api.nvim_set_current_win(window)
    end
  end
  vim.cmd.split({ mods = mods })
end

---@param name string
---@param path string
---@param text string
---@param mods? vim.api.keyset.cmd.mods
local function display(name, path, text, mods)
  enter_window(mods)
  local bufnr = vim.fn.bufadd('exposure://' .. name)
  vim.bo[bufnr].buftype = 'nofile'
  vim.bo[bufnr].bufhidden = 'wipe'
  vim.bo[bufnr].swapfile = false
  -- The text is a repository's, and must not set options.
  vim.bo[bufnr].modeline = false
  vim.api.nvim_win_set_buf(0, bufnr)
  vim.b[bufnr].exposure_path = path
  vim.bo[bufnr].modifiable = true
  vim.api.nvim_buf_set_lines(bufnr, 0, -1, false, vim.split(text, '\r?\n', { trimempty = true }))
  vim.bo[bufnr].modifiable = false
  vim.bo[bufnr].filetype = 'exposure'
end

---Shows one of the server's texts in a split.
---@param name 'report'|'show'|'why'
---@param uri string The file in question, or any path of the project.
---@param mods? vim.api.keyset.cmd.mods Where to put the split.
function M.open(name, uri, mods)
  local path = vim.uri_to_fname(uri)
  local client = server.connect(path)
  if client then
    server.request(client, methods[name], { uri = uri }, function(result)
      display(name, path, result.text, mods)
    end)
  end
end

return M
