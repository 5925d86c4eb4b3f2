/* The lines for a unit and for a failure. */
#ifndef VC_VERIFY_RESULTS_STORED_LINES_H
#define VC_VERIFY_RESULTS_STORED_LINES_H

#include "verify/results/findings.h"
#include "verify/results/stored/tables.h"

/* The numbers of a unit's tables, from 1; 0 stands for an empty one. */
typedef struct {
  int64_t passing;
  int64_t grid;
} vc_table_numbers;

/* NULL if memory is short. */
json_t *vc_unit_line(vc_tasks tasks, vc_unit unit, const vc_sample_result *result,
                     vc_table_numbers tables);
json_t *vc_failure_line(vc_tasks tasks, vc_unit unit, const vc_failure *failure);

/* What the lines of one shard refer to. */
typedef struct {
  vc_legend legend;
  json_t *tables; /* strings, of which the first is empty */
} vc_shard_tables;

/* The unit that either line is of, and its index in its task. False after a mistake. */
bool vc_read_place(vc_reading *reading, const json_t *line, vc_tasks tasks, vc_unit *unit,
                   int *index);

/* Malloc'ed, with room for the failures; NULL after a mistake. Its number is left to be set. */
vc_sample_result *vc_read_unit(vc_reading *reading, const json_t *line, vc_dtype dtype,
                               const vc_shard_tables *tables, int failure_count);
/* On success the caller owns the failure's attachments. */
bool vc_read_failure(vc_reading *reading, const json_t *line, vc_failure *failure);

#endif
