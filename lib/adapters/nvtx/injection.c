/* Signs up with NVTX. Each binary that uses it has a copy of its own, which calls us once if
 * NVTX_INJECTION64_PATH names this library. A call that gets no function here does nothing. */
#include "adapters/nvtx/interface.h"
#include "adapters/nvtx/names.h"
#include "adapters/nvtx/ranges.h"
#include "base/compiler.h"
#include "host/copies.h"
#include "job/notice.h"

static struct range_kind kind_named(int text_kind, const void *text)
{
    return (struct range_kind){.region = names_region(NULL, (struct nvtx_text){text_kind, text})};
}

static struct range_kind kind_with(const char *domain, const struct nvtx_attributes *given)
{
    static const struct nvtx_attributes none;
    const struct nvtx_attributes *attributes = given && given->size >= sizeof none ? given : &none;
    struct nvtx_text text = {attributes->text_kind, attributes->text};
    struct range_kind kind = {names_region(domain, text), true, attributes->payload.i64};
    if (attributes->payload_kind == NVTX_PAYLOAD_U32)
        kind.payload = attributes->payload.u32;
    else if (attributes->payload_kind == NVTX_PAYLOAD_I32)
        kind.payload = attributes->payload.i32;
    else
        kind.has_payload = attributes->payload_kind == NVTX_PAYLOAD_U64 ||
                           attributes->payload_kind == NVTX_PAYLOAD_I64;
    return kind;
}

static void domain_mark(const char *domain, const struct nvtx_attributes *attributes)
{
    ranges_mark(kind_with(domain, attributes));
}

static uint64_t domain_start(const char *domain, const struct nvtx_attributes *attributes)
{
    return ranges_start(kind_with(domain, attributes));
}

static void domain_end(const char *domain, uint64_t id)
{
    (void)domain;
    ranges_end(id);
}

static int domain_push(const char *domain, const struct nvtx_attributes *attributes)
{
    return ranges_push(domain, kind_with(domain, attributes));
}

static void mark_ex(const struct nvtx_attributes *attributes)
{
    domain_mark(NULL, attributes);
}

static uint64_t start_ex(const struct nvtx_attributes *attributes)
{
    return domain_start(NULL, attributes);
}

static int push_ex(const struct nvtx_attributes *attributes)
{
    return domain_push(NULL, attributes);
}

static int pop(void)
{
    return ranges_pop(NULL);
}

/* Each call that takes a text has a narrow and a wide form. */
#define TEXT_FORMS(suffix, letter, text_kind)                                                      \
    static void mark_##suffix(const letter *text)                                                  \
    {                                                                                              \
        ranges_mark(kind_named(text_kind, text));                                                  \
    }                                                                                              \
    static uint64_t start_##suffix(const letter *text)                                             \
    {                                                                                              \
        return ranges_start(kind_named(text_kind, text));                                          \
    }                                                                                              \
    static int push_##suffix(const letter *text)                                                   \
    {                                                                                              \
        return ranges_push(NULL, kind_named(text_kind, text));                                     \
    }                                                                                              \
    static const char *create_domain_##suffix(const letter *text)                                  \
    {                                                                                              \
        return names_keep((struct nvtx_text){text_kind, text});                                    \
    }                                                                                              \
    static const char *register_string_##suffix(const char *domain, const letter *text)            \
    {                                                                                              \
        (void)domain;                                                                              \
        return names_keep((struct nvtx_text){text_kind, text});                                    \
    }                                                                                              \
    static void name_thread_##suffix(uint32_t thread, const letter *text)                          \
    {                                                                                              \
        const char *name = text ? names_keep((struct nvtx_text){text_kind, text}) : NULL;          \
        if (name)                                                                                  \
            ranges_name_thread(thread, name);                                                      \
    }

TEXT_FORMS(a, char, NVTX_TEXT_NARROW)
TEXT_FORMS(w, wchar_t, NVTX_TEXT_WIDE)

static nvtx_function *const plain_functions[] = {
    [NVTX_MARK_EX] = (nvtx_function *)mark_ex,
    [NVTX_MARK_A] = (nvtx_function *)mark_a,
    [NVTX_MARK_W] = (nvtx_function *)mark_w,
    [NVTX_START_EX] = (nvtx_function *)start_ex,
    [NVTX_START_A] = (nvtx_function *)start_a,
    [NVTX_START_W] = (nvtx_function *)start_w,
    [NVTX_END] = (nvtx_function *)ranges_end,
    [NVTX_PUSH_EX] = (nvtx_function *)push_ex,
    [NVTX_PUSH_A] = (nvtx_function *)push_a,
    [NVTX_PUSH_W] = (nvtx_function *)push_w,
    [NVTX_POP] = (nvtx_function *)pop,
    [NVTX_NAME_THREAD_A] = (nvtx_function *)name_thread_a,
    [NVTX_NAME_THREAD_W] = (nvtx_function *)name_thread_w};

static nvtx_function *const domain_functions[] = {
    [NVTX_DOMAIN_MARK] = (nvtx_function *)domain_mark,
    [NVTX_DOMAIN_START] = (nvtx_function *)domain_start,
    [NVTX_DOMAIN_END] = (nvtx_function *)domain_end,
    [NVTX_DOMAIN_PUSH] = (nvtx_function *)domain_push,
    [NVTX_DOMAIN_POP] = (nvtx_function *)ranges_pop,
    [NVTX_REGISTER_STRING_A] = (nvtx_function *)register_string_a,
    [NVTX_REGISTER_STRING_W] = (nvtx_function *)register_string_w,
    [NVTX_CREATE_DOMAIN_A] = (nvtx_function *)create_domain_a,
    [NVTX_CREATE_DOMAIN_W] = (nvtx_function *)create_domain_w};

static bool install(const struct nvtx_callbacks *callbacks, int module,
                    nvtx_function *const *functions, size_t function_count)
{
    nvtx_function ***table = NULL;
    unsigned count = 0;
    if (!callbacks->get_table(module, &table, &count) || !table)
        return false;
    for (size_t i = 0; i < MIN_OF(function_count, count); i++)
        if (functions[i] && table[i])
            *table[i] = functions[i];
    return true;
}

/* The oldest NVTX has no domains. */
EXPORTED int InitializeInjectionNvtx2(nvtx_get_export *get_export)
{
    if (copy_in_program()) {
        say("NVTX ranges are not traced in a program that holds libpapitrace.a. Link it with "
            "libpapitrace.so");
        return 0;
    }
    const struct nvtx_callbacks *callbacks = get_export(NVTX_EXPORT_CALLBACKS);
    if (!callbacks || callbacks->size < sizeof *callbacks ||
        !install(callbacks, NVTX_MODULE_PLAIN, plain_functions, COUNT_OF(plain_functions)))
        return 0;
    install(callbacks, NVTX_MODULE_DOMAINS, domain_functions, COUNT_OF(domain_functions));
    return 1;
}
