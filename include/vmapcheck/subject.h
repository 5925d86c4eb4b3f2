/* Making another tensor library the subject of a check. docs/subjects.md has an example.
 *
 * Each of its ops is a schema, some samples, and one function that calls the op on plain arrays
 * under that library's own vmap. List them in a plugin's `foreign_ops`, and check them with
 * `vmapcheck verify --plugin` or with vc_verify. */
#ifndef VMAPCHECK_SUBJECT_H
#define VMAPCHECK_SUBJECT_H

#include "op.h"

/* One call that the engine asks for. It, and all that it gives, lasts until the function returns.
 */
typedef struct vc_foreign_call vc_foreign_call;

/* Calls the op under one vmap for each level, and then returns each result or fails. With no level
 * that is the plain call, which must reject what it does not take: the engine varies the samples'
 * shapes, dtypes and attributes, and learns from it which variations are valid. */
typedef void vc_foreign_fn(vc_foreign_call *call);

enum {
  /* The inputs never have a negative stride. */
  VC_FOREIGN_NO_NEGATIVE_STRIDES = 1 << 16,
  /* The samples' shapes are kept, except to see them rejected. */
  VC_FOREIGN_FIXED_SHAPES = 1 << 17,
  /* An out-dim may be VC_UNBATCHED, for a result that no batched input reaches. Give that result
   * without a batch axis, or fail with VC_ERROR_ARGUMENT if the rule has called it batched. */
  VC_FOREIGN_UNBATCHED_RESULTS = 1 << 18,
};

/* It can grow, so set its fields by name. Only the first three are needed. */
typedef struct {
  /* As in vc_op. Results must share memory with inputs just where the schema says so. */
  const char *schema;
  const char *const *samples;
  vc_foreign_fn *run;
  /* The dtypes to try each sample in, which may be any of vc_dtype; VC_FLOATS if 0. */
  vc_dtypes dtypes;
  /* Those above, VC_OP_EXACT and VC_OP_MAY_COPY. */
  unsigned flags;
  /* Axes of the plan that the library cannot do, as in "nesting, empty_batch". Without nesting
   * there is at most one level, and it batches some input. */
  const char *skip;
  /* For a function that several ops share: see vc_foreign_data. */
  const void *data;
} vc_foreign_op;

/* Asking any of these for something that is not there fails the case, and gives a harmless value.
 */

VC_API const void *vc_foreign_data(const vc_foreign_call *call);

/* The inputs are the tensors among the arguments, in order. They are physical: they have their
 * batch axes, and any strides. One that the schema marks (a!) must be updated where it lies. */
VC_API int vc_foreign_input_count(const vc_foreign_call *call);
VC_API const vc_array *vc_foreign_input(vc_foreign_call *call, int input);
/* An argument, numbered as in the schema, with its default filled in. A Tensor is given as the
 * number of its input, and a Tensor[] as a list of those, with -1 for an item that is None. */
VC_API vc_value vc_foreign_arg(vc_foreign_call *call, int index);

/* The vmaps, from the outermost. At a level whose in-dims are all VC_UNBATCHED, batch an extra
 * argument that the op does not see. */
VC_API int vc_foreign_level_count(const vc_foreign_call *call);
VC_API int64_t vc_foreign_batch_size(vc_foreign_call *call, int level);
/* Positions as for vc_vmap, among the axes that the levels outside have left; some are negative. */
VC_API int vc_foreign_in_dim(vc_foreign_call *call, int level, int input);
VC_API int vc_foreign_out_dim(vc_foreign_call *call, int level, int result);
/* The most lanes to run at a time, or 0 for all. A library without chunks ignores it. */
VC_API int64_t vc_foreign_chunk_size(vc_foreign_call *call, int level);

/* Gives the next result. It is copied, so its memory may be freed at once. */
VC_API void vc_foreign_return(vc_foreign_call *call, const vc_array *result);
/* VC_ERROR_ARGUMENT and VC_ERROR_DATA are rejections, which the loop and vmap must share. The first
 * failure stands, and results count for nothing beside it. */
VC_API void vc_foreign_fail(vc_foreign_call *call, vc_error_kind kind, const char *format, ...)
    VC_PRINTF(3, 4);
/* For a library that loops where it has no rule: call this first. It counts the use, or, where the
 * check has switched the fallback off, fails the call and gives false. */
VC_API bool vc_foreign_fall_back(vc_foreign_call *call);

#endif
