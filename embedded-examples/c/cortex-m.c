/* Start-up for QEMU's Cortex-M machines, which load the statics straight into RAM. */
#include <stdint.h>
#include <stdlib.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CPACR REGISTER(0xe000ed88)
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define SYSTICK_VALUE REGISTER(0xe000e018)
#define SYSTICK_TOP 0xffffff

extern char stack_top[];
void initialise_monitor_handles(void);
int main(void);

/* newlib's exit calls this, and the start files that have it are left out. */
void _fini(void) {}

void reset(void) {
#ifdef __ARM_FP
    CPACR |= 0xf << 20;
    __asm__ volatile("dsb\n isb");
#endif
    initialise_monitor_handles();
    exit(main());
}

static void fault(void) { _Exit(3); }

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};

/* Under -icount, SysTick counts instructions. */
void start_counting(void) {
    SYSTICK_RELOAD = SYSTICK_TOP;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = 5;
    while (SYSTICK_VALUE == 0) {
    }
}

unsigned long ticks_so_far(void) { return SYSTICK_TOP - SYSTICK_VALUE; }
