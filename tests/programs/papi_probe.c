/* Succeeds if PAPI itself has the named component, or can count the named event here. */
#include <papi.h>

int main(int argc, char **argv)
{
    int set = PAPI_NULL;
    if (argc != 2 || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    return PAPI_get_component_index(argv[1]) < 0 &&
           (PAPI_create_eventset(&set) || PAPI_add_named_event(set, argv[1]) || PAPI_start(set));
}
