/* Fortran passes a string as an address and a hidden length, padded with blanks. */
#ifndef PAPITRACE_BASE_FORTRAN_STRING_H
#define PAPITRACE_BASE_FORTRAN_STRING_H

#include <stddef.h>

struct c_string {
    char *text; /* NULL if memory has run out */
    size_t mapped_size;
    char small[256];
};

void c_string_set(struct c_string *string, const char *padded, size_t length);
void c_string_release(struct c_string *string);

/* Declares a terminated copy of the argument `name`, which lasts to the end of the block. */
#define C_STRING(copy, name)                                                                       \
    __attribute__((cleanup(c_string_release))) struct c_string copy;                               \
    c_string_set(&(copy), name, name##_length)

#endif
