/* A library whose inner function is called NAME. */
#ifndef NAME
#define NAME inner
#endif

static volatile int sink;

__attribute__((noinline)) static void NAME(void)
{
    sink++;
}

void entry(void)
{
    NAME();
}
