local server = require('exposure.server')

local M = {}

local methods = { report = 'exposure/summary', show = 'exposure/show', why = 'exposure/why' }

---This tab page's report window.
---@return integer?
local function find_window()
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.bo[vim.api.nvim_win_get_buf(window)].filetype == 'exposure'
  end)
end

---@param bufnr integer
---@param client vim.lsp.Client
---@param text string
local function fill(bufnr, client, text)
  local lines = vim.split(text, '\r?\n', { trimempty = true })
  local name = server.name_of(client.root_dir)
  if name then
    table.insert(lines, 1, ('==> project %s <=='):format(vim.fn.strtrans(name)))
  end
  vim.bo[bufnr].modifiable = true
  vim.api.nvim_buf_set_lines(bufnr, 0, -1, false, lines)
  vim.bo[bufnr].modifiable = false
end

---Brings the open report up to date. One about a whole project turns to the current file's.
local function follow()
  local window = find_window()
  if not window then
    return
  end
  local bufnr = vim.api.nvim_win_get_buf(window)
  local name, current = vim.b[bufnr].exposure_text, server.path_of(0)
  if name ~= 'why' and vim.bo.buftype == '' and server.find(current) then
    vim.b[bufnr].exposure_path = current
  end
  local path = server.path_of(bufnr)
  local client = server.find(path)
  if not client or not name then
    return
  end
  server.request(client, methods[name], { uri = vim.uri_from_fname(path) }, function(result)
    if vim.api.nvim_buf_is_valid(bufnr) and server.path_of(bufnr) == path then
      fill(bufnr, client, result.text)
    end
  end)
end

---Enters a report's buffer, in the report window or a new one.
---@param name string
---@param path string
---@param mods? vim.api.keyset.cmd.mods
---@return integer
local function enter(name, path, mods)
  local window = find_window()
  if window then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd.split({ mods = mods })
  end
  local bufnr = vim.fn.bufadd('exposure://' .. name)
  vim.bo[bufnr].buftype = 'nofile'
  vim.bo[bufnr].bufhidden = 'wipe'
  vim.bo[bufnr].swapfile = false
  -- The text is a repository's, and must not set options.
  vim.bo[bufnr].modeline = false
  vim.api.nvim_win_set_buf(0, bufnr)
  vim.b[bufnr].exposure_text = name
  vim.b[bufnr].exposure_path = path
  vim.bo[bufnr].filetype = 'exposure'

  local group = vim.api.nvim_create_augroup('exposure.report', {})
  vim.api.nvim_create_autocmd('User', { group = group, pattern = 'ExposureStatus', callback = follow })
  vim.api.nvim_create_autocmd('BufEnter', { group = group, callback = vim.schedule_wrap(follow) })
  return bufnr
end

---Shows one of the server's texts in a split. A broken configuration would make it wrong, so that is shown instead.
---@param name 'report'|'show'|'why'
---@param uri string The file in question, or any path of the project.
---@param mods? vim.api.keyset.cmd.mods Where to put the split.
function M.open(name, uri, mods)
  local path = vim.uri_to_fname(uri)
  local client = server.connect(path)
  if not client then
    return
  end
  server.request(client, 'exposure/status', { uri = uri }, function(status)
    if type(status.error) == 'table' then
      vim.lsp.util.show_document(status.error, client.offset_encoding, { reuse_win = true, focus = true })
      return server.report_error(status.detail)
    end
    server.request(client, methods[name], { uri = uri }, function(result)
      fill(enter(name, path, mods), client, result.text)
    end)
  end)
end

return M
