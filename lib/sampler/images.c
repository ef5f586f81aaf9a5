#include "sampler/images.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/map.h"
#include "base/pages.h"
#include "base/text.h"
#include "host/mappings.h"

#include <string.h>
#include <sys/auxv.h>

enum {
    /* A stack that unwinds into nonsense must not have the mappings read at every sample. */
    PATIENCE_AFTER_MISS_NS = 200 * 1000 * 1000
};

static struct image *images;
static struct buffer binaries = {.paged = true};
static struct map binary_numbers;
static uint64_t next_look_ns;

static uint32_t number_of_binary(const char *path, const struct elf_file *file)
{
    char identity[ELF_IDENTITY_MAX];
    elf_identity(file, identity);
    uint64_t key = hash_mix(hash_text(path), hash_text(identity));
    if (!map_get(&binary_numbers, key)) {
        buffer_put_text(&binaries, path);
        buffer_put_text(&binaries, identity);
        binaries.failed |= !map_put(&binary_numbers, key, binary_numbers.count + 1);
    }
    return (uint32_t)map_get(&binary_numbers, key) - 1;
}

static enum image_owner owner_of(const char *path)
{
    const char *name = basename(path);
    if (strncmp(name, "libpapitrace", strlen("libpapitrace")) == 0 ||
        (strstr(path, "/papitrace/mpi/") && strstr(name, ".so")))
        return OWNED_BY_TRACER;
    return strncmp(name, "libmpi", strlen("libmpi")) == 0 ? OWNED_BY_MPI : OWNED_BY_PROGRAM;
}

/* libdw takes a binary to start with its first segment, rounded down to that one's alignment. */
static void span_segments(struct image *image)
{
    image->start = UINTPTR_MAX;
    for (size_t i = 0; i < image->file.segment_count; i++) {
        const ElfW(Phdr) *segment = &image->file.segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        image->start = MIN_OF(image->start, image->bias + (segment->p_vaddr & -segment->p_align));
        image->end = MAX_OF(image->end, image->bias + segment->p_vaddr + segment->p_memsz);
    }
    image->start = MIN_OF(image->start, image->witness);
}

static void open_file(struct image *image, const struct mapping *mapping, uintptr_t address)
{
    char path[PATH_MAX];
    const char *readable = mapping_file(mapping, path);
    if (path[0] != '/') {
        path_format(path, "unknown");
    } else if (elf_file_open(&image->file, readable)) {
        uint64_t offset = address - mapping->start + mapping->file_offset;
        image->bias = address - elf_address_of(&image->file, offset);
        span_segments(image);
    }
    image->owner = owner_of(path);
    image->binary = number_of_binary(path, &image->file);
}

static struct image *add(uintptr_t address)
{
    struct buffer list;
    struct mapping mapping;
    bool is_code =
        mappings_read(&list) && mappings_find(&list, address, &mapping) && mapping.executable;
    struct image *image = is_code ? pages_allocate(sizeof *image) : NULL;
    if (image) {
        *image = (struct image){images, mapping.start, mapping.end, .witness = mapping.start,
                                .inode = mapping.inode};
        if (mapping.start == getauxval(AT_SYSINFO_EHDR))
            image->owner = OWNED_BY_KERNEL;
        else
            open_file(image, &mapping, address);
        images = image;
    }
    buffer_release(&list);
    return image;
}

struct image *image_at(uintptr_t address)
{
    for (struct image *image = images; image; image = image->next)
        if (image->start <= address && address < image->end)
            return image;
    if (clock_monotonic_ns() < next_look_ns)
        return NULL;
    struct image *image = add(address);
    if (!image)
        next_look_ns = clock_monotonic_ns() + PATIENCE_AFTER_MISS_NS;
    return image;
}

bool images_are_outdated(void)
{
    struct buffer list;
    struct mapping mapping;
    bool is_outdated = false;
    next_look_ns = 0;
    bool is_readable = mappings_read(&list) && list.size > 0;
    for (const struct image *image = images; is_readable && image; image = image->next)
        is_outdated |= !mappings_find(&list, image->witness, &mapping) ||
                       mapping.inode != image->inode || mapping.start != image->witness;
    buffer_release(&list);
    return is_outdated;
}

void images_forget(void)
{
    while (images) {
        struct image *image = images;
        images = image->next;
        elf_file_close(&image->file);
        pages_release(image, sizeof *image);
    }
}

void images_put_binaries(struct buffer *out)
{
    buffer_put_number(out, binary_numbers.count);
    buffer_append(out, binaries.data, binaries.size);
    out->failed |= binaries.failed;
}
