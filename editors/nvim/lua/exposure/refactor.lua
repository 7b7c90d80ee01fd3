-- Edits that span files. Neovim would leave them half saved, and `u` knows one buffer only.
local server = require('exposure.server')

local M = {}

---What one change replaced: a file's place, or its lines.
---@class exposure.Step
---@field path string
---@field from? string Where a file or folder was.
---@field lines? string[] What a file held. With neither, there was no file.

---@class exposure.Refactoring
---@field title string
---@field steps exposure.Step[]
---@field result table<string, string[]> The lines that it left in each edited file.

---@type exposure.Refactoring[]
local history = {}

---@param path string
---@return string
local function short(path)
  return vim.fn.fnamemodify(path, ':~:.')
end

---@param path string
---@return integer
local function load(path)
  local bufnr = vim.fn.bufadd(path)
  vim.fn.bufload(bufnr)
  return bufnr
end

---@param bufnr integer
---@return string[]
local function lines_of(bufnr)
  return vim.api.nvim_buf_get_lines(bufnr, 0, -1, false)
end

---@param bufnr integer
local function save(bufnr)
  vim.api.nvim_buf_call(bufnr, function()
    vim.cmd('silent update ++p')
  end)
end

---Removes the folders that a path has left empty.
---@param path string
local function prune(path)
  for folder in vim.fs.parents(path) do
    if folder == vim.fn.getcwd() or not vim.uv.fs_rmdir(folder) then
      return
    end
  end
end

---@param from string
---@param to string
local function move(from, to)
  -- Silent, since two lines for each open file would ask the user to press Enter.
  vim.cmd(('silent call v:lua.vim.lsp.util.rename(%s, %s)'):format(vim.fn.string(from), vim.fn.string(to)))
  assert(vim.uv.fs_lstat(to) and not vim.uv.fs_lstat(from), 'cannot move ' .. short(from))
  prune(from)
end

---@param edit lsp.WorkspaceEdit
---@return table[]
local function changes_of(edit)
  local changes = vim.list_slice(edit.documentChanges or {})
  for uri, edits in pairs(edit.changes or {}) do
    table.insert(changes, { textDocument = { uri = uri, version = vim.NIL }, edits = edits })
  end
  return changes
end

---@param change table
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@param steps exposure.Step[]
---@return integer? bufnr The buffer whose text it edits.
local function make(change, encoding, steps)
  if change.kind == 'rename' then
    local from, to = vim.uri_to_fname(change.oldUri), vim.uri_to_fname(change.newUri)
    move(from, to)
    table.insert(steps, { path = to, from = from })
  elseif not change.kind then
    -- A new file comes with its text, and an empty folder goes by itself.
    local path = vim.uri_to_fname(change.textDocument.uri)
    local bufnr = load(path)
    local exists = vim.uv.fs_stat(path) or vim.bo[bufnr].modified
    table.insert(steps, { path = path, lines = exists and lines_of(bufnr) or nil })
    vim.lsp.util.apply_text_edits(change.edits, bufnr, encoding)
    return bufnr
  end
  return nil
end

---@param step exposure.Step
local function revert(step)
  if step.from then
    move(step.path, step.from)
  elseif step.lines then
    local bufnr = load(step.path)
    vim.api.nvim_buf_set_lines(bufnr, 0, -1, false, step.lines)
    save(bufnr)
  else
    vim.api.nvim_buf_delete(vim.fn.bufadd(step.path), { force = true })
    vim.fn.delete(step.path)
    prune(step.path)
  end
end

---Applies an edit and saves its files. If a part fails, the others are taken back.
---@param title string
---@param changes table[]
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@return boolean
local function apply(title, changes, encoding)
  local refactoring = { title = title, steps = {}, result = {} }
  local is_done, failure = pcall(function()
    local edited = {}
    for _, change in ipairs(changes) do
      edited[#edited + 1] = make(change, encoding, refactoring.steps)
    end
    for _, bufnr in ipairs(edited) do
      save(bufnr)
      refactoring.result[vim.api.nvim_buf_get_name(bufnr)] = lines_of(bufnr)
    end
  end)
  if is_done then
    table.insert(history, refactoring)
    vim.notify('Saved; :Exposure undo takes it back')
  else
    for step in vim.iter(refactoring.steps):rev() do
      pcall(revert, step)
    end
    server.report_error(('%s failed: %s'):format(title, failure))
  end
  return is_done
end

---Whether an edit does more than change the text of one open file, which `u` can undo.
---@param edit lsp.WorkspaceEdit
---@return boolean
function M.is_wide(edit)
  local changes = changes_of(edit)
  local only = #changes == 1 and changes[1].textDocument
  return #changes > 0 and not (only and vim.uri_to_bufnr(only.uri) == vim.api.nvim_get_current_buf())
end

---Applies any edit of the server.
---@param client vim.lsp.Client
---@param title string
---@param edit lsp.WorkspaceEdit
---@return boolean
function M.run(client, title, edit)
  if M.is_wide(edit) then
    return apply(title, changes_of(edit), client.offset_encoding)
  end
  vim.lsp.util.apply_workspace_edit(edit, client.offset_encoding)
  return true
end

---Moves a file or folder, and has what names it follow.
---@param from string
---@param to string As for `mv`, it may be the folder to move into.
function M.move(from, to)
  if vim.fn.isdirectory(to) == 1 then
    to = vim.fs.joinpath(to, vim.fs.basename(from))
  end
  if not vim.uv.fs_lstat(from) then
    return server.report_error(short(from) .. ' is not on the disk')
  elseif vim.uv.fs_lstat(to) then
    return server.report_error(short(to) .. ' exists')
  elseif vim.fs.relpath(from, to) then
    return server.report_error(('%s cannot move into itself'):format(short(from)))
  end
  local client = server.connect(from)
  if not client then
    return
  end
  local file = { oldUri = vim.uri_from_fname(from), newUri = vim.uri_from_fname(to) }
  local edit = server.ask(client, 'workspace/willRenameFiles', { files = { file } })
  if edit then
    local changes = changes_of(edit)
    table.insert(changes, { kind = 'rename', oldUri = file.oldUri, newUri = file.newUri })
    apply(('Move %s to %s'):format(short(from), short(to)), changes, client.offset_encoding)
  end
end

---@param refactoring exposure.Refactoring
---@return string?
local function obstacle(refactoring)
  for path, lines in pairs(refactoring.result) do
    local bufnr = load(path)
    vim.cmd.checktime(bufnr)
    if not vim.deep_equal(lines_of(bufnr), lines) then
      return short(path) .. ' has changed since'
    end
  end
  for _, step in ipairs(refactoring.steps) do
    if step.from and (vim.uv.fs_lstat(step.from) or not vim.uv.fs_lstat(step.path)) then
      return ('%s cannot go back to %s'):format(short(step.path), short(step.from))
    end
  end
  return nil
end

---Takes back the last edit, in all its files.
function M.undo()
  local last = history[#history]
  if not last then
    return server.report_error('there is nothing to undo')
  end
  local reason = obstacle(last)
  if reason then
    return server.report_error(('cannot undo "%s": %s'):format(last.title, reason))
  end
  table.remove(history)
  vim.iter(last.steps):rev():each(revert)
  vim.notify('Undone: ' .. last.title)
end

return M
