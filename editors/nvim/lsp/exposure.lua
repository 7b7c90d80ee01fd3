---@param ctx { client_id: integer }
---@return vim.lsp.Client
local function client_of(ctx)
  return assert(vim.lsp.get_client_by_id(ctx.client_id), 'the server has stopped')
end

---@type vim.lsp.Config
return {
  cmd = { 'exposure', 'lsp' },
  filetypes = { 'markdown', 'mdc', 'toml', 'json', 'jsonc', 'yaml', 'text', 'rst', 'asciidoc' },
  root_dir = function(bufnr, on_dir)
    local root = require('exposure.root').find(bufnr)
    if root then
      on_dir(root)
    end
  end,
  init_options = { clientCommands = true, notifyChanges = true },
  before_init = function(params, config)
    -- Settings otherwise arrive after the first scan, which would then be for the wrong client or model.
    local settings = vim.tbl_get(config, 'settings', 'exposure') or {}
    params.initializationOptions = vim.tbl_extend('force', config.init_options, settings)
  end,
  -- File managers such as oil.nvim then ask for the edits of a move too.
  capabilities = { workspace = { fileOperations = { willRename = true } } },
  on_init = function(client)
    require('exposure.actions').intercept(client)
    vim.api.nvim_create_autocmd('BufEnter', {
      group = vim.api.nvim_create_augroup('exposure.status', {}),
      callback = function(event)
        require('exposure.status').visit(event.buf)
      end,
    })
  end,
  handlers = {
    ['textDocument/rename'] = function(err, edit, ctx)
      if err or not edit then
        return require('exposure.server').report_error(err and err.message or 'there is nothing to rename here')
      end
      require('exposure.refactor').run(client_of(ctx), 'Rename to ' .. ctx.params.newName, edit)
    end,
    ['workspace/applyEdit'] = function(_, params, ctx)
      return { applied = require('exposure.refactor').run(client_of(ctx), params.label or 'Edit', params.edit) }
    end,
    ['exposure/changed'] = function(_, _, ctx)
      require('exposure.status').refresh(ctx.client_id)
    end,
  },
  commands = {
    ['exposure.accept'] = function(command, ctx)
      require('exposure.accept').run(client_of(ctx), command.arguments[1] --[[@as table]])
    end,
    ['exposure.edit'] = function(command, ctx)
      require('exposure.refactor').run(client_of(ctx), command.title, command.arguments[1] --[[@as table]])
    end,
    ['exposure.report'] = function(command)
      require('exposure.report').open('report', command.arguments[1] --[[@as string]])
    end,
    ['exposure.why'] = function(command)
      require('exposure.report').open('why', command.arguments[1] --[[@as string]])
    end,
  },
}
