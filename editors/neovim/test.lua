-- Does tgc.lua work? With `tgc` on PATH: nvim --clean -n --headless -l editors/neovim/test.lua
local PATIENCE_MS = 60000

dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), 'tgc.lua'))

local function type_file(extension, lines)
  vim.cmd.edit({ vim.fn.tempname() .. extension, bang = true })
  vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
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

print('Neovim shows diagnostics and values.\n')
