if vim.g.loaded_exposure then
  return
end
vim.g.loaded_exposure = true

-- Neovim has no filetype for Cursor's rules, and no server attaches without one. Any other rule for them wins.
local fallback = { 'markdown', { priority = -math.huge } }
vim.filetype.add({ pattern = { ['.*%.mdc'] = fallback, ['%.cursorrules'] = fallback } })

vim.api.nvim_create_user_command('Exposure', function(command)
  require('exposure.command').run(command.fargs, command.smods)
end, {
  desc = 'Show what a coding agent loads',
  nargs = '*',
  complete = function(lead, line, column)
    return require('exposure.command').complete(lead, line:sub(1, column))
  end,
})
