/* A unit's tallies and its grid, each as one short string. They are most of what a run gives, and
 * are wanted only to explain a failure. */
#ifndef VC_VERIFY_RESULTS_STORED_TABLES_H
#define VC_VERIFY_RESULTS_STORED_TABLES_H

#include "verify/results/result.h"
#include "verify/results/stored/legend.h"

/* Of one unit, so that no sum over a run can overflow. */
#define VC_MOST_CASES_IN_UNIT INT64_C(10000000000)

/* Malloc'ed, or NULL if memory is short. Neither has the unit's dtype, so units can share them. */
char *vc_spell_tallies(const vc_sample_result *result, const vc_legend *legend);
char *vc_spell_cells(const vc_sample_result *result);

int vc_row_count(const char *table);

/* These fill as many rows as vc_row_count gives. False if the table is damaged. */
bool vc_parse_tallies(const char *table, const vc_legend *legend, vc_dtype dtype,
                      vc_tally *tallies);
bool vc_parse_cells(const char *table, vc_cell *cells);

#endif
