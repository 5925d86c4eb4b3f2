#include "verify/report/bench.h"

#include <strings.h>

#include "base/common.h"
#include "base/json.h"
#include "bench/machine.h"
#include "bench/measure.h"
#include "cli/files.h"
#include "cli/operands.h"
#include "cli/program.h"

enum { MOST_SIZES = 64, LARGEST_BATCH = 1 << 30, MOST_THREADS = 1024 };

#define GROWN " grown" /* after the name of an op */

typedef struct {
  int64_t items[MOST_SIZES];
  int count;
} batch_sizes;

typedef struct {
  vc_library_settings library;
  batch_sizes sizes; /* none, unless --batch is given */
  bool sweep;
  const char *in_dims;
  int64_t threads; /* 0 for the default */
  const char *isa;
  vc_bench_budget budget;
  const char *dtype;
  vc_bench_request request;
  bool json;
} settings;

static bool parse_sizes(const char *text, batch_sizes *sizes) {
  for (const vc_literal *size = vc_list_in(text).items; size; size = size->next) {
    if (sizes->count == MOST_SIZES || size->kind != VC_LITERAL_INT || size->key ||
        size->integer < 1 || size->integer > LARGEST_BATCH)
      return false;
    sizes->items[sizes->count++] = size->integer;
  }
  return sizes->count > 0;
}

static bool parse_methods(const char *text, vc_bench_request *request) {
  vc_literal names = vc_list_in(text);
  memset(request->omits, true, sizeof request->omits);
  for (const vc_literal *name = names.items; name; name = name->next) {
    vc_method method = 0;
    while (!vc_substring_is(name->spelling, vc_method_name(method)))
      if (++method == VC_METHOD_COUNT)
        return false;
    request->omits[method] = false;
  }
  return names.count > 0;
}

static batch_sizes sizes_for(const settings *s, const vc_target *target) {
  if (s->sizes.count > 0 || !target->workload)
    return s->sizes.count > 0 ? s->sizes : (batch_sizes){{1, 8, 64, 512, 4096}, 5};
  int64_t own = target->workload->batch;
  const int64_t around[] = {own / 64, own / 8, own, 4 * own};
  batch_sizes sizes = {{s->sweep ? 1 : own}, 1};
  for (int i = 0; s->sweep && i < VC_LENGTH(around); i++)
    if (around[i] > sizes.items[sizes.count - 1])
      sizes.items[sizes.count++] = around[i];
  return sizes;
}

static void choose_isa(vc_ctx *c, const char *name) {
  vc_isa isa = VC_ISA_BASELINE;
  while (strcasecmp(name, vc_isa_name(isa)) != 0)
    if (isa++ == VC_ISA_AVX512)
      vc_cannot_run("--isa takes %s, %s or %s, not '%s'", vc_isa_name(VC_ISA_BASELINE),
                    vc_isa_name(VC_ISA_AVX2), vc_isa_name(VC_ISA_AVX512), name);
  if (!vc_set_isa(c, isa))
    vc_cannot_run("this processor lacks %s", name);
}

typedef struct {
  vc_terminal terminal;
  int name_width;
  json_t *rows;
  json_t *losers; /* the rows of ops whose rule is slower than their fallback */
  bool raced;     /* whether any row could have been one */
  bool has[VC_BENCH_STATUS_COUNT];
} table;

/* A sweep ends at the first size that cannot be timed. Returns whether there was none. */
static bool sweep(vc_ctx *c, const settings *s, const vc_target *target, batch_sizes sizes,
                  table *results) {
  for (int i = 0; i < sizes.count; i++) {
    vc_bench_row row = {.name = target->name, .batch = sizes.items[i], .request = s->request};
    vc_measure_in_child(c, target, s->budget, &row);
    results->has[row.status] = true;
    results->raced |= target->op && vc_races_fallback(&row);
    if (target->op && vc_loses_to_fallback(&row))
      results->losers = vc_json_append(results->losers, vc_bench_row_json(&row));
    if (s->json)
      results->rows = vc_json_append(results->rows, vc_bench_row_json(&row));
    else
      vc_show_bench_row(&results->terminal, &row, results->name_width, i == 0);
    if (row.status != VC_BENCH_TIMED && row.status != VC_BENCH_AGREES)
      return false;
  }
  return true;
}

/* The files of --save and --compare are named by the row, so they leave no room for more rows. */
static bool is_also_grown(const settings *s, const vc_target *target) {
  return target->op && !target->sample && !target->in_dims && !s->request.folder &&
         !s->request.compared;
}

/* The largest that is given, unless the grown lanes would take too much memory. */
static int64_t grown_batch(const settings *s) {
  enum { MOST_GROWN_LANES = 512 };
  int64_t largest = 0;
  for (int i = 0; i < s->sizes.count; i++)
    largest =
        s->sizes.items[i] <= MOST_GROWN_LANES ? vc_larger(largest, s->sizes.items[i]) : largest;
  return largest ? largest : VC_PAYING_BATCH;
}

static void time_target(vc_ctx *c, const settings *s, const vc_target *target, table *results) {
  if (!sweep(c, s, target, sizes_for(s, target), results) || !is_also_grown(s, target))
    return;
  vc_target grown[VC_MOST_SHARINGS];
  for (int i = 0, count = vc_grown_targets(c, target, s->request.f64, grown); i < count; i++) {
    grown[i].name = vc_lasting_text("%s" GROWN, target->name);
    sweep(c, s, &grown[i], (batch_sizes){{grown_batch(s)}, 1}, results);
  }
}

static vc_exit bench(vc_ctx *c, const settings *s, vc_targets targets) {
  table results = {.terminal = vc_terminal_on(stdout),
                   .rows = s->json ? json_array() : NULL,
                   .losers = json_array()};
  for (int i = 0; i < targets.count; i++)
    results.name_width = (int)vc_larger(
        results.name_width, (int64_t)(strlen(targets.items[i].name) +
                                      (is_also_grown(s, &targets.items[i]) ? strlen(GROWN) : 0)));
  vc_machine machine = vc_describe_machine(c);
  vc_warn_of_machine(VC_TERMINAL(stderr), &machine);
  if (!s->json)
    vc_show_bench_header(&results.terminal, &machine, &s->request, results.name_width);
  for (int i = 0; i < targets.count && !ferror(stdout); i++)
    time_target(c, s, &targets.items[i], &results);
  if (s->json)
    vc_answer_in_json(
        vc_bench_json(&machine, &s->request, results.rows, json_incref(results.losers)));
  else if (results.raced)
    vc_show_losers(&results.terminal, results.losers, results.name_width);
  json_decref(results.losers);
  return results.has[VC_BENCH_WRONG]   ? VC_EXIT_FOUND
         : results.has[VC_BENCH_ERROR] ? VC_EXIT_CANNOT_RUN
                                       : VC_EXIT_OK;
}

static vc_targets choose_targets(vc_ctx *c, const settings *s, char *const *operands, int count) {
  int program_count = vc_count_programs(operands, count);
  if (s->dtype && program_count > 0)
    vc_cannot_run("--dtype is for workloads and ops; a .vc file gives its own types");
  vc_targets targets = vc_room_for_targets(c, count);
  if (count == 0)
    vc_add_targets(c, &targets, "*");
  for (int i = 0; i < count && !vc_failed(c); i++) {
    vc_program *program =
        vc_names_program(operands[i]) ? vc_load_operand(c, operands[i], NULL) : NULL;
    if (program)
      targets.items[targets.count++] = (vc_target){
          operands[i], .program = program, .in_dims = vc_parse_in_dims(c, program, s->in_dims)};
    else if (!vc_failed(c))
      vc_add_targets(c, &targets, operands[i]);
  }
  bool takes_in_dims = program_count > 0;
  for (vc_target *at = targets.items; at < targets.items + targets.count && !vc_failed(c); at++) {
    /* Beside a file, they are for that and for calls, and not for ops by name. */
    if (at->op && (at->sample || (s->in_dims && program_count == 0)))
      at->in_dims = vc_in_dims_of_op(c, at, s->request.f64, s->in_dims);
    takes_in_dims |= at->op != NULL;
  }
  vc_require_no_error(c);
  if (s->in_dims && !takes_in_dims)
    vc_cannot_run("--in-dims is for a .vc file or an op; a workload has its own");
  return targets;
}

/* In the names of saved files, '_' stands for any '/' of a program's path. */
static bool are_saved_alike(const char *a, const char *b) {
  for (; *a && (*a == *b || (strchr("/_", *a) && *b && strchr("/_", *b))); a++)
    b++;
  return *a == *b;
}

static vc_exit open_and_bench(const settings *s, char *const *operands, int count) {
  for (int i = 0; s->request.folder && i < count; i++)
    for (int k = 0; k < i; k++)
      if (strcmp(operands[k], operands[i]) != 0 && are_saved_alike(operands[k], operands[i]))
        vc_cannot_run("--save would give the files of %s and %s the same names", operands[k],
                      operands[i]);
  vc_list_programs(operands, count);
  vc_list_plugins(&s->library.plugins);
  vc_list_folder("--save", s->request.folder, "*-[0-9]*-*[0-9].npy");
  vc_ctx *c = vc_open_library(&s->library);
  if (s->threads)
    vc_set_threads(c, (int)s->threads);
  if (s->isa)
    choose_isa(c, s->isa);
  vc_targets targets = choose_targets(c, s, operands, count);
  vc_make_folder(s->request.folder);
  return bench(c, s, targets);
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {.budget = {.seconds = 0.2, .timeout = 60}};
  const char *sizes = NULL;
  const char *methods = NULL;
  const vc_option options[] = {
      VC_LIBRARY_OPTIONS(&s.library),
      {"batch", "N,N,...", "batch sizes (default: a workload's own, or else 1,8,64,512,4096)",
       .text = &sizes},
      VC_IN_DIMS_OPTION(&s.in_dims, "0"),
      {"sweep", NULL, "time each workload at sizes around its own", .flag = &s.sweep},
      {"dtype", "NAME", "f32 or f64, for workloads and ops (default f32)", .text = &s.dtype},
      {"methods", "M,M,...", "which of rule, fallback and loop to time (default: all)",
       .text = &methods},
      {"no-prepared", NULL, "time workloads and functions by plain vmap, op after op",
       .flag = &s.request.unprepared},
      {"limits", NULL, "show the least time that the machine allows each workload or op",
       .flag = &s.request.limit},
      {"save", "FOLDER", "write each row's inputs and results there, as .npy files",
       .text = &s.request.folder},
      {"compare", "FOLDER", "time nothing, and check the results that another program saved there",
       .text = &s.request.compared},
      {"tolerance", "T", "with --compare, also allow a difference of T (1 + |value|)",
       .real = &s.request.tolerance},
      {"threads", "N", "the most threads that a kernel may use (default: one for each core)",
       .integer = &s.threads, .least = 1, .most = MOST_THREADS},
      {"isa", "NAME", "baseline, avx2 or avx512 (default: the widest there is)", .text = &s.isa},
      {"time", "SECONDS", "how long to repeat each measurement (default 0.2)",
       .real = &s.budget.seconds},
      {"timeout", "SECONDS", "how much longer than its measurements a row may take (default 60)",
       .real = &s.budget.timeout},
      VC_JSON_OPTION(&s.json),
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  if (sizes && s.sweep)
    vc_cannot_run("--batch and --sweep both choose the batch sizes; give one of them");
  if (s.request.folder && s.request.compared)
    vc_cannot_run("--compare runs no rule, so there is nothing for --save to write");
  if (s.request.tolerance > 0 && !s.request.compared)
    vc_cannot_run("--tolerance is for --compare; a rule is held to rounding alone");
  if (sizes && !parse_sizes(sizes, &s.sizes))
    vc_cannot_run("--batch takes up to %d sizes from 1 to %d, such as 1,8,64, not '%s'", MOST_SIZES,
                  LARGEST_BATCH, sizes);
  if (methods && !parse_methods(methods, &s.request))
    vc_cannot_run("--methods takes rule, fallback or loop, or several, such as rule,loop, not '%s'",
                  methods);
  s.request.f64 = s.dtype && strcmp(s.dtype, "f64") == 0;
  if (s.dtype && !s.request.f64 && strcmp(s.dtype, "f32") != 0)
    vc_cannot_run("--dtype takes f32 or f64, not '%s'", s.dtype);
  return open_and_bench(&s, invocation->arguments, invocation->argument_count);
}

const vc_command vc_bench_command = {
    .name = "bench",
    .operands = "[WORKLOAD, OP, OP(SAMPLE) or FILE.vc...]",
    .summary = "time the rule, the fallback and the loop side by side",
    .examples = "  vmapcheck bench\n"
                "  vmapcheck bench --sweep dot16 'matmul*'\n"
                "  vmapcheck bench --methods rule --limits --dtype f64\n"
                "  vmapcheck bench --plugin ./demo.so --batch 16,1024 'demo::*' vc::tanh\n"
                "  vmapcheck bench 'matmul([64, 64], [64])' --in-dims None,0 --batch 1024\n"
                "  vmapcheck bench attend.vc --in-dims 0,None,None --batch 256\n",
    .run = run,
};
