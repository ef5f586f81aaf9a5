/* A program with NVTX ranges that knows nothing of papitrace. Its argument picks a case. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static nvtxEventAttributes_t named(const char *text)
{
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = text};
}

static void nested(void)
{
    nvtxEventAttributes_t step = named("step");
    step.payloadType = NVTX_PAYLOAD_TYPE_INT32;
    step.payload.iValue = -7;
    printf("%d\n", nvtxRangePushA("solve"));
    printf("%d\n", nvtxRangePushEx(&step));
    nvtxMarkA("mark");
    printf("%d\n", nvtxRangePop());
    nvtxRangePushW(L"gr\u00f6\u00dfe\u20ac");
    nvtxRangePop();
    printf("%d\n", nvtxRangePop());
}

static void domains(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("fft");
    nvtxEventAttributes_t plan = named(NULL);
    plan.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    plan.message.registered = nvtxDomainRegisterStringA(domain, "plan");
    nvtxRangePushA("outer");
    printf("%d\n", nvtxDomainRangePushEx(domain, &plan));
    nvtxRangePop();
    nvtxDomainMarkEx(nvtxDomainCreateW(L"fft"), &plan);
    printf("%d\n", nvtxDomainRangePop(nvtxDomainCreateA("fft")));
    nvtxDomainDestroy(domain);
}

static void overlap(void)
{
    nvtxRangeId_t first = nvtxRangeStartA("first");
    nvtxRangeId_t second = nvtxRangeStartA("second");
    nvtxRangeEnd(first);
    nvtxRangeEnd(second);
}

static void *end_range(void *id)
{
    nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), "closer");
    nvtxNameOsThreadA((uint32_t)getpid(), "opener");
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    nvtxMarkA("ended");
    nvtxRangePushA("never popped");
    return NULL;
}

static void threads(void)
{
    nvtxRangeId_t id = nvtxRangeStartA("handed over");
    pthread_t thread;
    pthread_create(&thread, NULL, end_range, &id);
    pthread_join(thread, NULL);
    nvtxMarkA("joined");
}

static void mistakes(void)
{
    printf("%d\n", nvtxRangePop() < 0);
    nvtxRangeId_t id = nvtxRangeStartA(NULL);
    nvtxRangeEnd(id);
    nvtxRangeEnd(id);
    nvtxRangeEnd(0);
    nvtxRangePushEx(NULL);
    nvtxRangePop();
    nvtxMarkA("alive");
}

static void too_many(void)
{
    nvtxRangeId_t first = nvtxRangeStartA("first");
    for (int i = 0; i < 5000; i++)
        nvtxRangeStartA("leaked");
    nvtxRangeEnd(first);
}

static void forks(void)
{
    nvtxRangePushA("parent");
    pid_t child = fork();
    if (child == 0) {
        nvtxRangePop();
        _exit(5);
    }
    int status;
    waitpid(child, &status, 0);
    nvtxRangePop();
    printf("%d\n", WEXITSTATUS(status));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"nested", nested},   {"domains", domains},   {"overlap", overlap},
                 {"threads", threads}, {"mistakes", mistakes}, {"too_many", too_many},
                 {"forks", forks}};
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof cases[0]; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    return 0;
}
