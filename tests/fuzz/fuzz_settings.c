/* Gives the input to every setting, and to what reads their texts. */
#include "base/notice.h"
#include "base/settings.h"
#include "base/text.h"
#include "counters/generic.h"
#include "record/output.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char scratch[128];
    uint64_t number;
    const char *nearest;
    notices_reset(true);
    setting_named(text, &nearest);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const struct setting_definition *definition = &setting_definitions[setting];
        if (setting_parse(setting, text, &number, scratch, sizeof scratch) &&
            definition->type == SETTING_IS_SIZE &&
            (number < definition->smallest || number > definition->largest))
            abort();
    }
    for (const char *rest = text; text_next_item(&rest, scratch, sizeof scratch);)
        generic_event_named(scratch);

    struct output output;
    setting_override(SETTING_OUTPUT, text);
    settings_load_values();
    output_choose(&output);
    if (!output.error && output.own[0] != '/')
        abort();
    free(text);
    return 0;
}
