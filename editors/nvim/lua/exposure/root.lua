local M = {}

-- A repository with none of these has no use for the server, whatever Markdown or JSON it holds.
local signs = {
  'exposure.toml',
  'ai-rulez.toml',
  '.ai-rulez',
  '.config/ai-rulez',
  '.claude',
  '.agents',
  '.codex',
  '.mcp.json',
  'CLAUDE.md',
  'CLAUDE.local.md',
  'AGENTS.md',
  'AGENTS.override.md',
}

---The project that holds a file, if it has instructions between there and its root.
---@param source integer|string A buffer or a path.
---@return string?
function M.find(source)
  local repository = vim.fs.root(source, '.git')
  ---@param markers string[]
  ---@return string?
  local function nearest(markers)
    local folder = vim.fs.root(source, { markers })
    return folder and (not repository or vim.fs.relpath(repository, folder)) and folder or nil
  end

  local configured = nearest({ 'exposure.toml' })
  if configured then
    return configured
  elseif repository then
    return nearest(signs) and repository
  end
  -- Not `.claude`, `.codex` or `.config`: the home folder has those.
  return nearest({ '.ai-rulez', 'ai-rulez.toml' })
    or nearest({ 'CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'AGENTS.override.md' })
end

return M
