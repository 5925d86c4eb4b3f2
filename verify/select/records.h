/* Any tool's tests, as JSON Lines: {id, op, dtype, shapes, args, error}. */
#ifndef VC_VERIFY_SELECT_RECORDS_H
#define VC_VERIFY_SELECT_RECORDS_H

#include "base/text_file.h"
#include "verify/select/choose.h"

/* The most that keeps a line's length within an int. */
enum { VC_RECORDS_MOST_MIB = 2048 };

/* All zeros is no records. */
typedef struct {
  vc_symbols list; /* of candidates */
  vc_symbols ops;  /* their objects are their criteria, which each one's first record decides */
  vc_arena candidate_memory, op_memory;
} vc_records;

/* The records are to be freed either way. */
bool vc_read_records(vc_text_file *file, const vc_selection_config *config, vc_records *records,
                     vc_error *error);
void vc_records_free(vc_records *records);

#endif
