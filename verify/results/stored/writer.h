/* Writing a run's results as they arrive. */
#ifndef VC_VERIFY_RESULTS_STORED_WRITER_H
#define VC_VERIFY_RESULTS_STORED_WRITER_H

#include "base/growing_file.h"
#include "verify/results/stored/header.h"

/* All zeros is one that is closed. */
typedef struct {
  vc_growing_file file; /* unless it writes to a stream of the caller's */
  FILE *stream;
  vc_tasks tasks;
  vc_legend legend;
  json_t *table_numbers; /* by the table's text */
  int64_t units;
  int64_t failures;
} vc_results_writer;

/* Writes the header, to the file at `path`, or to `stream` if that is NULL. The writer is to be
 * closed either way. */
bool vc_results_writer_open(vc_results_writer *writer, const char *path, FILE *stream,
                            const vc_results_header *header, vc_error *error);
vc_recorder vc_results_recorder(vc_results_writer *writer);
/* Writes the last line, and gives the file its name. */
bool vc_results_writer_complete(vc_results_writer *writer, double seconds, vc_error *error);
void vc_results_writer_close(vc_results_writer *writer);

#endif
