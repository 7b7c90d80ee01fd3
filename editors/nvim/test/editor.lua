-- What a user can do and see in Neovim. Under `nvim -l`, the first error ends the run with code 1.
local M = {}

vim.o.showmode = false

M.messages = {}
vim.notify = function(message)
  table.insert(M.messages, message)
end

-- A real prompt would read the end of the input, and Neovim would exit as if all had passed.
vim.ui.select = function(items, options)
  vim.notify('unexpected choice: ' .. table.concat(vim.tbl_map(options.format_item or tostring, items), '; '))
end

function M.step(name, body)
  M.messages = {}
  body()
  io.write('ok ', name, '\n')
end

---Handles events until `probe` returns something, and returns that.
function M.wait(what, probe)
  local result
  vim.wait(60000, function()
    result = probe()
    return result and true or false
  end, 10)
  return assert(result, ('timed out waiting for %s; messages: %s'):format(what, vim.inspect(M.messages)))
end

function M.equal(actual, expected)
  assert(vim.deep_equal(actual, expected), ('expected %s, got %s'):format(vim.inspect(expected), vim.inspect(actual)))
end

function M.contains(text, part)
  assert(text:find(part, 1, true), ('expected %q in:\n%s'):format(part, text))
end

function M.text(bufnr)
  return table.concat(vim.api.nvim_buf_get_lines(bufnr, 0, -1, false), '\n')
end

function M.disk(path)
  return table.concat(vim.fn.readfile(path), '\n')
end

---@param path string
---@param lines string[]
function M.write(path, lines)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  vim.fn.writefile(lines, path)
end

function M.type(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
end

function M.open(path)
  vim.cmd.edit(path)
  M.wait('the server to attach', function()
    return vim.lsp.get_clients({ bufnr = 0, name = 'exposure' })[1]
  end)
end

function M.wait_for_message(part)
  M.wait(part, function()
    return table.concat(M.messages, '\n'):find(part, 1, true)
  end)
end

function M.wait_for_diagnostics(count)
  return M.wait(count .. ' diagnostics', function()
    local found = vim.diagnostic.get(0)
    return #found == count and found
  end)
end

---Waits for a report to be the current buffer, checks it, and closes it.
function M.expect_report(name, part)
  M.wait(name, function()
    return vim.api.nvim_buf_get_name(0) == 'exposure://' .. name
  end)
  M.contains(M.text(0), part)
  M.type('q')
end

---Runs a quick fix of the buffer's only diagnostic.
---@param title string How the fix's title begins.
function M.fix(title)
  local diagnostic = M.wait_for_diagnostics(1)[1]
  vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
end

---Runs the Accept quick fix, and answers its prompt.
---@param reason? string Nil cancels.
function M.accept(reason)
  local asked = false
  vim.ui.input = function(_, on_confirm)
    asked = true
    on_confirm(reason)
  end
  M.fix('Accept ')
  M.wait('the prompt', function()
    return asked
  end)
end

---@param method string
---@return any
local function ask(method)
  local client = vim.lsp.get_clients({ name = 'exposure' })[1]
  ---@diagnostic disable-next-line: param-type-mismatch
  return assert(client:request_sync(method, vim.empty_dict(), 60000)).result
end

---@return integer
function M.start_tokens()
  return ask('exposure/status').startTokens
end

---The paths of the skills that the server counts, sorted.
---@return string[]
function M.skills()
  local paths = {}
  for _, group in ipairs(ask('exposure/tree').groups) do
    for _, item in ipairs(group.items) do
      paths[#paths + 1] = item.kind == 'skill' and vim.uri_to_fname(item.uri) or nil
    end
  end
  table.sort(paths)
  return paths
end

---The exit code of the command line, which sees only what is saved.
function M.validate()
  return vim.system({ 'exposure', 'validate', '--fail-on', 'warning' }):wait().code
end

function M.health()
  vim.cmd('silent checkhealth exposure')
  M.wait('the health report', function()
    return vim.bo.filetype == 'checkhealth'
  end)
  local text = M.text(0)
  vim.cmd.bwipeout()
  return text
end

return M
