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
  handlers = {
    ['exposure/changed'] = function(_, _, ctx)
      require('exposure.status').refresh(ctx.client_id)
    end,
  },
  commands = {
    ['exposure.accept'] = function(command, ctx)
      local client = assert(vim.lsp.get_client_by_id(ctx.client_id), 'the server has stopped')
      require('exposure.accept').run(client, command.arguments[1] --[[@as table]])
    end,
    ['exposure.report'] = function(command)
      require('exposure.report').open('report', command.arguments[1] --[[@as string]])
    end,
    ['exposure.why'] = function(command)
      require('exposure.report').open('why', command.arguments[1] --[[@as string]])
    end,
  },
}
