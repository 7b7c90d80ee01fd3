local editor = require('editor')
local step = editor.step

local SKILL = '.claude/skills/late-delivery/SKILL.md'

vim.lsp.enable('exposure')
editor.open(SKILL)
editor.type('3GA with the courier<Esc>')
vim.cmd('let &undolevels = &undolevels') -- A script's changes are otherwise undone as one.

step('gating a skill ends its leak, until that is undone', function()
  editor.fix('Gate ')
  editor.wait_for_diagnostics(0)
  editor.contains(editor.text(0), 'services/shipping/**')
  vim.cmd('silent undo')
  editor.wait_for_diagnostics(1)
end)

step('moving a skill ends its leak, and the buffer follows it', function()
  editor.fix('Move ')
  editor.wait_for_diagnostics(0)
  editor.equal(vim.fn.expand('%:.'), 'services/shipping/' .. SKILL)
  editor.contains(editor.disk('services/shipping/' .. SKILL), 'with the courier')
  editor.equal(vim.fn.filereadable(SKILL), 0)
  editor.equal(editor.validate(), 0)
end)

step('an import has its cost as an inlay hint', function()
  editor.open('CLAUDE.md')
  vim.lsp.inlay_hint.enable()
  local hint = editor.wait('a hint', function()
    return vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
  end).inlay_hint
  editor.equal(hint.position.line, 4)
  editor.contains(hint.label, 'tokens')
end)
