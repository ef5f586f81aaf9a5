/* A library whose time goes to a function that the compiler's command line names. */
#include "sampled.h"

#ifndef NAME
#define NAME unnamed
#endif

BURNER(NAME)

void plugin_work(long milliseconds);

void plugin_work(long milliseconds)
{
    NAME(milliseconds);
    KEEP_FRAME();
}
