/* The kinds of record as C sees them, derived from records.def. Writers and readers share one
 * description of each, so they cannot disagree about its fields. */
#ifndef PAPITRACE_JOURNAL_RECORDS_H
#define PAPITRACE_JOURNAL_RECORDS_H

#include "base/buffer.h"
#include "base/checks.h"
#include "base/compiler.h"
#include "base/varint.h"
#include "journal/format.h"

#include <string.h>

/* A family says where a record may stand, and what the trace lacks once it is discarded. */
enum record_family {
    FAMILY_PLAIN,
    FAMILY_MPI,
    FAMILY_IO,
    FAMILY_LOCK
};

/* Each type of field has a C type and a function that encodes it.
 * - An OPTIONAL number is left out if it is 0, and then so must be all that follow it.
 * - A COUNT has a fixed size of 64 bits, so that it can be added to in place.
 * - The REST is a list of numbers up to the record's end, which its writer appends. */
#define TYPE_NUMBER uint64_t
#define TYPE_OPTIONAL uint64_t
#define TYPE_SIGNED int64_t
#define TYPE_COUNT uint64_t
#define TYPE_TEXT const char *
#define TYPE_REST struct cursor

#define PUT_NUMBER(next, value) varint_put(next, value)
#define PUT_OPTIONAL(next, value) ((value) ? varint_put(next, value) : (next))
#define PUT_SIGNED(next, value) varint_put(next, zigzag_encode((uint64_t)(value)))
#define PUT_COUNT(next, value) mempcpy(next, &(value), sizeof(value))
#define PUT_TEXT(next, text) mempcpy(varint_put(next, strlen(text) + 1), text, strlen(text) + 1)
#define PUT_REST(next, value) ((next) + 0)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of declarations and statements
enum record_kind {
#define LAYOUT(name, family, kinds, fields) kinds
#define KIND(number, name, title) RECORD_##name = number,
#include "journal/records.def"
};

#define LAYOUT(name, family, kinds, fields)                                                        \
    struct name##_record {                                                                         \
        fields                                                                                     \
    };
#define FIELD(type, name, note) TYPE_##type name;
#define REFERENCE(entry, name) uint64_t name;
#include "journal/records.def"

/* record_put_NAME encodes the fields of a layout, and returns where they end. */
#define LAYOUT(name, family, kinds, fields)                                                        \
    static ALWAYS_INLINE uint8_t *record_put_##name(uint8_t *next, enum record_kind kind,          \
                                                    const struct name##_record *record)            \
    {                                                                                              \
        ASSERT(record && (kinds false));                                                           \
        fields return next;                                                                        \
    }
#define KIND(number, name, title) kind == number ||
#define FIELD(type, name, note) next = PUT_##type(next, record->name);
#define REFERENCE(entry, name) next = varint_put(next, record->name);
#include "journal/records.def"

/* A decoded record. Its kind says which member of the union holds the fields. */
struct record {
    enum record_kind kind;
    enum record_family family;
    size_t reference_count;
    struct reference {
        enum entry_kind entry;
        uint64_t id;
    } references[2];
    union {
#define LAYOUT(name, family, kinds, fields) struct name##_record name;
#include "journal/records.def"
    };
};
// NOLINTEND(bugprone-macro-parentheses)

/* Returns false for a kind that this version does not know. Fields that are missing are 0 or "",
 * and extra ones are ignored. Texts point into `fields`. */
bool record_decode(struct record *record, enum record_kind kind, struct cursor fields);

#endif
