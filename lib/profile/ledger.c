#include "profile/ledger.h"

/* Each of its rows has the account in front. */
struct layer {
    struct buffer rows;
    struct map starts; /* from an account to the place of its numbers */
};

struct ledger ledger_of(size_t width, size_t maxima)
{
    return (struct ledger){
        .width = width, .maxima = maxima, .rows.paged = true, .layers.paged = true};
}

/* NULL if it was never used. */
static struct layer *layer_at(const struct ledger *ledger, size_t number)
{
    return number <= BUFFER_COUNT(&ledger->layers, struct layer)
               ? &BUFFER_ITEMS(&ledger->layers, struct layer)[number - 1]
               : NULL;
}

static size_t numbers_in(const struct layer *layer)
{
    return layer ? BUFFER_COUNT(&layer->rows, uint64_t) : 0;
}

uint64_t *ledger_row_slow(struct ledger *ledger, uint32_t account, size_t layer)
{
    if (layer == 0)
        return buffer_slot(&ledger->rows, account, ledger->width * sizeof(uint64_t));
    struct layer *own = buffer_slot(&ledger->layers, layer - 1, sizeof *own);
    if (!own)
        return NULL;
    own->rows.paged = true;
    if (!map_get(&own->starts, account)) {
        size_t start = numbers_in(own) + 1;
        uint64_t *added = buffer_extend(&own->rows, (1 + ledger->width) * sizeof *added);
        if (!added || !map_put(&own->starts, account, start))
            return NULL;
        *added = account;
    }
    return BUFFER_ITEMS(&own->rows, uint64_t) + map_get(&own->starts, account);
}

static void merge(const struct ledger *ledger, uint64_t *into, const uint64_t *row)
{
    for (size_t i = 0; i < ledger->width; i++) {
        if (i < ledger->maxima)
            into[i] = MAX_OF(into[i], row[i]);
        else if (ledger->reals && i >= ledger->first_real &&
                 (ledger->reals >> (i - ledger->first_real) & 1))
            into[i] = bits_of(real_of(into[i]) + real_of(row[i]));
        else
            into[i] += row[i];
    }
}

bool ledger_keep(struct ledger *ledger, size_t layer)
{
    const struct layer *own = layer_at(ledger, layer);
    for (size_t start = 0; start < numbers_in(own); start += 1 + ledger->width) {
        const uint64_t *row = BUFFER_ITEMS(&own->rows, uint64_t) + start;
        uint64_t *below = ledger_row(ledger, (uint32_t)row[0], layer - 1);
        if (!below)
            return false;
        merge(ledger, below, row + 1);
    }
    ledger_discard(ledger, layer);
    return true;
}

void ledger_discard(struct ledger *ledger, size_t layer)
{
    struct layer *own = layer_at(ledger, layer);
    for (size_t start = 0; start < numbers_in(own); start += 1 + ledger->width)
        map_remove(&own->starts, BUFFER_ITEMS(&own->rows, uint64_t)[start]);
    if (own)
        buffer_clear(&own->rows);
}

void ledger_put_row(struct buffer *out, const uint64_t *row, size_t width)
{
    size_t zeros = 0;
    for (size_t i = 0; i < width; i++) {
        if (row[i] == 0) {
            zeros++;
            continue;
        }
        buffer_put_number(out, zeros);
        buffer_put_number(out, row[i]);
        zeros = 0;
    }
    buffer_put_number(out, zeros);
}

void ledger_take_row(struct cursor *in, uint64_t *row, size_t width)
{
    for (size_t i = 0; !in->failed; i++) {
        uint64_t zeros = cursor_number(in);
        in->failed |= zeros > width - i;
        for (; zeros > 0 && i < width; zeros--)
            row[i++] = 0;
        if (i == width)
            return;
        row[i] = cursor_number(in);
    }
}

void ledger_save(const struct ledger *ledger, size_t top, struct buffer *out)
{
    for (size_t layer = 0; layer <= top; layer++) {
        const struct layer *own = layer > 0 ? layer_at(ledger, layer) : NULL;
        const struct buffer *rows = own ? &own->rows : &ledger->rows;
        size_t stride = ledger->width + (layer > 0);
        size_t count = layer > 0 && !own ? 0 : BUFFER_COUNT(rows, uint64_t) / stride;
        buffer_put_number(out, count);
        for (size_t i = 0; i < count; i++) {
            const uint64_t *row = BUFFER_ITEMS(rows, uint64_t) + i * stride;
            buffer_put_number(out, layer > 0 ? *row++ : i);
            ledger_put_row(out, row, ledger->width);
        }
    }
}

bool ledger_restore(struct ledger *ledger, size_t top, size_t accounts, struct cursor *in)
{
    for (size_t layer = 0; layer <= top; layer++) {
        for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--) {
            uint64_t account = cursor_number(in);
            uint64_t *row =
                account < accounts ? ledger_row(ledger, (uint32_t)account, layer) : NULL;
            if (!row)
                return false;
            ledger_take_row(in, row, ledger->width);
        }
    }
    return !in->failed;
}

void ledger_release(struct ledger *ledger)
{
    for (size_t i = 0; i < BUFFER_COUNT(&ledger->layers, struct layer); i++) {
        buffer_release(&BUFFER_ITEMS(&ledger->layers, struct layer)[i].rows);
        map_release(&BUFFER_ITEMS(&ledger->layers, struct layer)[i].starts);
    }
    buffer_release(&ledger->layers);
    buffer_release(&ledger->rows);
}
