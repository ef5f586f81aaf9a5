/* Gives the input to every setting, to what reads their texts, and to the filter's parser. */
#include "base/text.h"
#include "counters/event_list.h"
#include "counters/generic.h"
#include "folder/output.h"
#include "job/notice.h"
#include "job/settings.h"
#include "record/filter_file.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use_as_filter(const uint8_t *data, size_t size)
{
    /* Random bytes would seldom get past the opening word. */
    static const char opening[] = "SCOREP_REGION_NAMES_BEGIN EXCLUDE ";
    struct filter_file filter = {0};
    buffer_append(&filter.text, opening, size % 2 ? sizeof opening - 1 : 0);
    buffer_append(&filter.text, data, size);
    filter_file_parse(&filter, "input");
    filter_file_excludes(&filter, &(struct names){"solve(int)", "_Z5solvei", "src/solver.cpp"});
    buffer_release(&filter.text);
    buffer_release(&filter.rules);
}

static void use_as_events(const char *list)
{
    static const double operands[FORMULA_OPERANDS_MAX];
    char item[EVENT_ITEM_MAX];
    while (event_list_next(&list, item)) {
        struct formula formula;
        const char *text = event_split_formula(item);
        if ((text && !formula_from_text(&formula, text, NULL, NULL)) ||
            formula_from_postfix(&formula, item, FORMULA_OPERANDS_MAX, 1))
            formula_value(&formula, operands);
        event_take_suffixes(item);
        event_take_modes(item, &(unsigned){MODE_USER});
        generic_event_named(item);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char scratch[128];
    uint64_t number;
    const char *nearest;
    notices_reset(true);
    use_as_filter(data, size);
    setting_named(text, &nearest);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const struct setting_definition *definition = &setting_definitions[setting];
        if (setting_parse(setting, text, &number, scratch, sizeof scratch) &&
            definition->type == SETTING_IS_SIZE &&
            (number < definition->smallest || number > definition->largest))
            abort();
    }
    use_as_events(text);

    struct output output;
    setting_override(SETTING_OUTPUT, text);
    settings_load_values();
    output_choose(&output);
    if (!output.error && output.own[0] != '/')
        abort();
    free(text);
    return 0;
}
