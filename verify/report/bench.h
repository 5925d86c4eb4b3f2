/* The times of the rule, the fallback and the loop, side by side. */
#ifndef VC_VERIFY_REPORT_BENCH_H
#define VC_VERIFY_REPORT_BENCH_H

#include <jansson.h>

#include "base/terminal.h"

typedef enum { VC_BY_RULE, VC_BY_FALLBACK, VC_BY_LOOP, VC_METHOD_COUNT } vc_method;

const char *vc_method_name(vc_method method);

typedef enum {
  VC_BENCH_TIMED,
  VC_BENCH_SKIPPED, /* there is nothing to time */
  VC_BENCH_WRONG,   /* vmap does not give what the loop gives */
  VC_BENCH_ERROR,   /* it could not run */
  VC_BENCH_AGREES,  /* the results that were to be compared are those of the loop */
  VC_BENCH_STATUS_COUNT,
} vc_bench_status;

/* What one op's fallback costs in one call of vmap. */
typedef struct {
  int64_t calls;
  double microseconds;
} vc_fallback_cost;

/* What is wanted of a row, beyond the usual. */
typedef struct {
  bool omits[VC_METHOD_COUNT]; /* from the timing */
  bool f64;                    /* in place of f32, for a workload or an op */
  bool unprepared;             /* a workload or a program runs by vc_vmap, as an op does */
  bool limit;
  const char *folder;   /* optional: where to save the inputs and the results */
  const char *compared; /* optional: a folder of results to check, in place of timing */
  double tolerance;     /* for those, on top of rounding */
} vc_bench_request;

/* The least that one call has to do, and the most that the machine does in a second. */
typedef struct {
  double bytes, flops;
  double bytes_per_second, flops_per_second; /* 0 unless they were measured */
} vc_limit;

typedef struct {
  const char *name;
  char shapes[VC_MESSAGE_SIZE]; /* of the inputs, with B for each batch axis */
  int64_t batch;
  vc_bench_request request;
  vc_bench_status status;
  double microseconds[VC_METHOD_COUNT]; /* for one call, if it was timed */
  char note[VC_MESSAGE_SIZE];           /* why it was not, or a remark on the times */
  bool rule_computes;                   /* vmap neither takes the fallback nor gives a view */
  vc_limit limit;
  vc_fallback_cost *costs; /* optional, to be filled in: one for each op of the registry */
} vc_bench_row;

void vc_bench_note(vc_bench_row *row, vc_bench_status status, const char *format, ...)
    VC_PRINTF(3, 4);

/* A rule earns its keep from this many lanes on. */
enum { VC_PAYING_BATCH = 64 };

/* Whether the row's times show how a rule compares with the fallback. */
bool vc_races_fallback(const vc_bench_row *row);
/* Whether they do, and the rule is the slower by more than noise. */
bool vc_loses_to_fallback(const vc_bench_row *row);

/* About three significant digits, and no exponent. */
vc_phrase vc_spell_figure(double figure);

typedef struct {
  vc_spelling cpu;
  int threads;
  const char *isa;
  const char *blas_kernel;
  const char *blas_threading;
} vc_machine;

/* Shows nothing if all is well. */
void vc_warn_of_machine(const vc_terminal *terminal, const vc_machine *machine);

/* `name_width` is the length of the longest name in the table. */
void vc_show_bench_header(const vc_terminal *terminal, const vc_machine *machine,
                          const vc_bench_request *request, int name_width);
void vc_show_bench_row(const vc_terminal *terminal, const vc_bench_row *row, int name_width,
                       bool with_shapes);

/* `losers` is an array of rows in JSON, for which vc_loses_to_fallback holds. */
void vc_show_losers(const vc_terminal *terminal, const json_t *losers, int name_width);

json_t *vc_bench_row_json(const vc_bench_row *row);
/* Takes over `rows` and `losers`, which are arrays. */
json_t *vc_bench_json(const vc_machine *machine, const vc_bench_request *request, json_t *rows,
                      json_t *losers);

#endif
