#include "commands/doctor/verdict.h"

#include "common/probe.h"

#include <stdarg.h>
#include <stdio.h>

enum verdict *worst_verdict(void)
{
    static enum verdict *worst;
    return worst = worst ? worst : probe_share(sizeof *worst);
}

void give_verdict(enum verdict verdict, const char *topic, const char *format, ...)
{
    static const char *const labels[] = {"ok", "warning", "PROBLEM"};
    *worst_verdict() = MAX_OF(*worst_verdict(), verdict);
    printf("%-8s %-12s ", labels[verdict], topic);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
}
