/* peak PROGRAM...: runs it, and prints its peak memory in MiB. A child of Python would report at
 * least Python's own, which it has between fork and exec. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 1 && fork() == 0)
        _exit(execvp(argv[1], argv + 1));
    int status = 1;
    struct rusage usage = {0};
    wait3(&status, 0, &usage);
    printf("\n%f\n", (double)usage.ru_maxrss / 1024);
    return status != 0;
}
