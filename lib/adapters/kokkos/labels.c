#include "adapters/kokkos/labels.h"

#include "api/regions.h"
#include "base/hash.h"
#include "base/text.h"
#include "host/guard.h"
#include "symbols/demangle.h"
#include "symbols/modules.h"

#include <string.h>

enum {
    TYPE_NAME_MAX = 8192
};

/* Kokkos passes a new copy of the label each time, so these are filed under its hash. */
static struct address_map typed_kernels;

uint32_t label_region(const char *label, enum role role)
{
    struct region_description description = {
        .paradigm = PARADIGM_USER, .role = role, .name = label && label[0] ? label : "(unnamed)"};
    const struct region *region = NULL;
    return api_define_region(&description, &region) == 0 && region ? region->id : 0;
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Short labels such as "f" or "1D" would also pass for types, but are hardly meant as such. */
static bool may_be_type(const char *label)
{
    label += label[0] == '*'; /* GCC's mark for a type without linkage */
    if (strnlen(label, 4) < 4)
        return false;
    if (label[0] == 'N' || label[0] == 'Z')
        return is_digit(label[1]) || strchr("LNSZ", label[1]);
    return is_digit(label[0]);
}

/* The demangler takes only symbols, so the type is made into the symbol of its own name. */
static bool append_type(char *out, size_t size, const char *type, size_t length)
{
    static const char lead[] = "typeinfo name for ";
    char symbol[TYPE_NAME_MAX];
    char readable[TYPE_NAME_MAX];
    size_t skipped = type[0] == '*';
    return text_format(symbol, sizeof symbol, "_ZTS%.*s", (int)(length - skipped),
                       type + skipped) &&
           !strpbrk(symbol, ".@") && demangle(readable, sizeof readable, symbol) &&
           strncmp(readable, lead, strlen(lead)) == 0 &&
           text_append(out, size, "%s%s", out[0] ? "/" : "", readable + strlen(lead));
}

struct kernel {
    const char *label;
    uintptr_t key;
    uint32_t region;
};

static void define_typed_kernel(void *opaque)
{
    struct kernel *kernel = opaque;
    const char *label = kernel->label;
    const char *tag = label + strcspn(label, "/");
    char name[TYPE_NAME_MAX] = "";
    bool is_type = append_type(name, sizeof name, label, (size_t)(tag - label)) &&
                   (!tag[0] || append_type(name, sizeof name, tag + 1, strlen(tag + 1)));
    struct region_description description = {
        .paradigm = PARADIGM_USER, .role = ROLE_LOOP, .name = is_type ? name : label};
    kernel->region = adapter_define_region(&description);
    if (kernel->region)
        address_map_put(&typed_kernels, kernel->key, kernel->region);
}

uint32_t label_kernel_region(const char *label)
{
    if (!label || !may_be_type(label) || guard_active())
        return label_region(label, ROLE_LOOP);
    struct kernel kernel = {label, hash_text(label) | 1, 0};
    kernel.region = (uint32_t)address_map_get(&typed_kernels, kernel.key);
    if (!kernel.region)
        modules_call_locked(define_typed_kernel, &kernel);
    return kernel.region;
}
