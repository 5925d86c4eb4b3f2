/* What the files of the random family share. */
#ifndef VC_OPS_RANDOM_RANDOM_H
#define VC_OPS_RANDOM_RANDOM_H

#include <vmapcheck/vmapcheck.h>

extern const vc_op vc_split_key_op, vc_rand_op, vc_randn_op, vc_bernoulli_op, vc_dropout_op,
    vc_randperm_op;

/* Fails unless the first argument is an array of keys; is true if the context has no error. */
bool vc_require_keys(vc_ctx *c, const vc_call *call);
/* Declares a result that has `size` for each of those keys. */
void vc_declare_draws(vc_ctx *c, vc_call *call, vc_dtype dtype, vc_ints size);

#endif
