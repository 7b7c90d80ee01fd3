local M = {}

---@param answer { edit: lsp.WorkspaceEdit, uri: string }
---@param encoding 'utf-8'|'utf-16'|'utf-32'
local function apply(answer, encoding)
  local bufnr = vim.uri_to_bufnr(answer.uri)
  local was_modified = vim.bo[bufnr].modified
  vim.lsp.util.apply_workspace_edit(answer.edit, encoding)

  -- The command line reads the disk, so save; but the user's own unsaved changes are theirs to save.
  local saved = not was_modified
    and vim.api.nvim_buf_call(bufnr, function()
      return pcall(vim.cmd.write, { mods = { silent = true } })
    end)
  local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(bufnr), ':~:.')
  if saved then
    vim.notify('Accepted in ' .. name)
    return
  end
  if vim.fn.win_gotoid(vim.fn.bufwinid(bufnr)) == 0 then
    vim.cmd.sbuffer(bufnr)
  end
  vim.notify(('Accepted in %s, which is not saved yet'):format(name), vim.log.levels.WARN)
end

---The command behind the Accept quick fix. The protocol has no way for a server to ask for text.
---@param client vim.lsp.Client
---@param finding table As the server sent it.
function M.run(client, finding)
  vim.ui.input({ prompt = 'Why is this finding acceptable? ' }, function(input)
    local reason = vim.trim(input or '')
    if reason == '' then
      return
    end
    local params = vim.tbl_extend('force', finding, { reason = reason })
    require('exposure.server').request(client, 'exposure/accept', params, function(answer)
      apply(answer, client.offset_encoding)
    end)
  end)
end

return M
