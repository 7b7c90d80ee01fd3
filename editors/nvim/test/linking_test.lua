local editor = require('editor')
local step = editor.step

-- Neovim has one buffer for both names.
vim.fn.writefile({ 'Refund a chargeback.', '', 'Call the courier.' }, 'AGENTS.md')
vim.fn.delete('CLAUDE.md')
assert(vim.uv.fs_symlink('AGENTS.md', 'CLAUDE.md'))
vim.lsp.enable('exposure')

---Counts only once the server has said all: a list that is wiped a moment later would pass a wait.
---@param count integer
local function expect_diagnostics(count)
  editor.wait_for_diagnostics(count)
  local client = vim.lsp.get_clients({ name = 'exposure' })[1]
  ---@diagnostic disable-next-line: param-type-mismatch
  assert(client:request_sync('exposure/status', vim.empty_dict(), 60000, 0))
  editor.equal(#vim.diagnostic.get(0), count)
end

step('a file that CLAUDE.md links to shows its diagnostics', function()
  editor.open('AGENTS.md')
  expect_diagnostics(2)
end)

step('so it does when it is opened again, under either name', function()
  for _, name in ipairs({ 'CLAUDE.md', 'AGENTS.md' }) do
    vim.cmd.bwipeout()
    editor.open(name)
    expect_diagnostics(2)
  end
end)
