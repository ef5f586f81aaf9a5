#include "commands/view/serve.h"

#include <stdlib.h>

#ifdef MICROHTTPD_SONAME

#include "commands/view/excerpt.h"
#include "commands/view/page.h"

#include <dlfcn.h>
#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/random.h>

enum {
    RECORDS_MAX = 60000,
    ANSWER_BYTES_MAX = 14000000,
    REQUEST_BYTES_MAX = 1 << 20,
    TOKEN_BYTES = 16
};

/* The library is loaded only now, as the same program finishes traces on nodes that may lack it. */
#define FUNCTIONS(X)                                                                               \
    X(start_daemon)                                                                                \
    X(stop_daemon)                                                                                 \
    X(lookup_connection_value)                                                                     \
    X(create_response_from_buffer) X(add_response_header) X(queue_response) X(destroy_response)
#define DECLARE(name) __typeof__(&MHD_##name) name; // NOLINT(bugprone-macro-parentheses)
static struct {
    FUNCTIONS(DECLARE)
} http;

struct server {
    const struct viewed *viewed;
    char prefix[2 * TOKEN_BYTES + 3]; /* the token between slashes */
    char *page;
};

static void *function_in(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        exit(fail("--serve needs libmicrohttpd: %s. Install it, or leave --serve out", dlerror()));
    return function;
}

int serve_prepare(uint16_t port)
{
    void *library = dlopen(MICROHTTPD_DIRECTORY "/" MICROHTTPD_SONAME, RTLD_NOW);
    library = library ? library : dlopen(MICROHTTPD_SONAME, RTLD_NOW);
#define LOAD(name) *(void **)&http.name = function_in(library, "MHD_" #name);
    FUNCTIONS(LOAD)

    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, SOMAXCONN))
        exit(fail("cannot listen on port %u: %s. Choose another --port, or leave it out", port,
                  strerror(errno)));
    return listener;
}

static enum MHD_Result reply(struct MHD_Connection *connection, unsigned status, const char *type,
                             const char *body)
{
    struct MHD_Response *response = must_have(
        http.create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY));
    http.add_response_header(response, "Content-Type", type);
    http.add_response_header(response, "Cache-Control", "no-store");
    http.add_response_header(response, "Referrer-Policy", "no-referrer");
    http.add_response_header(response, "X-Content-Type-Options", "nosniff");
    enum MHD_Result result = http.queue_response(connection, status, response);
    http.destroy_response(response);
    return result;
}

static const char *argument(struct MHD_Connection *connection, const char *name)
{
    return http.lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
}

static bool read_time(const char *text, double *time)
{
    char *rest = NULL;
    *time = text ? strtod(text, &rest) : NAN;
    return *time >= 0 && *time < 0x1p63 && rest != text && *rest == '\0';
}

static enum MHD_Result reply_with_excerpt(const struct viewed *viewed,
                                          struct MHD_Connection *connection)
{
    const struct trace *trace = viewed->analysis.trace;
    const char *rank_list = argument(connection, "ranks");
    const char *region_list = argument(connection, "regions");
    bool *ranks = allocate(trace_count_processes(trace), sizeof *ranks);
    bool *regions = allocate(trace_count_regions(trace), sizeof *regions);
    struct query query = {.ranks = rank_list ? ranks : viewed->ranks,
                          .regions = region_list ? regions : NULL,
                          .records_max = RECORDS_MAX,
                          .bytes_max = ANSWER_BYTES_MAX};
    bool is_sound =
        read_time(argument(connection, "from"), &query.from) &&
        read_time(argument(connection, "to"), &query.to) && query.from <= query.to &&
        (!rank_list || parse_number_list(rank_list, ranks, trace_count_processes(trace))) &&
        (!region_list || parse_number_list(region_list, regions, trace_count_regions(trace)));
    char *excerpt = is_sound ? excerpt_of(viewed, &query) : NULL;
    enum MHD_Result result =
        excerpt ? reply(connection, MHD_HTTP_OK, "application/json", excerpt)
                : reply(connection, MHD_HTTP_BAD_REQUEST, "text/plain",
                        "Give from and to in nanoseconds, and lists of this trace's numbers.\n");
    free(excerpt);
    free(regions);
    free(ranks);
    return result;
}

/* The time that this takes does not tell how much of the token was right. */
static bool has_token(const struct server *server, const char *path)
{
    size_t length = strlen(server->prefix) - 1;
    if (strlen(path) < length)
        return false;
    int difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= path[i] ^ server->prefix[i];
    return difference == 0;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, // NOLINT(readability-non-const-parameter)
                              void **request)
{
    (void)version, (void)upload, (void)upload_size, (void)request;
    const struct server *server = context;
    if (!has_token(server, path))
        return reply(connection, MHD_HTTP_FORBIDDEN, "text/plain",
                     "Open the whole address that papitrace view printed. It changes with each "
                     "start.\n");
    const char *rest = path + strlen(server->prefix) - 1;
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return reply(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "text/plain", "Use GET.\n");
    if (strcmp(rest, "/") == 0 || *rest == '\0')
        return reply(connection, MHD_HTTP_OK, "text/html; charset=utf-8", server->page);
    if (strcmp(rest, "/excerpt") == 0)
        return reply_with_excerpt(server->viewed, connection);
    return reply(connection, MHD_HTTP_NOT_FOUND, "text/plain", "There is no such page.\n");
}

static void announce(int listener, const struct server *server)
{
    struct sockaddr_in address = {0};
    char host[256] = "";
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    gethostname(host, sizeof host - 1);
    unsigned port = ntohs(address.sin_port);
    printf(
        "Open http://127.0.0.1:%u%s\nFrom another machine, first run: ssh -L %u:127.0.0.1:%u %s\n"
        "Press Ctrl+C to stop.\n",
        port, server->prefix, port, port, host);
    fflush(stdout);
}

int serve(int listener, const struct viewed *viewed)
{
    struct server server = {.viewed = viewed};
    unsigned long long token[TOKEN_BYTES / 8];
    if (getentropy(token, sizeof token) != 0)
        return fail("cannot draw a random token: %s", strerror(errno));
    snprintf(server.prefix, sizeof server.prefix, "/%016llx%016llx/", token[0], token[1]);
    size_t size = 0;
    FILE *out = must_have(open_memstream(&server.page, &size));
    page_write(out, viewed, true);
    must_have(fclose(out) == 0 ? server.page : NULL);

    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stopping, NULL);
    struct MHD_Daemon *daemon = http.start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, answer, &server, MHD_OPTION_LISTEN_SOCKET,
        listener, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES_MAX,
        MHD_OPTION_CONNECTION_TIMEOUT, 120U, MHD_OPTION_END);
    if (daemon) {
        announce(listener, &server);
        sigwait(&stopping, &(int){0});
        http.stop_daemon(daemon);
    }
    free(server.page);
    return daemon ? EXIT_SUCCESS : fail("libmicrohttpd could not start: %s", strerror(errno));
}

#else

int serve_prepare(uint16_t port)
{
    (void)port;
    exit(fail("--serve needs libmicrohttpd, and this papitrace was built without it. Install "
              "libmicrohttpd-dev and build again, or make a page of a part with --from and --to"));
}

int serve(int listener, const struct viewed *viewed)
{
    (void)listener, (void)viewed;
    return EXIT_FAILURE;
}

#endif
