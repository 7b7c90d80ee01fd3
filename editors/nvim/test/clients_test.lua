local editor = require('editor')
local exposure = require('exposure')
local step = editor.step

local RULE = '.cursor/rules/a.mdc'

vim.fn.mkdir('../cursor/.git', 'p')
vim.fn.chdir('../cursor')
editor.write(RULE, { '---', 'globs: "src/**"', '---', 'Use tabs.' })
editor.write('src/a.ts', { 'export {};' })
vim.lsp.enable('exposure')

step('a Cursor rule alone starts the server, and its quoted globs get EX201', function()
  editor.open(RULE)
  local found = editor.wait_for_diagnostics(1)[1]
  editor.equal({ found.code, found.lnum }, { 'EX201', 1 })
end)

step('the finding goes with the quotes, before they are saved', function()
  editor.type('2Gf"x$x')
  editor.wait_for_diagnostics(0)
  vim.cmd('silent write')
end)

step('the switch offers six clients, and the status follows it', function()
  local offered = vim.fn.getcompletion('Exposure harness ', 'cmdline')
  editor.equal(offered, { 'auto', 'claude', 'codex', 'copilot', 'cursor', 'gemini', 'opencode' })
  editor.equal(editor.wait('the status', exposure.status).harness, 'claude')
  vim.cmd('Exposure harness gemini')
  editor.wait('the new status', function()
    return exposure.status().harness == 'gemini'
  end)
end)

step("the server attaches to each client's files", function()
  local filetypes = {
    ['.cursorrules'] = 'markdown',
    ['.github/agents/review.agent.md'] = 'markdown',
    ['.github/instructions/all.instructions.md'] = 'markdown',
    ['opencode.jsonc'] = 'jsonc',
  }
  for path, filetype in pairs(filetypes) do
    editor.write(path, {})
    editor.open(path)
    editor.equal(vim.bo.filetype, filetype)
  end
  editor.equal(#vim.lsp.get_clients({ name = 'exposure' }), 1)
end)

step("a user's own filetype for rules stays, and is served", function()
  vim.filetype.add({ extension = { mdc = 'mdc' } })
  editor.open('.cursor/rules/b.mdc')
  editor.equal(vim.bo.filetype, 'mdc')
end)
