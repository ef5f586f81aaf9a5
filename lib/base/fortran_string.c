#include "base/fortran_string.h"

#include "base/pages.h"

#include <errno.h>
#include <string.h>

void c_string_set(struct c_string *string, const char *padded, size_t length)
{
    /* Older compilers pass the length as a 32-bit number, with anything above it. */
    length = strnlen(padded, (unsigned)length);
    while (length > 0 && padded[length - 1] == ' ')
        length--;
    string->text = string->small;
    string->mapped_size = 0;
    if (length >= sizeof string->small) {
        int saved_errno = errno;
        string->mapped_size = length + 1;
        string->text = pages_allocate(string->mapped_size);
        errno = saved_errno;
    }
    if (string->text) {
        memcpy(string->text, padded, length);
        string->text[length] = '\0';
    }
}

void c_string_release(struct c_string *string)
{
    if (string->mapped_size)
        pages_release(string->text, string->mapped_size);
}
