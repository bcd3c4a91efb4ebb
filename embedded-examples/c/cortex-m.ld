/* For QEMU's microbit with 4 MB of flash and 128 KB of RAM, and its mps2-an386. For mps2-an505,
 * define FLASH_AT and RAM_AT. */
ENTRY(reset)

SECTIONS {
    . = DEFINED(FLASH_AT) ? FLASH_AT : 0;
    .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) }
    .ARM.exidx : { *(.ARM.exidx*) }

    . = DEFINED(RAM_AT) ? RAM_AT : 0x20000000;
    stack_top = . + 128K;
    .data : { *(.data .data.*) }
    .bss : { *(.bss .bss.* COMMON) }
    end = .;
}
