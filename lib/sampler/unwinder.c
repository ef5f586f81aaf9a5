#include "sampler/unwinder.h"

#include "host/private_libraries.h"
#include "symbols/libdw.h"

#include <string.h>

static struct unwound result;
static bool has_libdw, avoids_libdw, may_be_outdated;

/* The vDSO has no file to name its code by, so its time stays with its callers. */
static void add_frame(const struct image *image, uint64_t pc)
{
    if (image->owner != OWNED_BY_KERNEL)
        result.frames[result.count++] =
            (struct unwound_frame){image, image->file.data ? pc - image->bias : 0};
}

#ifdef LIBDW_SONAME

static Dwfl *session;
static bool is_attached;
static const struct sample *current;
static bool has_left_copy;

static int give_elf(Dwfl_Module *module, void **userdata, const char *name, Dwarf_Addr base,
                    char **path, Elf **elf)
{
    (void)module, (void)name, (void)base, (void)path;
    const struct image *image = *userdata;
    if (image->owner == OWNED_BY_KERNEL)
        *elf = dw.elf_memory((char *)image->start, image->end - image->start);
    else if (image->file.data)
        *elf = dw.elf_memory((char *)image->file.data, image->file.size);
    return -1;
}

/* Debug files are read only when the archive is written, and never fetched. */
static int give_no_debug_file(Dwfl_Module *module, void **userdata, const char *name,
                              Dwarf_Addr base, const char *path, const char *link, GElf_Word crc,
                              char **found)
{
    (void)module, (void)userdata, (void)name, (void)base, (void)path, (void)link, (void)crc,
        (void)found;
    return -1;
}

static void report(struct image *image)
{
    if (image->is_reported)
        return;
    image->is_reported = true;
    void **userdata;
    dw.dwfl_report_begin_add(session);
    Dwfl_Module *module = dw.dwfl_report_module(session, "", image->start, image->end);
    if (dw.dwfl_module_info(module, &userdata, NULL, NULL, NULL, NULL, NULL, NULL))
        *userdata = image;
    dw.dwfl_report_end(session, NULL, NULL);
}

static pid_t next_thread(Dwfl *dwfl, void *context, void **thread)
{
    (void)dwfl, (void)context;
    bool is_first = !*thread;
    *thread = &current;
    return is_first;
}

/* What lies below the stack pointer has been restored already, and so is never needed. */
static bool read_stack(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)dwfl, (void)context;
    uint64_t offset = address - current->registers[REGISTER_SP];
    size_t size = cursor_left(&current->stack);
    if (offset < size && size - offset >= sizeof *word) {
        memcpy(word, current->stack.next + offset, sizeof *word);
        return true;
    }
    has_left_copy |= (int64_t)offset >= 0;
    return false;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    (void)context;
    dw.dwfl_thread_state_register_pc(thread, current->registers[REGISTER_PC]);
    return dw.dwfl_thread_state_registers(thread, 0, REGISTER_PC, current->registers);
}

/* To tell whether a frame was interrupted, libdw already unwinds it, so its binary comes first. A
 * return address is just past its call, which may be the end of the function. */
static int take_frame(Dwfl_Frame *frame, void *context)
{
    (void)context;
    Dwarf_Addr pc = 0;
    bool was_interrupted = false;
    struct image *image = dw.dwfl_frame_pc(frame, &pc, NULL) ? image_at(pc) : NULL;
    if (!image || result.count == FRAMES_MAX)
        return DWARF_CB_ABORT;
    report(image);
    dw.dwfl_frame_pc(frame, &pc, &was_interrupted);
    add_frame(image, pc - !was_interrupted);
    return DWARF_CB_OK;
}

static void unwind_from(const struct sample *sample, struct image *image)
{
    static const Dwfl_Callbacks finders = {.find_elf = give_elf,
                                           .find_debuginfo = give_no_debug_file};
    static const Dwfl_Thread_Callbacks readers = {.next_thread = next_thread,
                                                  .memory_read = read_stack,
                                                  .set_initial_registers = set_registers};

    /* An older libdw would load its part for this CPU now, and so take the loader's lock. */
    if (!_ELFUTILS_PREREQ(0, 178))
        return;
    private_libraries_prepare_thread();
    if (!session && !(session = dw.dwfl_begin(&finders)))
        return;
    report(image);
    is_attached = is_attached || dw.dwfl_attach_state(session, NULL, 1, &readers, NULL);
    current = sample;
    has_left_copy = false;
    result.is_cut = !is_attached || dw.dwfl_getthread_frames(session, 1, take_frame, NULL) != 0 ||
                    has_left_copy;
}

static void end_session(void)
{
    private_libraries_prepare_thread();
    if (session)
        dw.dwfl_end(session);
    session = NULL;
    is_attached = false;
}

#else

static void unwind_from(const struct sample *sample, struct image *image)
{
    (void)sample, (void)image;
}

static void end_session(void)
{
}

#endif

void unwinder_note_libdw_loaded(void)
{
    has_libdw = true;
}

void unwinder_avoid_libdw(bool avoids)
{
    avoids_libdw = avoids;
}

void unwinder_note_unloading(void)
{
    may_be_outdated = true;
}

const struct unwound *unwind(const struct sample *sample)
{
    if (may_be_outdated && images_are_outdated()) {
        end_session();
        images_forget();
    }
    may_be_outdated = false;
    result.count = 0;
    result.is_cut = true;
    struct image *image = image_at(sample->registers[REGISTER_PC]);
    if (image && has_libdw && !avoids_libdw)
        unwind_from(sample, image);
    if (image && result.count == 0)
        add_frame(image, sample->registers[REGISTER_PC]);
    return &result;
}
