#include "status/wording.h"

#include "base/text.h"
#include "base/utf8.h"

enum {
    GROUPS_SHOWN = 20,
    WAITS_SHOWN = 12,    /* in each group */
    LINES_BYTES = 24000, /* an archive's anchor has little room */
    LINE_MAX_BYTES = 1280
};

static bool is_in_group(const struct place_group *group, const struct standing *standing)
{
    return (standing->thread > 0) == (group->first->thread > 0) &&
           standing->has_ended == group->first->has_ended &&
           standing->is_running == group->first->is_running &&
           strcmp(standing->place, group->first->place) == 0;
}

static void add_to_group(struct place_group *group, const struct standing *standing)
{
    if (!group->first)
        *group = (struct place_group){
            standing, {0}, standing->seconds, standing->seconds, standing->entered};
    if (group->ranks.count == 0 || group->ranks.last != standing->rank)
        rank_list_add(&group->ranks, standing->rank);
    group->least_seconds = MIN_OF(group->least_seconds, standing->seconds);
    group->most_seconds = MAX_OF(group->most_seconds, standing->seconds);
    group->first_entered = MIN_OF(group->first_entered, standing->entered);
}

struct buffer wording_groups(const struct survey *survey, bool tells_peers_apart)
{
    struct buffer groups = {0};
    for (int others = 0; others <= 1; others++) {
        struct map positions = {0};
        for (size_t i = 0; i < survey_count(survey) && !groups.failed; i++) {
            const struct standing *standing = survey_standing(survey, i);
            if ((standing->thread > 0) != others)
                continue;
            uint64_t key = hash_mix(hash_text(standing->place) + standing->has_ended +
                                        2ULL * standing->is_running,
                                    tells_peers_apart ? hash_text(standing->peer) : 0);
            if (!map_get(&positions, key))
                groups.failed =
                    !BUFFER_PUSH(&groups, struct place_group) ||
                    !map_put(&positions, key, BUFFER_COUNT(&groups, struct place_group));
            if (!groups.failed)
                add_to_group(
                    &BUFFER_ITEMS(&groups, struct place_group)[map_get(&positions, key) - 1],
                    standing);
        }
        map_release(&positions);
    }
    groups.size = groups.failed ? 0 : groups.size;
    return groups;
}

void wording_name_group(const struct place_group *group, bool with_peer, char *out, size_t size)
{
    const struct standing *first = group->first;
    const char *place = first->place[0] ? first->place : "outside any region";
    char ranks[RANK_LIST_TEXT_MAX];
    text_append(out, size, "%s%s: %s%s", first->thread > 0 ? "other threads of " : "",
                rank_list_text(&group->ranks, ranks), first->has_ended ? "ended" : place,
                with_peer ? first->peer : "");
}

/* Whole numbers only, since the program may have chosen a locale with a decimal comma. */
static const char *span_text(char out[32], double seconds)
{
    unsigned long long tenths = (unsigned long long)(MIN_OF(seconds, 1e12) * 10);
    if (seconds < 1)
        text_format(out, 32, "%u ms", (unsigned)(seconds * 1000));
    else if (seconds < 120)
        text_format(out, 32, "%llu.%llu s", tenths / 10, tenths % 10);
    else if (seconds < 7200)
        text_format(out, 32, "%llu min", tenths / 600);
    else
        text_format(out, 32, "%llu h %llu min", tenths / 36000, tenths / 600 % 60);
    return out;
}

/* A kill leaves no mark of its time, so of a dead job only the least is known. */
static void append_time(const struct survey *survey, const struct place_group *group, char *line,
                        size_t size)
{
    char least[32];
    char most[32];
    span_text(least, group->least_seconds);
    span_text(most, group->most_seconds);
    if (group->first->has_ended)
        return;
    if (survey_shows_death(survey, group->first))
        text_append(line, size, ", where %s died", group->ranks.count > 1 ? "they" : "it");
    else if (group->first->is_running && strcmp(least, most) != 0)
        text_append(line, size, ", for %s to %s", least, most);
    else if (group->first->is_running)
        text_append(line, size, ", for %s", least);
    else if (group->least_seconds >= 1)
        text_append(line, size, ", for at least %s", least);
    else
        text_append(line, size, ", from %s into the run", span_text(least, group->first_entered));
}

static void describe_wait(const struct diagnosis *diagnosis, const struct pending *wait, char *out,
                          size_t size)
{
    char comm[COMM_TEXT_MAX];
    causes_name_comm(diagnosis->survey, wait->comm_key, comm);
    if (pending_is_collective(wait)) {
        const struct buffer *missing = &diagnosis_gathering(diagnosis, wait)->missing;
        struct rank_list ranks = {0};
        char text[RANK_LIST_TEXT_MAX];
        for (size_t i = 0; i < BUFFER_COUNT(missing, uint32_t); i++)
            rank_list_add(&ranks, BUFFER_ITEMS(missing, uint32_t)[i]);
        text_append(out, size, "a collective on %s; %s %s arrived", comm,
                    ranks.count ? rank_list_text(&ranks, text) : "all",
                    ranks.count == 0   ? "have"
                    : ranks.count == 1 ? "has not"
                                       : "have not");
        return;
    }
    bool sends = wait->kind == AWAITS_SEND;
    text_append(out, size, sends ? "a send to " : "a receive from ");
    wait->peer == NO_RANK ? text_append(out, size, "any rank")
                          : text_append(out, size, "rank %u", wait->peer);
    wait->tag ? text_append(out, size, " with tag %u", wait->tag - 1)
              : text_append(out, size, " with any tag");
    text_append(out, size, " on %s", comm);
    if (wait->is_met)
        text_append(out, size, sends ? "; its receive is posted" : "; it has been sent");
}

/* The ranks of a group that wait for the same. */
struct shared_wait {
    uint64_t key;
    const struct pending *wait;
    struct rank_list ranks;
};

/* False if it is one more than can be shown. */
static bool share_wait(struct shared_wait *shown, size_t *count, const struct pending *wait,
                       uint32_t rank)
{
    uint64_t key = pending_is_collective(wait)
                       ? wait->gathering
                       : hash_mix(hash_mix(wait->comm_key, (uint64_t)wait->peer << 32 | wait->tag),
                                  (uint64_t)wait->kind << 1 | wait->is_met);
    size_t slot = 0;
    while (slot < *count && shown[slot].key != key)
        slot++;
    if (slot == WAITS_SHOWN)
        return false;
    if (slot == *count)
        shown[(*count)++] = (struct shared_wait){.key = key, .wait = wait};
    if (shown[slot].ranks.count == 0 || shown[slot].ranks.last != rank)
        rank_list_add(&shown[slot].ranks, rank);
    return true;
}

static void add_line(struct buffer *lines, const char *line)
{
    if (lines->size < LINES_BYTES)
        utf8_append_valid(lines, line);
}

/* Those that are still unmet come first. */
static void add_waits(const struct diagnosis *diagnosis, const struct place_group *group,
                      struct buffer *lines)
{
    const struct survey *survey = diagnosis->survey;
    struct shared_wait shown[WAITS_SHOWN];
    size_t count = 0;
    size_t more = 0;
    for (int is_met = 0; is_met <= 1; is_met++) {
        size_t next = 0;
        for (size_t i = 0; i < survey_count(survey);
             next += survey_standing(survey, i++)->wait_count) {
            const struct standing *standing = survey_standing(survey, i);
            if (!is_in_group(group, standing))
                continue;
            more += is_met ? standing->unlisted : 0;
            for (size_t n = next; n < next + standing->wait_count; n++) {
                const struct pending *wait = &BUFFER_ITEMS(&survey->waits, struct pending)[n];
                more += wait->is_met == is_met && !share_wait(shown, &count, wait, standing->rank);
            }
        }
    }
    char line[LINE_MAX_BYTES];
    char ranks[RANK_LIST_TEXT_MAX];
    for (size_t i = 0; i < count; i++) {
        text_format(line, sizeof line, "    %s wait%s for ", rank_list_text(&shown[i].ranks, ranks),
                    shown[i].ranks.count > 1 ? "" : "s");
        describe_wait(diagnosis, shown[i].wait, line, sizeof line);
        add_line(lines, line);
    }
    if (more > 0 && text_format(line, sizeof line, "    and %zu more", more))
        add_line(lines, line);
}

struct buffer wording_lines(const struct diagnosis *diagnosis)
{
    struct buffer lines = {0};
    struct buffer causes = causes_of(diagnosis);
    struct buffer groups = wording_groups(diagnosis->survey, false);
    size_t count = BUFFER_COUNT(&groups, struct place_group);
    char line[LINE_MAX_BYTES];
    for (size_t i = 0; i < BUFFER_COUNT(&causes, struct cause); i++)
        add_line(&lines, BUFFER_ITEMS(&causes, struct cause)[i].text);
    for (size_t i = 0; i < MIN_OF(count, (size_t)GROUPS_SHOWN); i++) {
        const struct place_group *group = &BUFFER_ITEMS(&groups, struct place_group)[i];
        text_format(line, sizeof line, "  ");
        wording_name_group(group, false, line, sizeof line);
        append_time(diagnosis->survey, group, line, sizeof line);
        add_line(&lines, line);
        add_waits(diagnosis, group, &lines);
    }
    if (count > GROUPS_SHOWN &&
        text_format(line, sizeof line, "  and %zu more places", count - GROUPS_SHOWN))
        add_line(&lines, line);
    lines.failed |= causes.failed || groups.failed;
    buffer_release(&causes);
    buffer_release(&groups);
    return lines;
}
