-- Does tgc.lua work? With `tgc` on PATH, and a Python that has the package in $TGC_PYTHON:
-- nvim --clean -n --headless -l editors/neovim/test.lua
local PATIENCE_MS = 60000
local PYTHON = assert(vim.env.TGC_PYTHON, 'set TGC_PYTHON to a Python that has the tgc package')
local HERE = vim.fs.dirname(arg[0])

dofile(vim.fs.joinpath(HERE, 'tgc.lua'))

-- Neovim fires TextChanged only while it waits for a key.
local function type_lines(first, last, lines)
  vim.api.nvim_buf_set_lines(0, first, last, false, lines)
  vim.api.nvim_exec_autocmds('TextChanged', { buffer = 0 })
end

local function type_file(extension, lines)
  vim.cmd.edit({ vim.fn.tempname() .. extension, bang = true })
  type_lines(0, -1, lines)
end

local function expect_diagnostic(code, line)
  local function is_shown()
    return vim.iter(vim.diagnostic.get(0, { lnum = line - 1 })):any(function(found)
      return found.code == code
    end)
  end
  assert(vim.wait(PATIENCE_MS, is_shown, 50), code .. ' is not in ' .. vim.inspect(vim.diagnostic.get(0)))
end

-- Asks again until the background run has given the hover its values.
local function expect_values(line, column, values)
  vim.api.nvim_win_set_cursor(0, { line, column - 1 })
  local text = ''
  local function has_values()
    local place = vim.lsp.util.make_position_params(0, 'utf-16')
    local _, answer = next(vim.lsp.buf_request_sync(0, 'textDocument/hover', place, PATIENCE_MS) or {})
    text = answer and answer.result and answer.result.contents.value or ''
    return text:find(' ' .. table.concat(values, ' +') .. '\n') ~= nil
  end
  assert(vim.wait(PATIENCE_MS, has_values, 50), 'no values in the hover: ' .. text)
end

type_file('.tk', {
  '@kernel',
  'def tally(total):',
  '    share = 4 * threadIdx.x + 1',
  '    total[0] += share',
  'tally[1, 4](zeros(1, int32))',
})
expect_diagnostic('data-race', 4)
expect_values(3, 5, { 1, 5, 9, 13 })
assert(vim.bo.syntax == 'python', 'the syntax is ' .. vim.bo.syntax)

type_file('.tgpu', { ';.threads 4', 'MUL R0, R7, 3', 'ST 0, R0' })
expect_diagnostic('data-race', 3)
expect_values(2, 5, { 0, 3, 6, 9 })

type_file('.py', {
  '',
  'import json, numpy as np',
  '@cuda.jit',
  'def count(keys, bins):',
  '    key = keys[cuda.grid(1)]',
  '    bins[key] += 1',
  'count[1, 4](np.array([2, 2, 0, 1]), np.zeros(4, np.int32))',
})
assert(#vim.lsp.get_clients({ name = 'tgc-python', _uninitialized = true }) == 0, 'plain Python started a server')
type_lines(0, 1, { 'from numba import cuda' })
expect_diagnostic('data-race', 6)
expect_values(5, 5, { 2, 2, 0, 1 })
assert(vim.bo.filetype == 'python', 'the file type is ' .. vim.bo.filetype)

type_lines(6, 7, { 'count[1, 4](np.array(json.loads("[3, 1, 3, 2]")), np.zeros(4, np.int32))' })
vim.cmd('silent write')
expect_values(5, 5, { 0, 1, 2, 3, 4, 5, 6, 7 })
vim.cmd('silent !' .. vim.fn.shellescape(PYTHON) .. ' -m tgc --capture %:h:S/.tgc/%:t:S %:S')
expect_diagnostic('data-race', 6)
expect_values(5, 5, { 3, 1, 3, 2 })

local imports = vim.json.decode(table.concat(vim.fn.readfile(vim.fs.joinpath(HERE, '../imports.json'))))
for clients, texts in pairs({ [1] = imports.ours, [0] = imports.others }) do
  for _, text in ipairs(texts) do
    type_lines(0, -1, vim.split(text, '\r?\n'))
    assert(#vim.lsp.get_clients({ bufnr = 0 }) == clients, 'misjudged: ' .. text)
  end
end

print('Neovim shows diagnostics and values.\n')
