ENTRY(_start)

SECTIONS {
    . = 0x400000;
    /* An instruction loads only literals that lie before it. */
    .text : { *(.literal .text .literal.* .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    . = ALIGN(4096);
    .data : { *(.data .data.*) }
    .bss : { *(.bss .bss.* COMMON) }
}
