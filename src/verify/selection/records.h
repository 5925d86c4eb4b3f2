/* Any tool's tests, as JSON Lines: {id, op, dtype, shapes, args, error}. */
#ifndef VC_VERIFY_SELECTION_RECORDS_H
#define VC_VERIFY_SELECTION_RECORDS_H

#include "base/text_file.h"
#include "verify/selection/choose.h"

/* The most that keeps a line's length within an int. */
enum { VC_RECORDS_MOST_MIB = 2048 };

/* Adds a candidate to `list` for each record. They lie in `arena`, which is to hold nothing else.
 */
bool vc_read_records(vc_text_file *file, const vc_selection_config *config, vc_arena *arena,
                     vc_candidates *list, vc_error *error);

#endif
