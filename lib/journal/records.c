#include "journal/records.h"

static uint64_t take_count(struct cursor *fields)
{
    uint64_t count = 0;
    if (cursor_left(fields) >= sizeof count) {
        memcpy(&count, fields->next, sizeof count);
        fields->next += sizeof count;
    }
    return count;
}

static ALWAYS_INLINE uint64_t take_reference(struct record *record, enum entry_kind entry,
                                             struct cursor *fields)
{
    ASSERT(record->reference_count < COUNT_OF(record->references));
    uint64_t id = cursor_number(fields);
    record->references[record->reference_count++] = (struct reference){entry, id};
    return id;
}

#define TAKE_NUMBER cursor_number(&fields)
#define TAKE_OPTIONAL cursor_number(&fields)
#define TAKE_SIGNED (int64_t) zigzag_decode(cursor_number(&fields))
#define TAKE_COUNT take_count(&fields)
#define TAKE_TEXT cursor_text(&fields)
#define TAKE_REST fields

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of statements
bool record_decode(struct record *record, enum record_kind kind, struct cursor fields)
{
    record->kind = kind;
    record->reference_count = 0;
    switch (kind) {
#define LAYOUT(name, its_family, kinds, its_fields)                                                \
    kinds                                                                                          \
    {                                                                                              \
        __attribute__((unused)) struct name##_record *decoded = &record->name;                     \
        record->family = FAMILY_##its_family;                                                      \
        its_fields return true;                                                                    \
    }
#define KIND(number, name, title) case number:
#define FIELD(type, name, note) decoded->name = TAKE_##type;
#define REFERENCE(entry, name) decoded->name = take_reference(record, ENTRY_##entry, &fields);
#include "journal/records.def"
    }
    return false;
}
// NOLINTEND(bugprone-macro-parentheses)
