// Regions by handle and by scope, in several C++ threads: c++ threads.cpp -pthread -lpapitrace
#include <papitrace.hpp>

#include <algorithm>
#include <cstdio>
#include <random>
#include <thread>
#include <vector>

static void sort_numbers(unsigned seed)
{
    static const papitrace_region fill = papitrace_region_define("fill", __FILE__, __LINE__);

    papitrace_region_enter(fill);
    std::vector<unsigned long> numbers(200000);
    std::generate(numbers.begin(), numbers.end(), std::mt19937(seed));
    papitrace_region_leave(fill);

    PAPITRACE_SCOPE("sort");
    std::sort(numbers.begin(), numbers.end());
    std::printf("median %lu\n", numbers[numbers.size() / 2]);
}

int main()
{
    std::thread helper(sort_numbers, 1);
    sort_numbers(2);
    helper.join();
}
