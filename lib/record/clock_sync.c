#include "record/clock_sync.h"

#include "base/clock.h"
#include "base/hash.h"
#include "host/guard.h"
#include "journal/log.h"

enum {
    /* On a busy host it can take many tries until both sides answer at once. */
    FEWEST_EXCHANGES = 20,
    MOST_EXCHANGES = 400,
    TIGHT_ENOUGH_NS = 4000
};

/* What a member knows, and passes down the tree. */
struct knowledge {
    uint64_t domain;
    uint64_t reference_domain;
    uint64_t shift_ns; /* the reference clock minus its own monotonic clock */
    uint64_t error_ns;
};

static bool needs_exchanges(const struct knowledge *parent, uint64_t domain)
{
    return domain != parent->domain && domain != parent->reference_domain;
}

/* Each answer was read between the question and its arrival, which bounds the shift from both
 * sides. The middle of the tightest bounds is off by at most half their distance. */
static void measure_against_parent(const struct crew *crew, struct knowledge *own)
{
    int64_t lowest = INT64_MIN / 2;
    int64_t highest = INT64_MAX / 2;
    for (int i = 0;; i++) {
        uint64_t again =
            i < FEWEST_EXCHANGES || (i < MOST_EXCHANGES && highest - lowest > TIGHT_ENOUGH_NS);
        uint64_t asked = clock_monotonic_ns();
        uint64_t answer = 0;
        if (!crew->send(crew, crew_parent(crew), &again, sizeof again) || !again)
            break;
        crew->receive(crew, crew_parent(crew), &answer, sizeof answer);
        lowest = MAX_OF(lowest, (int64_t)(answer - clock_monotonic_ns()));
        highest = MIN_OF(highest, (int64_t)(answer - asked));
    }
    int64_t half_width = (highest - lowest) / 2;
    own->shift_ns = (uint64_t)(lowest + half_width);
    own->error_ns += (uint64_t)(half_width < 0 ? -half_width : half_width);
}

static void learn_from_parent(const struct crew *crew, struct knowledge *own)
{
    uint64_t domain = own->domain;
    crew->send(crew, crew_parent(crew), &domain, sizeof domain);
    crew->receive(crew, crew_parent(crew), own, sizeof *own);
    if (domain == own->reference_domain)
        own->shift_ns = own->error_ns = 0;
    else if (needs_exchanges(own, domain))
        measure_against_parent(crew, own);
    own->domain = domain;
}

static void teach_child(const struct crew *crew, uint32_t child, const struct knowledge *own)
{
    uint64_t domain = own->domain;
    crew->receive(crew, child, &domain, sizeof domain);
    crew->send(crew, child, own, sizeof *own);
    uint64_t again = needs_exchanges(own, domain);
    while (again && crew->receive(crew, child, &again, sizeof again) && again) {
        uint64_t time = clock_monotonic_ns() + own->shift_ns;
        crew->send(crew, child, &time, sizeof time);
    }
}

void clock_sync(const struct crew *crew)
{
    GUARD_INTERRUPTIBLY();
    char domain[CLOCK_DOMAIN_MAX];
    clock_domain(domain);

    struct knowledge own = {hash_text(domain), hash_text(domain), 0, 0};
    if (crew->rank > 0)
        learn_from_parent(crew, &own);
    struct clock_point point = clock_take_point();
    uint32_t children[CREW_CHILDREN_MAX];
    for (size_t i = crew_children(crew, children); i-- > 0;)
        teach_child(crew, children[i], &own);

    JOURNAL_LOG(ENTRY_CLOCK_SYNC, log_number(point.tick), log_number(point.monotonic_ns),
                log_number(point.monotonic_ns + own.shift_ns), log_number(own.error_ns));
}
