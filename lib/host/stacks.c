#include "host/stacks.h"

#include "base/compiler.h"
#include "base/pages.h"
#include "host/floating_point.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    STACK_SIZE = 1 << 20,
    FENCE_SIZE = 1 << 16,

    /* syscall() reads a seventh argument from above its frame, even if it was given none. */
    HEADROOM = 64
};

/* swapcontext would do, but makes AddressSanitizer print a warning in the host. */
#if defined(__x86_64__)
#define SWITCH_AND_CALL                                                                            \
    "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"                                   \
    "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"                                                 \
    "mov %rdx, %rsp; call *%rsi\n"                                                                 \
    "leave; .cfi_def_cfa %rsp, 8; ret\n"
#elif defined(__aarch64__)
#define SWITCH_AND_CALL                                                                            \
    "stp x29, x30, [sp, -16]!; .cfi_offset 29, -16; .cfi_offset 30, -8\n"                          \
    "mov x29, sp; .cfi_def_cfa 29, 16\n"                                                           \
    "mov sp, x2; blr x1\n"                                                                         \
    "mov sp, x29; ldp x29, x30, [sp], 16; ret\n"
#endif

HIDDEN void stack_switch_and_call(void *context, void (*work)(void *), char *top);

#ifdef SWITCH_AND_CALL
__asm__(".pushsection .text; .balign 16\n"
        ".globl stack_switch_and_call; .hidden stack_switch_and_call\n"
        ".type stack_switch_and_call, %function\n"
        "stack_switch_and_call: .cfi_startproc\n" SWITCH_AND_CALL ".cfi_endproc\n"
        ".size stack_switch_and_call, . - stack_switch_and_call; .popsection");
#else
void stack_switch_and_call(void *context, void (*work)(void *), char *top)
{
    (void)top;
    work(context);
}
#endif

static _Atomic(char *) spares[16];
static THREAD_LOCAL bool is_on_own;

static char *take_stack(void)
{
    char *stack = NULL;
    for (size_t i = 0; !stack && i < COUNT_OF(spares); i++)
        stack = atomic_exchange(&spares[i], NULL);
    if (!stack && (stack = pages_allocate(STACK_SIZE)))
        mprotect(stack, FENCE_SIZE, PROT_NONE);
    return stack;
}

static void give_back(char *stack)
{
    for (size_t i = 0; stack && i < COUNT_OF(spares); i++)
        stack = atomic_exchange(&spares[i], stack);
    pages_release(stack, STACK_SIZE);
}

void stack_call_on_own(void (*work)(void *context), void *context)
{
    int saved_errno = errno;
    char *stack = is_on_own ? NULL : take_stack();
    errno = saved_errno;
    struct floating_point_state hosts = floating_point_hold();
    if (stack) {
        is_on_own = true;
        stack_switch_and_call(context, work, stack + STACK_SIZE - HEADROOM);
        is_on_own = false;
        give_back(stack);
    } else {
        work(context);
    }
    floating_point_restore(hosts);
}

void stack_call_guarded(enum lock lock, void (*work)(void *context), void *context)
{
    GUARD(lock);
    stack_call_on_own(work, context);
}

bool stack_is_for_signals(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK);
}
