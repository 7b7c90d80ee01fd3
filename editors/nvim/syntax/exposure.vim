if exists('b:current_syntax')
  finish
endif

syntax match exposureFile /^==> .* <==$/
syntax match exposureHeading /^\u[A-Za-z ]*: \%(at start\|unknown\|on demand\|manual\|only by reference\|never\)$\|^\l[a-z ,]*:$/
syntax match exposureTokens /\~\d\+\%(,\d\{3}\)*/

highlight default link exposureFile Title
highlight default link exposureHeading Title
highlight default link exposureTokens Number

let b:current_syntax = 'exposure'
