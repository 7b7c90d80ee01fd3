local M = {}

local START_TIMEOUT_MS = 10000
local ANSWER_TIMEOUT_MS = 60000

---@param message string
function M.report_error(message)
  vim.notify('exposure: ' .. message, vim.log.levels.ERROR)
end

---What a buffer is about: its file, a report's subject, or else the working directory.
---@param bufnr integer
---@return string
function M.path_of(bufnr)
  local name = vim.api.nvim_buf_get_name(bufnr)
  local is_file = name ~= '' and vim.bo[bufnr].buftype == ''
  return vim.b[bufnr].exposure_path or (is_file and name) or vim.fn.getcwd()
end

---The running server of the innermost project that holds a path. Source files count, though none attaches to them.
---@param path string
---@return vim.lsp.Client?
function M.find(path)
  local best ---@type vim.lsp.Client?
  for _, client in ipairs(vim.lsp.get_clients({ name = 'exposure' })) do
    local root = client.root_dir
    if root and vim.fs.relpath(root, path) and (not best or #root > #best.root_dir) then
      best = client
    end
  end
  return best
end

---A project's name, if there are others that it could be taken for.
---@param root string
---@return string?
function M.name_of(root)
  return #vim.lsp.get_clients({ name = 'exposure' }) > 1 and vim.fs.basename(root) or nil
end

---Like `find`, but starts a server if no file has yet, and tells the user if that fails.
---@param path string
---@return vim.lsp.Client?
function M.connect(path)
  local running = M.find(path)
  if running then
    return running
  end
  local root = require('exposure.root').find(path)
  if not root then
    M.report_error('found no project with instructions for coding agents at ' .. path)
    return nil
  end
  local id = vim.lsp.start(vim.tbl_extend('force', vim.lsp.config.exposure, { root_dir = root }), { attach = false })
  if id then
    vim.wait(START_TIMEOUT_MS, function()
      return M.find(path) ~= nil or not vim.lsp.get_client_by_id(id)
    end)
  end
  local started = M.find(path)
  if not started then
    M.report_error('the server did not start; see :checkhealth exposure')
  end
  return started
end

---Sends one of the server's own requests, and shows the error if there is one.
---@param client vim.lsp.Client
---@param method string
---@param params table
---@param on_result fun(result: any)
function M.request(client, method, params, on_result)
  ---@diagnostic disable-next-line: param-type-mismatch
  client:request(method, params, function(err, result)
    if err then
      M.report_error(err.message)
    else
      on_result(result)
    end
  end)
end

---Waits for an answer, so that nothing is typed before its edit is applied. CTRL-C stops the wait.
---@param client vim.lsp.Client
---@param method vim.lsp.protocol.Method.ClientToServer.Request
---@param params table
---@return table? result Empty if the server has nothing. Nil after an error, which it shows.
function M.ask(client, method, params)
  local answer, failure = client:request_sync(method, params, ANSWER_TIMEOUT_MS)
  if not answer or answer.err then
    M.report_error(answer and answer.err.message or ('the server did not answer: %s'):format(failure))
    return nil
  end
  return answer.result or {}
end

return M
