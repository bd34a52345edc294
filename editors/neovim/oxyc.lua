-- Starts `oxyc lsp` for Fortran buffers, in Neovim 0.7 or later.
-- Copy this file to ~/.config/nvim/plugin/. `vim.g.oxyc_path` names the executable, and
-- `vim.g.oxyc_options` holds the server's options.

---@type table<string, integer> The client of each workspace.
local clients = {}

---The folder of the repository that holds a file, or else the file's own.
---@param file string
---@return string
local function workspace(file)
  local folder = vim.fn.fnamemodify(file, ":p:h")
  local git = vim.fn.finddir(".git", vim.fn.escape(folder, " ,;") .. ";")
  return git == "" and folder or vim.fn.fnamemodify(git, ":p:h:h")
end

vim.api.nvim_create_autocmd("FileType", {
  pattern = "fortran",
  callback = function(event)
    local root = workspace(vim.api.nvim_buf_get_name(event.buf))
    if not (clients[root] and vim.lsp.get_client_by_id(clients[root])) then
      clients[root] = vim.lsp.start_client({
        name = "oxyc",
        cmd = { vim.g.oxyc_path or "oxyc", "lsp" },
        root_dir = root,
        init_options = vim.g.oxyc_options,
      })
    end
    if clients[root] then
      vim.lsp.buf_attach_client(event.buf, clients[root])
      vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
      if vim.lsp.inlay_hint then
        vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
      end
    end
  end,
})
