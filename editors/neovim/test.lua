-- Drives the server from a real buffer. It runs after oxyc.lua, in an empty folder, with $OXYC set.

---Waits until the buffer's diagnostics pass a test, and returns them.
---@param test fun(diagnostics: table[]): boolean
---@return table[]
local function diagnostics(test)
  local passed = vim.wait(120000, function()
    return test(vim.diagnostic.get(0))
  end)
  assert(passed, "unexpected diagnostics: " .. vim.inspect(vim.diagnostic.get(0)))
  return vim.diagnostic.get(0)
end

---Asks about a place in the buffer. The line is from 1 and the byte from 0.
---@param method string
---@param line integer
---@param byte integer
---@return any
local function ask(method, line, byte)
  vim.api.nvim_win_set_cursor(0, { line, byte })
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  params.range = { start = params.position, ["end"] = params.position }
  params.context = { diagnostics = {}, triggerKind = 1 }
  local _, response = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 120000))
  return response.result
end

---@param got any
---@param wanted any
local function expect(got, wanted)
  assert(vim.deep_equal(got, wanted), vim.inspect(got) .. " is not " .. vim.inspect(wanted))
end

local function session()
  vim.g.oxyc_path = vim.env.OXYC
  vim.fn.writefile({
    "c     Wärme\r",
    "      dimension u(900000)\r",
    "      do 20 it = 1, 100\r",
    "      do 10 i = 1, 900000\r",
    "   10 u(i) = sin(u(i) + i)\r",
    "   20 continue\r",
    "\tprint *, 'größe', u(1\r",
    "      end\r",
  }, "heat.f")
  vim.cmd("edit heat.f")

  local broken = diagnostics(function(all)
    return #all > 0
  end)[1]
  expect({ broken.severity, broken.lnum, broken.col }, { vim.diagnostic.severity.ERROR, 6, 22 })
  vim.api.nvim_buf_set_text(0, 6, 24, 6, 24, { ")" })
  diagnostics(function(all)
    return #all > 0 and all[1].code == "A101"
  end)
  expect(ask("definition", 7, 21)[1].range.start, { line = 1, character = 16 })

  vim.lsp.util.apply_workspace_edit(ask("codeAction", 4, 6)[1].edit, "utf-16")
  expect(vim.api.nvim_buf_get_lines(0, 2, 6, true), {
    "c$    SINGLECOPY u(SPLIT RING)",
    "      do 20 it = 1, 100",
    "c$    LOOP SPLIT RING",
    "      do 10 i = 1, 900000",
  })
  assert(ask("hover", 6, 6).contents.value:find("**regular**", 1, true), "the loop's plan is not shown")
  diagnostics(function(all)
    return #all == 0
  end)
  expect(ask("completion", 5, 17)[1].label, "RING")
end

local passed, fault = pcall(session)
io.stdout:write(passed and "passed\n" or tostring(fault) .. "\n")
vim.cmd("qall!")
