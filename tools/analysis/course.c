#include "analysis/course.h"

#include "common/support.h"

#include <math.h>
#include <stdlib.h>

struct course course_begin(const struct trace *trace, const struct stored_process *process)
{
    struct course course = {.rank = process->rank,
                            .start = (double)process->origin,
                            .width = COURSE_COUNTERS + trace_count_counters(trace)};
    course.bins = allocate(SHAPE_BINS * course.width, sizeof *course.bins);
    return course;
}

static void widen(struct course *course)
{
    for (size_t number = 1; number < course->bin_count; number++) {
        for (size_t i = 0; i < course->width; i++) {
            course_bin(course, number / 2)[i] += course_bin(course, number)[i];
            course_bin(course, number)[i] = 0;
        }
    }
    course->bin_count = (course->bin_count + 1) / 2;
    course->shift++;
}

void course_add_thread(struct course *course, const struct profile_file *file,
                       struct stored_thread *thread)
{
    uint64_t shift = cursor_number(&thread->rest);
    uint64_t count = stored_length(file, thread);
    profile_file_require(file, shift < 58 && count <= SHAPE_BINS);
    while (course->shift < shift)
        widen(course);
    for (uint64_t own = 0; own < count; own++) {
        size_t number = own >> (course->shift - shift);
        double *bin = course_bin(course, number);
        course->bin_count = MAX_OF(course->bin_count, number + 1);
        for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++) {
            double ticks = cursor_real(&thread->rest);
            bin[activity] += thread->number == 0 ? ticks : 0;
        }
        for (size_t i = 0; i < thread->counter_count; i++) {
            double counted = cursor_real(&thread->rest);
            if (thread->counters[i] != NONE)
                bin[COURSE_COUNTERS + thread->counters[i]] += counted;
        }
    }
}

/* Memory is sampled only when a thread pauses, so a bin without a sample has the one before. */
void course_end(struct course *course, const struct stored_process *process)
{
    struct cursor samples = process->memory;
    double latest = NAN;
    course->bin_ticks = ldexp(process->scale, (int)course->shift);
    for (size_t number = 0; number < course->bin_count; number++) {
        double most = NAN;
        for (struct cursor next = samples;
             cursor_left(&next) > 0 &&
             (cursor_number(&next) >> course->shift <= number || number + 1 == course->bin_count);
             samples = next) {
            latest = (double)cursor_number(&next);
            most = fmax(most, latest);
        }
        double *bin = course_bin(course, number);
        bin[COURSE_MEMORY] = isnan(most) ? latest : most;
        for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
            bin[activity] *= process->scale;
    }
}

/* Returns the most memory of the course in that stretch. */
static double add_stretch(const struct course *course, double from, double to, double weight,
                          double *sums)
{
    double memory = NAN;
    for (size_t number = 0; number < course->bin_count; number++) {
        const double *bin = course_bin(course, number);
        double start = course->start + (double)number * course->bin_ticks;
        double filled = bin[ACTIVITY_COMPUTE] + bin[ACTIVITY_MPI] + bin[ACTIVITY_IO];
        double length = number + 1 == course->bin_count && filled > 0 ? filled : course->bin_ticks;
        double share = (fmin(to, start + length) - fmax(from, start)) / length;
        for (size_t i = 0; share > 0 && i < course->width; i++) {
            if (i == COURSE_MEMORY)
                memory = fmax(memory, bin[i]);
            else
                sums[i] += weight * share * bin[i];
        }
    }
    return memory;
}

struct course course_mean(const struct buffer *courses, uint64_t from, uint64_t to,
                          size_t bin_count)
{
    const struct course *all = BUFFER_ITEMS(courses, struct course);
    size_t count = BUFFER_COUNT(courses, struct course);
    struct course mean = {.rank = NONE,
                          .start = (double)from,
                          .bin_ticks = (double)(to - from) / (double)bin_count,
                          .bin_count = count > 0 && to > from ? bin_count : 0,
                          .width = count > 0 ? all->width : 0};
    mean.bins = allocate(mean.bin_count * mean.width, sizeof *mean.bins);
    for (size_t number = 0; number < mean.bin_count; number++) {
        double *bin = course_bin(&mean, number);
        double start = mean.start + (double)number * mean.bin_ticks;
        double sampled = 0;
        for (size_t i = 0; i < count; i++) {
            double memory =
                add_stretch(&all[i], start, start + mean.bin_ticks, 1 / (double)count, bin);
            bin[COURSE_MEMORY] += isnan(memory) ? 0 : memory;
            sampled += !isnan(memory);
        }
        bin[COURSE_MEMORY] = sampled > 0 ? bin[COURSE_MEMORY] / sampled : NAN;
    }
    return mean;
}
