local editor = require('editor')
local exposure = require('exposure')
local step = editor.step

local SKILL = '.claude/skills/late-delivery/SKILL.md'

vim.lsp.enable('exposure')
editor.open(SKILL)

step('the status line has the start tokens against the budget', function()
  editor.wait('the status', exposure.status)
  local line = vim.api.nvim_eval_statusline("%{v:lua.require'exposure'.statusline()}", {}).str
  assert(line:match('^~%d+ / 6,000 tokens$'), line)
end)

step("a source file's status line adds what reading it brings in, and follows that", function()
  vim.cmd.split('services/payments/main.py')
  local before = editor.wait('the read', function()
    return exposure.status().read
  end)
  editor.contains(exposure.statusline(), ('tokens, +%d on read'):format(before.tokens))
  editor.contains(before.detail, 'services/payments/CLAUDE.md')
  vim.fn.writefile({ 'Round only at the end.' }, 'services/payments/CLAUDE.md', 'a')
  editor.wait('a higher count', function()
    return exposure.status().read.tokens > before.tokens
  end)
  vim.cmd.close()
  editor.equal(exposure.status().read, nil)
end)

step("another area's term is underlined and counted before it is saved", function()
  local before = exposure.status().startTokens
  editor.type('3GA after a chargeback<Esc>')
  local found = editor.wait_for_diagnostics(1)[1]
  editor.equal(found.code, 'AR9W0')
  editor.equal(vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1], 'chargeback')
  editor.wait('a higher count', function()
    return exposure.status().startTokens > before
  end)
  editor.equal(editor.validate(), 0)
  vim.cmd('silent write')
  editor.equal(editor.validate(), 2)
end)

step("a skill's name has a hover", function()
  editor.type('2G$K')
  local window = editor.wait('the hover', function()
    return vim.b.lsp_floating_preview
  end)
  local hover = editor.text(vim.api.nvim_win_get_buf(window))
  for _, word in ipairs({ 'Area', 'shipping', 'Phase', 'tokens' }) do
    editor.contains(hover, word)
  end
  vim.api.nvim_win_close(window, true)
end)

step('accepting with a reason makes validate pass on disk', function()
  editor.accept(nil) -- Cancelled, so it must leave no entry.
  editor.accept('disputes follow late deliveries')
  editor.wait_for_message('Accepted in exposure.toml')
  editor.wait_for_diagnostics(0)
  local config = editor.disk('exposure.toml')
  editor.contains(config, 'reason = "disputes follow late deliveries"')
  editor.equal(select(2, config:gsub('lint%.accept', '')), 1)
  editor.equal(editor.validate(), 0)
end)

step('a configuration with unsaved changes is shown, not saved', function()
  editor.open('exposure.toml')
  editor.type('2GA # undecided<Esc>')
  editor.open(SKILL)
  editor.type('3GA or a courier<Esc>')
  editor.accept('the team has no other word')
  editor.wait_for_message('not saved yet')
  editor.equal(vim.fn.expand('%:t'), 'exposure.toml')
  assert(vim.bo.modified, 'it was saved')
  editor.contains(editor.text(0), 'the team has no other word')
  assert(not editor.disk('exposure.toml'):find('undecided'), 'it was saved')
  vim.cmd('silent write | close')
  editor.wait_for_diagnostics(0)
end)

step(':Exposure report, show and why', function()
  vim.cmd('Exposure')
  editor.expect_report('report', 'start of session')
  vim.cmd('vertical Exposure show')
  editor.expect_report('show', 'or a courier')
  vim.cmd('Exposure why')
  editor.expect_report('why', 'late-delivery')
  vim.cmd('Exposure why services/payments/main.py')
  editor.expect_report('why', 'services/payments/CLAUDE.md')
end)

step('the code lens opens why', function()
  vim.lsp.codelens.enable()
  local lens = editor.wait('a code lens', function()
    return vim.lsp.codelens.get({ bufnr = 0 })[1]
  end).lens
  editor.contains(lens.command.title, 'tokens')
  vim.api.nvim_win_set_cursor(0, { lens.range.start.line + 1, 0 })
  vim.lsp.codelens.run()
  editor.expect_report('why', 'late-delivery')
end)

step('a file written elsewhere gets its diagnostic without being opened', function()
  vim.fn.writefile({ 'Ask the courier.' }, 'docs/style.md', 'a')
  editor.wait('its diagnostic', function()
    return vim.diagnostic.get(vim.fn.bufadd('docs/style.md'))[1]
  end)
end)

step(':Exposure harness and model', function()
  vim.cmd('Exposure harness codex')
  vim.cmd('Exposure model ai-rulez')
  editor.wait('both settings', function()
    return exposure.status().harness == 'codex' and exposure.status().model == 'ai-rulez'
  end)
  vim.cmd('Exposure show')
  editor.expect_report('show', '==> AGENTS.md <==')
end)

step(':Exposure completes and checks its arguments', function()
  editor.equal(vim.fn.getcompletion('Exposure sh', 'cmdline'), { 'show' })
  editor.equal(vim.fn.getcompletion('Exposure harness c', 'cmdline'), { 'claude', 'codex', 'copilot', 'cursor' })
  editor.equal(vim.fn.getcompletion('Exposure why CL', 'cmdline'), { 'CLAUDE.md' })
  vim.cmd('Exposure harness nobody')
  editor.wait_for_message('auto, claude, codex, copilot, cursor, gemini, opencode')
  vim.cmd('Exposure what')
  editor.wait_for_message('unknown subcommand')
end)

step(':checkhealth finds nothing wrong', function()
  local report = editor.health()
  editor.contains(report, 'OK exposure ')
  editor.contains(report, 'my repo')
  assert(not report:find('ERROR') and not report:find('WARNING'), report)
end)

step(':help has the plugin', function()
  vim.cmd.helptags(vim.fs.dirname(vim.api.nvim_get_runtime_file('doc/exposure.txt', false)[1]))
  vim.cmd.help(':Exposure-why')
  editor.equal(vim.fn.expand('%:t'), 'exposure.txt')
end)
