#include "otf2/common_gap.h"

#include "otf2/clocks.h"

#include <string.h>

/* The processes whose ticks can be compared directly. */
struct domain {
    struct clock_row clock;
    struct gap recycled;
};

static struct gap hull_of(struct gap first, struct gap second)
{
    if (first.to == 0 || second.to == 0)
        return first.to == 0 ? second : first;
    return (struct gap){MIN_OF(first.from, second.from), MAX_OF(first.to, second.to)};
}

static struct domain *domain_at(const struct common_gap *common, size_t index)
{
    return &BUFFER_ITEMS(&common->domains, struct domain)[index];
}

static void add(struct common_gap *common, struct domain more)
{
    uint64_t position = map_get(&common->positions, more.clock.domain);
    if (!position) {
        buffer_append(&common->domains, &more, sizeof more);
        common->failed |=
            common->domains.failed || !map_put(&common->positions, more.clock.domain,
                                               BUFFER_COUNT(&common->domains, struct domain));
        return;
    }
    struct domain *domain = domain_at(common, position - 1);
    domain->recycled = hull_of(domain->recycled, more.recycled);
    if (more.clock.priority > domain->clock.priority)
        domain->clock = more.clock;
}

void common_gap_add(struct common_gap *common, const struct process_log *log)
{
    if (log->clock.point_count > 0)
        add(common, (struct domain){clock_fit(&log->clock, hash_text(log->clock_domain)),
                                    process_log_recycled(log)});
}

static void merge(void *context, struct cursor *message)
{
    struct common_gap *common = context;
    struct domain domain;
    for (; cursor_left(message) >= sizeof domain; message->next += sizeof domain) {
        memcpy(&domain, message->next, sizeof domain);
        add(common, domain);
    }
    common->failed |= message->failed;
}

static void pack(void *context, struct buffer *message)
{
    const struct common_gap *common = context;
    buffer_append(message, common->domains.data, common->domains.size);
    message->failed |= common->failed;
}

static struct gap convert(struct gap gap, const struct domain *from, const struct domain *to)
{
    struct clock_offsets offsets = clock_offsets_of(&from->clock, &to->clock);
    return gap.to == 0 ? gap
                       : (struct gap){clock_offsets_apply(&offsets, gap.from),
                                      clock_offsets_apply(&offsets, gap.to)};
}

bool common_gap_agree(struct common_gap *common, const struct crew *crew)
{
    struct buffer all = {0};
    crew_reduce(crew, merge, pack, common);
    pack(common, &all);
    crew_broadcast(crew, &all);
    common_gap_release(common);
    struct cursor agreed = cursor_over(all.data, all.size);
    agreed.failed = all.failed;
    merge(common, &agreed);
    buffer_release(&all);
    for (size_t i = 0; i < BUFFER_COUNT(&common->domains, struct domain); i++)
        common->whole = hull_of(common->whole, convert(domain_at(common, i)->recycled,
                                                       domain_at(common, i), domain_at(common, 0)));
    return !common->failed;
}

/* Rounding must not uncover anything that the domain itself has recycled. */
struct gap common_gap_in(const struct common_gap *common, uint64_t domain)
{
    uint64_t position = map_get(&common->positions, domain);
    if (!position)
        return (struct gap){0, 0};
    const struct domain *own = domain_at(common, position - 1);
    return hull_of(convert(common->whole, domain_at(common, 0), own), own->recycled);
}

void common_gap_release(struct common_gap *common)
{
    buffer_release(&common->domains);
    map_release(&common->positions);
}
