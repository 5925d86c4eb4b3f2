/* Reading a sample in the notation of docs/samples.md. */
#ifndef VC_SUBJECTS_OP_SAMPLE_TEXT_H
#define VC_SUBJECTS_OP_SAMPLE_TEXT_H

#include "dispatch/schema/signature.h"
#include "verify/case/subject.h"

/* In all the lists of a sample together, counting those that are None. */
enum { VC_MAX_LIST_ITEMS = 2 * VC_MAX_INPUTS };

/* `tensor_counts` of an argument that is None. */
enum { VC_ABSENT = -1 };

/* What a vc_sample cannot say of an op's arguments. It is the sample's `user`. */
typedef struct {
  vc_dtypes dtypes; /* from the prefix, or all */
  int tensor_counts[VC_MAX_PARAMETERS];
  uint64_t holes[VC_MAX_PARAMETERS]; /* the items of a Tensor?[] that are None */
} vc_sample_form;

/* The text may name the dtypes that are `known`, and tensors that name none get `dtype`. Everything
 * is allocated in the arena. An error gives the column and the cause. */
bool vc_parse_sample(const char *text, const vc_signature *signature, vc_dtypes known,
                     vc_dtype dtype, vc_arena *arena, vc_sample *sample, vc_error *error);

#endif
