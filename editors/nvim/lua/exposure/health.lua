local M = {}

local TIMEOUT_MS = 5000

local function check_program()
  local cmd = vim.lsp.config.exposure.cmd
  if type(cmd) ~= 'table' then
    return vim.health.info('`cmd` is a function, so the program is not checked')
  end
  local advice = 'Put `exposure` on PATH, or name it in `cmd`: |exposure-settings|'
  local path = vim.fn.exepath(cmd[1])
  if path == '' then
    return vim.health.error(('`%s` is not an executable program'):format(cmd[1]), advice)
  end
  local version = vim.trim(vim.system({ path, '--version' }):wait(TIMEOUT_MS).stdout or '')
  if vim.startswith(version, 'exposure ') then
    vim.health.ok(('%s at %s'):format(version, path))
  else
    vim.health.error(('%s is another program'):format(path), advice)
  end
end

local function check_projects()
  local clients = vim.lsp.get_clients({ name = 'exposure' })
  if #clients == 0 then
    vim.health.info('No server is running. One starts when you open a file such as CLAUDE.md.')
  end
  for _, client in ipairs(clients) do
    ---@diagnostic disable-next-line: param-type-mismatch
    local answer = client:request_sync('exposure/status', vim.empty_dict(), TIMEOUT_MS)
    if answer and answer.result then
      vim.health.ok(('%s\n%s'):format(client.root_dir, answer.result.detail))
    else
      vim.health.error(('%s: the server does not answer'):format(client.root_dir), 'See ' .. vim.lsp.log.get_filename())
    end
  end
end

function M.check()
  vim.health.start('Setup')
  if vim.fn.has('nvim-0.12') == 0 then
    return vim.health.error('Neovim 0.12 or later is required')
  end
  check_program()
  if vim.lsp.is_enabled('exposure') then
    vim.health.ok('The server is enabled')
  else
    vim.health.warn('The server is not enabled', "Add `vim.lsp.enable('exposure')` to your configuration")
  end

  vim.health.start('Projects')
  check_projects()
end

return M
