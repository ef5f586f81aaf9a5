/* A program that holds the static library gets a second copy under papitrace run. The program's own
 * does the work, and the preloaded one steps aside. They meet through an ELF note, since a program
 * exports hardly any symbols, and a note survives strip. */
#ifndef PAPITRACE_HOST_COPIES_H
#define PAPITRACE_HOST_COPIES_H

#define COPY_NOTE_NAME "papitrace"

/* Used once. The note holds the distance to a hidden function, which the other copy may call. */
#define COPY_ANNOUNCE(function)                                                                    \
    __asm__(".pushsection .note.papitrace, \"a\", %note\n.balign 4\n.long 10, 4, 1\n"              \
            ".asciz \"" COPY_NOTE_NAME "\"\n.balign 4\n.long " #function " - .\n.popsection")

/* That function in the program's copy, if this is not it; else NULL. */
void *copy_in_program(void);

#endif
