# Declares Neovim's global to selene. Its fields are checked by lua-language-server.
globals:
  vim:
    any: true
