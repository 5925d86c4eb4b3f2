/* The times that a page plots. */
#ifndef VC_VERIFY_REPORT_TIMINGS_H
#define VC_VERIFY_REPORT_TIMINGS_H

#include "base/arena.h"
#include "base/text_file.h"
#include "verify/report/bench.h"

/* All zeros is none. */
typedef struct {
  vc_bench_row *rows; /* those of one name and shapes are next to each other */
  int count;
  int capacity;
  vc_spelling cpu;
  int threads;
  vc_arena names;
} vc_timings;

/* Copies the row and its name. */
bool vc_timings_add(vc_timings *timings, const vc_bench_row *row, vc_error *error);
/* Adds what `bench --json` printed. */
bool vc_timings_parse(vc_timings *timings, const vc_text_file *file, vc_error *error);
void vc_timings_free(vc_timings *timings);

#endif
