/* Defining and calling ops. The built-in ops use this API just as plugins do. */
#ifndef VMAPCHECK_OP_H
#define VMAPCHECK_OP_H

#include "tensor.h"

/* One call of an op. Its arguments are numbered as in the schema, with defaults filled in. */
typedef struct vc_call vc_call;

/* A physical tensor and the position of its batch axis: from 0, or VC_UNBATCHED. */
typedef struct {
  vc_tensor *value;
  int position;
} vc_batched;

/* Checks the arguments, failing with VC_ERROR_ARGUMENT, and declares each result in turn. It sees
 * logical shapes and no values. */
typedef void vc_infer_fn(vc_ctx *c, vc_call *call);

/* Computes the results from plain tensors of any strides. On entry out[i] is
 *   - a fresh row-major tensor to fill, for an ordinary result;
 *   - the argument to update, for a result marked (a!);
 *   - NULL, for a view, marked (a), or a shape that depends on data: the kernel sets it. */
typedef void vc_kernel_fn(vc_ctx *c, const vc_call *call, vc_tensor **out);

/* Sets each out[i] by calling other ops. */
typedef void vc_decompose_fn(vc_ctx *c, const vc_call *call, vc_tensor **out);

/* Sets each out[i] by calling ops on physical tensors. It runs after infer has passed, and only if
 * some argument is batched. See rule.h. */
typedef void vc_rule_fn(vc_ctx *c, const vc_call *call, vc_batched *out);

/* Sets each out[i], which starts as NULL, to the tangent of that result, or to a tensor that
 * broadcasts to it. It must be linear in the arguments' tangents, and use on them only ops that
 * have a transpose or decompose into such. See derivative.h. */
typedef void vc_jvp_fn(vc_ctx *c, const vc_call *call, vc_tensor **out);

/* Passes the results' cotangents back to the arguments that the call is linear in. */
typedef void vc_transpose_fn(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents);

enum {
  /* Nothing is rounded, as when data is only moved or chosen: verify allows no difference. */
  VC_OP_EXACT = 1 << 0,
  /* The result is a view or a copy, as the strides allow, whatever the schema's (a) says. */
  VC_OP_MAY_COPY = 1 << 1,
  /* Its derivative is on purpose not the true one, as for detach: verify takes no differences. */
  VC_OP_SURROGATE_DERIVATIVE = 1 << 2,
};

/* It can grow, so set its fields by name. */
typedef struct {
  /* PyTorch's syntax, plus the type Axis: "vc::cumsum(Tensor self, Axis dim) -> Tensor". SymInt is
   * for integers that are extents, which verify changes along with the shapes. */
  const char *schema;
  /* Optional if there is a decomposition, which is then run on shapes alone. */
  vc_infer_fn *infer;
  /* An op needs a kernel, a decomposition or both. */
  vc_kernel_fn *kernel;
  vc_decompose_fn *decompose;
  /* Optional: stands in for `kernel` on the device VC_REF. */
  vc_kernel_fn *reference;
  /* Optional. Under vmap a rule wins over the decomposition, and that over the fallback. */
  vc_rule_fn *rule;
  /* Arguments to verify with, ending in NULL. docs/samples.md has the notation. */
  const char *const *samples;
  /* The dtypes to try each sample in; VC_FLOATS if 0. */
  vc_dtypes dtypes;
  unsigned flags;
  /* Optional, for results that are not unique: rewrites out[] with other ops into a form that is,
   * which verify then compares. */
  vc_decompose_fn *canonical;
  /* For functions that several ops share: see vc_op_data. */
  const void *data;
  /* Optional. Without `jvp` the decomposition is differentiated; results that are no floats need
   * neither. `transpose` is for a linear op that jvp rules apply to tangents. */
  vc_jvp_fn *jvp;
  vc_transpose_fn *transpose;
} vc_op;

#define VC_SAMPLES(...) VC_PRIVATE_ARRAY(const char *, __VA_ARGS__, NULL)

/* Calls a registered op and gives its first result, or all of them; those of a Tensor[] come one by
 * one. Trailing arguments may be left to their defaults. After an error there is poison for each
 * result in the schema.
 *
 *   vc_apply(c, &cumsum_op, VC_ARGS(vc_operand(x), vc_int(0))) */
VC_API vc_tensor *vc_apply(vc_ctx *c, const vc_op *op, const vc_value *args, int count);
VC_API vc_tensors vc_apply_all(vc_ctx *c, const vc_op *op, const vc_value *args, int count);
#define VC_ARGS(...) VC_PRIVATE_COUNTED(vc_value, __VA_ARGS__)

/* The op called `name`, such as "demo::center" or "max.dim". The namespace may be left out where
 * that is not ambiguous. An unknown name is an error that gives the nearest ones, and NULL. */
VC_API const vc_op *vc_find_op(vc_ctx *c, const char *name);

VC_API const vc_op *vc_call_op(const vc_call *call);
VC_API const void *vc_op_data(const vc_call *call);

/* Arguments. Asking for one that is not there, or is of another type, is an error. */
VC_API int vc_arg_count(const vc_call *call);
VC_API const char *vc_arg_name(const vc_call *call, int index);
VC_API vc_value vc_arg(const vc_call *call, int index);
VC_API bool vc_has_arg(const vc_call *call, int index);          /* it is not None */
VC_API vc_tensor *vc_tensor_arg(const vc_call *call, int index); /* NULL for None */
VC_API vc_tensors vc_tensors_arg(const vc_call *call, int index);
VC_API const vc_array *vc_array_arg(const vc_call *call, int index); /* for kernels */
VC_API bool vc_bool_arg(const vc_call *call, int index);
VC_API int64_t vc_int_arg(const vc_call *call, int index);
VC_API double vc_real_arg(const vc_call *call, int index);      /* any Scalar */
VC_API vc_ints vc_ints_arg(const vc_call *call, int index);     /* empty for None */
VC_API const char *vc_text_arg(const vc_call *call, int index); /* NULL for None */
VC_API vc_dtype vc_dtype_arg(const vc_call *call, int index);

/* An axis of a tensor of `rank` axes, counted from 0. As in PyTorch, rank 0 takes 0 and -1. One
 * that is out of range is an error, and gives 0. */
VC_API int vc_axis_arg(const vc_call *call, int index, int rank);
/* The same for a list, in scratch memory. A repeated axis is an error, and gives the empty list. */
VC_API vc_ints vc_axes_arg(const vc_call *call, int index, int rank);

/* For infer. */
VC_API void vc_declare_result(vc_call *call, vc_dtype dtype, vc_ints shape);
/* In place of vc_declare_result: the shapes depend on the values, so the op cannot be batched. */
VC_API void vc_declare_data_dependent(vc_call *call);
/* Fails unless the tensor argument has one of `dtypes`; is true if the context has no error. */
VC_API bool vc_require_dtype(const vc_call *call, int index, vc_dtypes dtypes);
/* The same for a rank from `least` to `most`. */
VC_API bool vc_require_rank(const vc_call *call, int index, int least, int most);
/* An infer function: one result, of the first argument's dtype and shape. */
VC_API void vc_infer_like_first(vc_ctx *c, vc_call *call);

/* What infer declared: logical shapes. */
VC_API int vc_result_count(const vc_call *call);
VC_API vc_dtype vc_result_dtype(const vc_call *call, int index);
VC_API vc_ints vc_result_shape(const vc_call *call, int index);

/* For the kernel of a view: a tensor over `base`'s buffer, laid out as `view`. */
VC_API vc_tensor *vc_view_of(vc_ctx *c, vc_tensor *base, const vc_array *view);

#endif
