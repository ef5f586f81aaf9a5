/* As much of NVTX's injection interface as we use, so that the library builds without its headers.
 * The numbers and layouts are fixed by NVTX's binary interface. */
#ifndef PAPITRACE_ADAPTERS_NVTX_INTERFACE_H
#define PAPITRACE_ADAPTERS_NVTX_INTERFACE_H

#include <stddef.h>
#include <stdint.h>

enum {
    NVTX_EXPORT_CALLBACKS = 1,
    NVTX_MODULE_PLAIN = 1,
    NVTX_MODULE_DOMAINS = 5,
    NVTX_POP_FAILED = -1
};

/* Places in the tables of the two modules. */
enum {
    NVTX_MARK_EX = 1,
    NVTX_MARK_A,
    NVTX_MARK_W,
    NVTX_START_EX,
    NVTX_START_A,
    NVTX_START_W,
    NVTX_END,
    NVTX_PUSH_EX,
    NVTX_PUSH_A,
    NVTX_PUSH_W,
    NVTX_POP,
    NVTX_NAME_THREAD_A = 14,
    NVTX_NAME_THREAD_W
};

enum {
    NVTX_DOMAIN_MARK = 1,
    NVTX_DOMAIN_START,
    NVTX_DOMAIN_END,
    NVTX_DOMAIN_PUSH,
    NVTX_DOMAIN_POP,
    NVTX_REGISTER_STRING_A = 10,
    NVTX_REGISTER_STRING_W,
    NVTX_CREATE_DOMAIN_A,
    NVTX_CREATE_DOMAIN_W
};

enum {
    NVTX_TEXT_NARROW = 1,
    NVTX_TEXT_WIDE,
    NVTX_TEXT_REGISTERED
};

enum {
    NVTX_PAYLOAD_U64 = 1,
    NVTX_PAYLOAD_I64,
    NVTX_PAYLOAD_U32 = 4,
    NVTX_PAYLOAD_I32
};

struct nvtx_attributes {
    uint16_t version, size;
    uint32_t category, color_kind, color;
    int32_t payload_kind, unused;
    union {
        int64_t i64;
        uint32_t u32;
        int32_t i32;
    } payload;
    int32_t text_kind;
    const void *text;
};

typedef void nvtx_function(void);

/* A module's table holds the addresses of the pointers through which the program calls. */
struct nvtx_callbacks {
    size_t size;
    int (*get_table)(int module, nvtx_function ****table, unsigned *count);
};

typedef const void *nvtx_get_export(uint32_t which);

#endif
