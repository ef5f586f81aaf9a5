/* Holds up the first write of any thread but the main one, until the process has used 400 ms of CPU
 * time. That is what a slow file system does to the sampler's helper. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    while (syscall(SYS_gettid) != getpid() && clock() < CLOCKS_PER_SEC * 4 / 10)
        usleep(1000);
    return syscall(SYS_pwrite64, fd, buf, n, offset);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    return pwrite64(fd, buf, n, offset);
}
