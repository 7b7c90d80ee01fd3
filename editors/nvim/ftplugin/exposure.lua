vim.wo[0][0].wrap = true
vim.wo[0][0].linebreak = true
vim.wo[0][0].breakindent = true
vim.wo[0][0].number = false
vim.wo[0][0].relativenumber = false
vim.wo[0][0].spell = false

vim.keymap.set('n', 'q', '<Cmd>quit<CR>', { buffer = true, desc = 'Close the report' })
