// Embeds the images of the built-in lists, for lists.cpp.
.macro embed name, file
  .balign 64
  .globl \name, \name\()_end
  .hidden \name, \name\()_end
\name:
#ifndef WORDFILTER_EMPTY_IMAGES
  .incbin "\file"
#endif
\name\()_end:
.endm

.section .rodata
embed wordfilter_default_lists, defaults.image
embed wordfilter_language_lists, languages.image
embed wordfilter_category_lists, categories.image
embed wordfilter_all_lists, all.image

// The stack need not be executable.
.section .note.GNU-stack, "", %progbits
