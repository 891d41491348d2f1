-- Shadewright for Neovim 0.7 and later. Copy this file to ~/.config/nvim/plugin/shadewright.lua.
local suffixes = {
  hlsl = "hlsl hlsli fx fxh vsh psh cginc compute usf ush",
  glsl = "glsl vert tesc tese geom task mesh frag comp rgen rint rahit rchit rmiss rcall",
}
for language, list in pairs(suffixes) do
  vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
    pattern = "*.{" .. list:gsub(" ", ",") .. "}",
    callback = function(event) vim.bo[event.buf].filetype = language end,
  })
end

local client
vim.api.nvim_create_autocmd("FileType", {
  pattern = { "hlsl", "glsl" },
  callback = function(event)
    local config = { name = "shadewright", cmd = { "shadewright", "lsp" }, root_dir = vim.fn.getcwd() }
    if vim.lsp.start then
      vim.lsp.start(config)
    else
      client = client or vim.lsp.start_client(config)
      vim.lsp.buf_attach_client(event.buf, client)
    end
  end,
})
