#include "ops/library.h"
#include "ops/random/random.h"

const vc_op *const vc_random_ops[] = {
    &vc_split_key_op, &vc_rand_op,     &vc_randn_op, &vc_bernoulli_op,
    &vc_dropout_op,   &vc_randperm_op, NULL,
};
