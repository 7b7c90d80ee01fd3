local editor = require('editor')
local exposure = require('exposure')
local step = editor.step

local SKILL = '.claude/skills/late-delivery/SKILL.md'

vim.lsp.enable('exposure')

---Waits for the report in the other window to hold a text.
---@param part string
local function expect_beside(part)
  editor.wait(part, function()
    return editor.text(vim.fn.bufnr('exposure://show')):find(part, 1, true)
  end)
end

step('an open report follows edits', function()
  editor.open(SKILL)
  vim.cmd('Exposure show')
  editor.wait('the report', function()
    return vim.bo.filetype == 'exposure'
  end)
  vim.cmd.wincmd('p')
  editor.type('3GA again<Esc>')
  expect_beside('is late again')
  vim.cmd('silent write')
end)

step("a folder's first CLAUDE.md starts a server before it is saved", function()
  vim.fn.mkdir('../second/.git', 'p')
  editor.open('../second/CLAUDE.md')
  editor.type('iSee @./missing.md<Esc>')
  editor.equal(editor.wait_for_diagnostics(1)[1].code, 'EX301')
  vim.cmd('silent write')
end)

step('with two projects, the status line and the report name the current one', function()
  expect_beside('==> project second <==\n==> CLAUDE.md <==\nSee @./missing.md')
  editor.wait('the status', exposure.status)
  editor.contains(exposure.statusline(), 'second: ~')
  editor.open(SKILL)
  expect_beside('==> project my repo')
  expect_beside('is late again')
  editor.contains(exposure.statusline(), '[x]: ~')
  vim.cmd('silent only')
end)

step('with a broken configuration, :Exposure goes to its line', function()
  editor.write('exposure.toml', { '[exposure]', '', 'start_budget = ' })
  editor.wait('the error', function()
    return exposure.statusline():find('configuration error')
  end)
  vim.cmd('Exposure')
  editor.wait_for_message('exposure.toml:3')
  editor.equal({ vim.fn.expand('%:t'), vim.fn.line('.') }, { 'exposure.toml', 3 })
end)
