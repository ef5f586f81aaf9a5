/* Tidy tables: one row for each call path of a thread, each visit, each message or each wait. */
#include "commands/export/formats.h"

#include "common/csv.h"

struct exporter {
    struct analysis analysis;
    FILE *out;
    struct buffer path;
    uint32_t path_node; /* the one that `path` names, if it is not empty */
};

static void put_seconds(const struct exporter *table, double ticks)
{
    csv_next_number(table->out, trace_seconds(table->analysis.trace, ticks));
}

static void put_time(const struct exporter *table, uint64_t time)
{
    csv_next_number(table->out, trace_seconds_at(table->analysis.trace, time));
}

static void begin_row(const struct exporter *table, uint32_t location)
{
    const struct location *place = &trace_locations(table->analysis.trace)[location];
    fprintf(table->out, "%u,%u", place->process, place->thread);
}

static void put_other_thread(const struct exporter *table, uint32_t location)
{
    fputs(location == NONE ? ",," : ",", table->out);
    if (location != NONE)
        begin_row(table, location);
}

static void put_region_and_path(struct exporter *table, uint32_t node)
{
    if (table->path.size == 0 || table->path_node != node) {
        buffer_clear(&table->path);
        analysis_path(&table->analysis, node, " > ", NULL, &table->path);
        table->path_node = node;
    }
    csv_next_text(table->out, node == NONE ? (char *)table->path.data
                                           : analysis_node_name(&table->analysis, node));
    csv_next_text(table->out, (char *)table->path.data);
}

static void on_path(void *context, uint32_t rank, uint32_t thread, uint32_t node, const double *row)
{
    struct exporter *table = context;
    const struct trace *trace = table->analysis.trace;
    fprintf(table->out, "%u,%u", rank, thread);
    put_region_and_path(table, node);
    csv_next_number(table->out, row[CALLS]);
    put_seconds(table, row[INCLUSIVE]);
    put_seconds(table, row[EXCLUSIVE]);
    for (size_t quantity = FIRST_COUNTER; quantity < table->analysis.width; quantity++)
        if (trace_counters(trace)[(quantity - FIRST_COUNTER) / 2].accumulates)
            csv_next_number(table->out, row[quantity]);
    fputc('\n', table->out);
}

/* Counted calls have no times of their own, so they are only among the paths. */
static void on_visit(void *context, const struct walk *walk, uint64_t end)
{
    struct exporter *table = context;
    const struct frame *frame = walk_innermost(walk);
    if (frame->throttled_calls || trace_regions(walk->trace)[frame->region].is_throttled_calls)
        return;
    begin_row(table, walk->location);
    put_region_and_path(table, frame->mark);
    put_time(table, frame->start);
    put_seconds(table, (double)(end - frame->start));
    put_seconds(table, (double)(end - frame->start - frame->child_ticks));
    for (uint32_t counter = 0; counter < trace_count_counters(walk->trace); counter++)
        if (trace_counters(walk->trace)[counter].accumulates)
            csv_next_number(table->out, walk_counted(walk, counter));
    for (uint32_t parameter = 0; parameter < trace_count_parameters(walk->trace); parameter++) {
        const struct parameter_value *value = walk_parameter(walk, parameter);
        if (value && value->text)
            csv_next_text(table->out, value->text);
        else
            fprintf(table->out, ",%s", value ? parameter_digits(value).text : "");
    }
    fputc('\n', table->out);
}

static void on_message(void *context, const struct message *message)
{
    struct exporter *table = context;
    begin_row(table, message->from_location);
    put_other_thread(table, message->to_location);
    csv_next_text(table->out, analysis_region_name(&table->analysis, message->call));
    csv_next_text(table->out, trace_comm_name(table->analysis.trace, message->comm).text);
    csv_next_number(table->out, message->tag);
    csv_next_number(table->out, (double)message->bytes);
    put_time(table, message->sent);
    put_time(table, message->received);
    put_seconds(table, (double)message->ticks);
    fputc('\n', table->out);
}

static void on_stall(void *context, uint32_t location, const struct stall *stall)
{
    struct exporter *table = context;
    const struct pattern_traits *pattern = &wait_patterns[stall->pattern];
    begin_row(table, location);
    put_region_and_path(table, waits_place(&table->analysis.waits, stall->place)->node);
    fprintf(table->out, ",%s,%s", wait_kind_keys[pattern->kind], pattern->key);
    put_time(table, stall->from);
    put_seconds(table, (double)(stall->until - stall->from));
    put_other_thread(table, stall->cause);
    fputc('\n', table->out);
}

static void put_heading(const struct trace *trace, enum table_kind kind, FILE *out)
{
    static const char *const columns[] = {
        [TABLE_PATHS] = "region,path,calls,inclusive_seconds,exclusive_seconds",
        [TABLE_VISITS] = "region,path,start_seconds,inclusive_seconds,exclusive_seconds",
        [TABLE_MESSAGES] = ("to_rank,to_thread,call,communicator,tag,bytes,"
                            "sent_seconds,received_seconds,transfer_seconds"),
        [TABLE_WAITS] = "region,path,kind,pattern,start_seconds,seconds,for_rank,for_thread"};
    fprintf(out, "rank,thread,%s", columns[kind]);
    for (uint32_t index = 0; kind <= TABLE_VISITS && index < trace_count_counters(trace); index++) {
        const struct trace_counter *counter = &trace_counters(trace)[index];
        if (counter->accumulates)
            csv_next_heading(out, "", counter->name, " inclusive");
        if (counter->accumulates && kind == TABLE_PATHS)
            csv_next_heading(out, "", counter->name, " exclusive");
    }
    for (uint32_t index = 0; kind == TABLE_VISITS && index < trace_count_parameters(trace); index++)
        csv_next_heading(out,
                         trace_parameters(trace)[index].is_text ? "text_parameter_" : "parameter_",
                         trace_parameters(trace)[index].name, "");
    fputc('\n', out);
}

void export_table(const struct trace *trace, const struct selection *selection,
                  enum table_kind kind, FILE *out)
{
    struct exporter table = {.analysis = {.trace = trace, .selection = selection}, .out = out};
    table.analysis.observer = (struct observer){.context = &table,
                                                .visit = kind == TABLE_VISITS ? on_visit : NULL,
                                                .path = kind == TABLE_PATHS ? on_path : NULL,
                                                .stall = kind == TABLE_WAITS ? on_stall : NULL};
    table.analysis.communication.on_message = kind == TABLE_MESSAGES ? on_message : NULL;
    table.analysis.communication.context = &table;
    put_heading(trace, kind, out);
    analysis_run(&table.analysis);
    buffer_release(&table.path);
}
