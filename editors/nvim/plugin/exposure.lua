if vim.g.loaded_exposure then
  return
end
vim.g.loaded_exposure = true

vim.api.nvim_create_user_command('Exposure', function(command)
  require('exposure.command').run(command.fargs, command.smods)
end, {
  desc = 'Show what a Claude Code or Codex session loads',
  nargs = '*',
  complete = function(lead, line, column)
    return require('exposure.command').complete(lead, line:sub(1, column))
  end,
})
