local editor = require('editor')
local exposure = require('exposure')
local step = editor.step

vim.fn.delete('exposure.toml')
vim.fn.writefile({ '', 'See @./docs/missing.md' }, 'CLAUDE.md', 'a')

step(':checkhealth names a missing program, and a server that is not enabled', function()
  vim.lsp.config('exposure', { cmd = { 'no-such-program', 'lsp' } })
  local report = editor.health()
  editor.contains(report, '`no-such-program` is not an executable program')
  editor.contains(report, 'The server is not enabled')
end)

vim.lsp.config('exposure', { cmd = { 'exposure', 'lsp' }, settings = { exposure = { harness = 'codex' } } })
vim.lsp.enable('exposure')

step('a repository without instructions is left alone', function()
  vim.fn.mkdir('vendor/library/.git', 'p')
  editor.write('vendor/library/.github/workflows/ci.yml', {})
  editor.write('vendor/library/.gemini/config.yaml', {})
  vim.cmd.edit('vendor/library/README.md')
  vim.cmd('Exposure')
  editor.wait_for_message('found no project')
  editor.equal(exposure.statusline(), '')
end)

step('any one sign makes a repository a project', function()
  local signs = {
    'CLAUDE.local.md',
    'AGENTS.override.md',
    'ai-rulez.toml',
    '.config/ai-rulez/config.toml',
    '.github/copilot-instructions.md',
    '.github/agents/review.agent.md',
    '.cursorrules',
    '.gemini/.env',
    'opencode.jsonc',
  }
  for index, sign in ipairs(signs) do
    local repository = vim.fs.abspath('vendor/' .. index)
    vim.fn.mkdir(repository .. '/.git', 'p')
    editor.write(repository .. '/' .. sign, {})
    editor.equal(require('exposure.root').find(repository .. '/docs/guide.md'), repository)
  end
  vim.fn.delete('vendor', 'rf')
end)

step(':Exposure starts the server from a source file, with the settings', function()
  vim.cmd.edit('services/payments/main.py')
  vim.cmd('Exposure show')
  editor.expect_report('show', '==> AGENTS.md <==')
  editor.equal(editor.wait('the status', exposure.status).harness, 'codex')
end)

step('the first acceptance creates exposure.toml', function()
  editor.open('CLAUDE.md')
  editor.equal(editor.validate(), 2)
  editor.accept('written at build time')
  editor.wait_for_message('Accepted in exposure.toml')
  editor.wait_for_diagnostics(0)
  editor.equal(editor.validate(), 0)
  editor.equal(#vim.lsp.get_clients({ name = 'exposure' }), 1)
end)
