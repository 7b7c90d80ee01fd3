local editor = require('editor')
local exposure = require('exposure')
local step = editor.step

local PARCEL = '.claude/skills/track-parcel'

---@param command string[]
---@return string
local function run(command)
  local result = vim.system(command):wait()
  assert(result.code == 0, result.stderr)
  return result.stdout or ''
end

run({ vim.fs.dirname(arg[0]) .. '/../../tangle.sh', '.' })
vim.lsp.enable('exposure')
editor.open('CLAUDE.md')
local start_tokens = editor.wait('the status', exposure.status).startTokens

local function expect_nothing_half_done()
  editor.equal(vim.fn.getbufinfo({ bufmodified = 1 }), {})
  editor.equal(run({ 'find', '.', '-name', '.git', '-prune', '-o', '-type', 'd', '-empty', '-print' }), '')
end

local function expect_saved()
  editor.wait_for_message(':Exposure undo')
  expect_nothing_half_done()
end

local function undo()
  vim.cmd('Exposure undo')
  editor.wait_for_message('Undone')
  editor.equal(run({ 'git', 'status', '--porcelain' }), '')
  expect_nothing_half_done()
  editor.equal(editor.start_tokens(), start_tokens)
end

step('renaming a skill at a use renames its folder and its other uses, until that is undone', function()
  vim.fn.search('late-delivery')
  vim.lsp.buf.rename('slow-delivery')
  expect_saved()
  editor.contains(editor.disk('CLAUDE.md'), 'Run /slow-delivery after')
  editor.contains(editor.disk('.claude/skills/slow-delivery/SKILL.md'), 'name: slow-delivery')
  editor.contains(editor.disk('exposure.toml'), 'slow-delivery = "shipping"')
  undo()
end)

step('moving an imported file mends the import and its own link, until that is undone', function()
  editor.open('docs/style.md')
  vim.cmd('Exposure move docs/guides/style.md')
  expect_saved()
  editor.equal(vim.fn.expand('%:.'), 'docs/guides/style.md')
  editor.contains(editor.disk('CLAUDE.md'), '@docs/guides/style.md')
  editor.contains(editor.disk('docs/guides/style.md'), '(../index.md)')
  undo()
  editor.equal(vim.fn.expand('%:.'), 'docs/style.md')
end)

step(':Exposure move takes a folder, and overwrites nothing', function()
  vim.cmd('Exposure move docs/style.md AGENTS.md')
  editor.wait_for_message('AGENTS.md exists')
  vim.cmd('Exposure move docs services/')
  expect_saved()
  editor.contains(editor.disk('CLAUDE.md'), '@services/docs/style.md')
  undo()
end)

step("a section's lens has its saving and makes its move, until that is undone", function()
  editor.open('CLAUDE.md')
  vim.lsp.codelens.enable()
  local lens = editor.wait('the lens', function()
    return vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):find(function(found)
      return found.lens.range.start.line == 8
    end)
  end).lens
  editor.contains(lens.command.title, 'tokens')
  vim.api.nvim_win_set_cursor(0, { 9, 0 })
  vim.lsp.codelens.run()
  expect_saved()
  assert(not editor.disk('CLAUDE.md'):find('Never round'), 'the section stayed')
  editor.contains(run({ 'grep', '-r', 'Never round', '.claude', 'services' }), 'keeps cents')
  assert(editor.start_tokens() < start_tokens, 'nothing was saved')
  undo()
end)

step('the paths that name a skill follow its Move', function()
  editor.open(PARCEL .. '/SKILL.md')
  editor.fix('Move ')
  expect_saved()
  local moved = 'services/shipping/' .. PARCEL
  editor.contains(editor.disk(moved .. '/SKILL.md'), ('Bash(%s/scripts/go.sh)'):format(moved))
  editor.contains(editor.disk(moved .. '/SKILL.md'), ('`%s/scripts/go.sh`'):format(moved))
  editor.contains(editor.disk('.claude/settings.json'), moved .. '/scripts/go.sh')
  editor.contains(editor.disk('docs/index.md'), '../' .. moved)
  editor.equal(run({ moved .. '/scripts/go.sh' }), 'On its way.\n')
end)

step('an undo that would lose a later edit is refused', function()
  editor.type('GoLater.<Esc>')
  vim.cmd('Exposure undo')
  editor.wait_for_message('SKILL.md has changed since')
  editor.type('dd')
  undo()
end)

step('an open skill counts once after git mv, and not at all after git rm', function()
  run({ 'git', 'mv', PARCEL, '.claude/skills/trace-parcel' })
  editor.wait('one skill', function()
    local found = editor.skills()
    return #found == 2 and found[2]:find('trace-parcel', 1, true)
  end)
  run({ 'git', 'rm', '-rf', '.claude/skills/trace-parcel' })
  editor.wait('no such skill', function()
    return #editor.skills() == 1
  end)
end)

step(':Exposure fix applies the safe fixes of a file', function()
  editor.write('.claude/rules/money.md', { '---', 'globs: "services/**"', '---', 'Use integers.' })
  editor.open('.claude/rules/money.md')
  editor.wait_for_diagnostics(1)
  vim.cmd('Exposure fix')
  editor.contains(editor.text(0), 'paths:')
  editor.wait_for_diagnostics(0)
end)

step('so does fix() before a write', function()
  vim.api.nvim_create_autocmd('BufWritePre', {
    callback = function(event)
      exposure.fix(event.buf)
    end,
  })
  editor.type('3Gdd')
  vim.cmd('silent write')
  editor.contains(editor.disk('.claude/rules/money.md'), 'paths:')
end)
