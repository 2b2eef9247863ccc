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
