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
  -- Not `.github` or `.gemini` alone: workflows and review bots keep their files there too.
  '.github/copilot-instructions.md',
  '.github/instructions',
  '.github/skills',
  '.github/agents',
  '.github/copilot',
  '.github/mcp.json',
  '.cursor',
  '.cursorrules',
  'GEMINI.md',
  '.gemini/settings.json',
  '.gemini/skills',
  '.gemini/agents',
  '.gemini/commands',
  '.gemini/.env',
  'opencode.json',
  'opencode.jsonc',
  '.opencode',
}

-- Not `.claude`, `.cursor`, `.config` and the like: the home folder has those.
local signs_without_git = {
  { '.ai-rulez', 'ai-rulez.toml' },
  { 'CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'AGENTS.override.md', 'GEMINI.md' },
  { '.cursorrules', 'opencode.json', 'opencode.jsonc' },
}

---Whether a path is one of the signs, or lies in one. A project's first such file is not on the disk yet.
---@param path string
---@param markers string[]
---@return boolean
local function is_sign(path, markers)
  return vim.iter(markers):any(function(marker)
    return ('/' .. path .. '/'):find('/' .. marker .. '/', 1, true) ~= nil
  end)
end

---The project that holds a file, if it has instructions between there and its root.
---@param source integer|string A buffer or a path.
---@return string?
function M.find(source)
  local path = type(source) == 'number' and vim.api.nvim_buf_get_name(source) or tostring(source)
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
    return (nearest(signs) or is_sign(vim.fs.relpath(repository, path) or '', signs)) and repository or nil
  end
  for _, markers in ipairs(signs_without_git) do
    local folder = nearest(markers) or (is_sign(vim.fs.basename(path), markers) and vim.fs.dirname(path))
    if folder then
      return folder
    end
  end
  return nil
end

return M
