-- tgc in Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.
vim.filetype.add({ extension = { tk = 'tk', tgpu = 'tgpu' } })
vim.lsp.config('tgc', { cmd = { 'tgc', 'lsp' }, filetypes = { 'tk', 'tgpu' } })
vim.lsp.enable('tgc')

vim.api.nvim_set_hl(0, '@lsp.mod.divergent', { bold = true, italic = true, default = true })
vim.api.nvim_create_autocmd('FileType', {
  pattern = { 'tk', 'tgpu' },
  callback = function(event)
    local is_source = event.match == 'tk'
    vim.bo.commentstring = is_source and '# %s' or '; %s'
    vim.bo.expandtab = true
    vim.bo.shiftwidth = 4
    -- Scheduled, so that it comes after Neovim's own choice of syntax.
    vim.schedule(function()
      if vim.api.nvim_buf_is_valid(event.buf) then
        vim.bo[event.buf].syntax = is_source and 'python' or 'asm'
      end
    end)
  end,
})

-- A Python file gets the server only while it imports `numba.cuda` or `tgc`.
local function imports_cuda(buffer)
  local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
  if not (text:find('numba', 1, true) or text:find('tgc', 1, true)) then
    return false
  end
  text = text:gsub('#[^\n]*', ''):gsub('\\\n', ' '):gsub('import *%(([^()]*)', function(list)
    return 'import ' .. list:gsub('\n', ' ')
  end)
  local has_member = text:find('.cuda.jit', 1, true)
  for statement in text:gmatch('[^\n;]+') do
    local from, list = statement:match('^%s*from%s+([%w_.]+)%s+import%s(.*)')
    for item in (list or statement:match('^%s*import%s(.*)') or ''):gmatch('[^,]+') do
      local name = (from and from .. '.' or '') .. (item:match('[%w_.]+') or '') .. '.'
      if vim.startswith(name, 'numba.cuda.') or vim.startswith(name, 'tgc.') or (name == 'numba.' and has_member) then
        return true
      end
    end
  end
  return false
end

local for_python = {
  name = 'tgc-python',
  cmd = { 'tgc', 'lsp' },
  -- Colours, completion and navigation are left to the Python server.
  on_init = function(client)
    local offered = client.server_capabilities
    client.server_capabilities = {
      textDocumentSync = offered.textDocumentSync,
      hoverProvider = offered.hoverProvider,
      inlayHintProvider = offered.inlayHintProvider,
      codeActionProvider = offered.codeActionProvider,
    }
  end,
}

vim.api.nvim_create_autocmd({ 'FileType', 'TextChanged', 'InsertLeave' }, {
  callback = function(event)
    local options = vim.bo[event.buf]
    if options.filetype == 'python' and options.buftype == '' and imports_cuda(event.buf) then
      vim.lsp.start(for_python, { bufnr = event.buf })
      return
    end
    for _, client in ipairs(vim.lsp.get_clients({ bufnr = event.buf, name = for_python.name })) do
      vim.lsp.buf_detach_client(event.buf, client.id)
    end
  end,
})
