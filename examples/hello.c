/* The smallest traced program: cc hello.c -lpapitrace */
#include <papitrace.h>

#include <stdio.h>

int main(void)
{
    double sum = 0;
    papitrace_region_begin("series");
    for (int block = 0; block < 10; block++) {
        papitrace_region_begin("block");
        for (int i = 1; i <= 100000; i++) {
            double n = block * 100000.0 + i;
            sum += 1 / (n * n);
        }
        papitrace_region_end("block");
    }
    papitrace_region_end("series");
    printf("sum = %.6f\n", sum);
    return 0;
}
