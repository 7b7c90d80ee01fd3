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
  -- Not `.claude`, `.cursor`, `.config` and the like: the home folder has those.
  return nearest({ '.ai-rulez', 'ai-rulez.toml' })
    or nearest({ 'CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'AGENTS.override.md', 'GEMINI.md' })
    or nearest({ '.cursorrules', 'opencode.json', 'opencode.jsonc' })
end

return M
