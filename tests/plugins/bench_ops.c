/* An op for each kind of row that `bench` can give. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <vmapcheck/vmapcheck.h>

static void negate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_copy_(c, out[0], vc_neg(c, vc_tensor_arg(call, 0)));
}

static void negate_aloud(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  puts("chatter");
  negate(c, call, out);
}

static void refuse(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_fail(c, VC_ERROR_DATA, "no value will do");
}

static void keep_sign(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = (vc_batched){vc_clone(c, vc_move_batch(c, vc_batched_arg(call, 0), 0)), 0};
}

/* Right for a batch of one. */
static void reverse_lanes(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *lanes = vc_move_batch(c, vc_batched_arg(call, 0), 0);
  out[0] = (vc_batched){vc_neg(c, vc_flip(c, lanes, VC_INTS(0))), 0};
}

static void keep_sign_of_many(vc_ctx *c, const vc_call *call, vc_batched *out) {
  (vc_batch_size(call) > 10 ? keep_sign : vc_rule_pointwise)(c, call, out);
}

static void forget_update(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = vc_batched_arg(call, 0);
}

static void forget_result(vc_ctx *c, const vc_call *call, vc_batched *out) {}

static void negate_in_place(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_rule_pointwise(c, call, out);
  vc_tensor *self = vc_batched_arg(call, 0).value;
  vc_copy_(c, self, vc_neg(c, self));
}

static void copy(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_copy_(c, out[0], vc_tensor_arg(call, 0));
}

static void crash(vc_ctx *c, const vc_call *call, vc_batched *out) { raise(SIGTERM); }

static void leave(vc_ctx *c, const vc_call *call, vc_batched *out) { _Exit(0); }

static void hang(vc_ctx *c, const vc_call *call, vc_batched *out) { pause(); }

/* It starts a process of its own, and says which the two are. */
static void hang_with_child(vc_ctx *c, const vc_call *call, vc_batched *out) {
  pid_t child = fork();
  if (child > 0)
    fprintf(stderr, "rule in %d %d wait\n", (int)getpid(), (int)child);
  sleep(60);
  _Exit(0);
}

static void shrink(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_copy_(c, out[0], vc_mul_scalar(c, vc_tensor_arg(call, 0), vc_real(1e-6)));
}

static void shrink_too_little(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *lanes = vc_move_batch(c, vc_batched_arg(call, 0), 0);
  out[0] = (vc_batched){vc_mul_scalar(c, lanes, vc_real(2e-6)), 0};
}

/* The identity, but for rounding at the size of the offset. */
static void add_and_take_away(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *raised = vc_add_scalar(c, vc_tensor_arg(call, 0), vc_real(16384));
  vc_copy_(c, out[0], vc_add_scalar(c, raised, vc_real(-16384)));
}

static void dawdle(vc_ctx *c, const vc_call *call, vc_batched *out) {
  usleep(20000);
  vc_rule_pointwise(c, call, out);
}

static void drop_sign(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_abs(c, out[0]);
}

#define UNARY(name, ...)                                                                           \
  &(const vc_op) {                                                                                 \
    .schema = "timed::" name "(Tensor self) -> Tensor", .infer = vc_infer_like_first, __VA_ARGS__  \
  }
#define NEGATION(name, ...) UNARY(name, .kernel = negate, .samples = VC_SAMPLES("[3]"), __VA_ARGS__)

static const vc_op lazy_op = {.schema = "timed::lazy_(Tensor(a!) self) -> Tensor(a!)",
                              .infer = vc_infer_like_first,
                              .kernel = negate,
                              .rule = forget_update,
                              .samples = VC_SAMPLES("[3]")};

static const vc_op *const ops[] = {
    NEGATION("no_rule", .rule = NULL),
    NEGATION("wrong", .rule = keep_sign),
    NEGATION("mixes", .rule = reverse_lanes),
    NEGATION("wrong_for_many", .rule = keep_sign_of_many),
    NEGATION("no_result", .rule = forget_result),
    NEGATION("overwrites", .rule = negate_in_place),
    UNARY("aliases", .kernel = copy, .rule = forget_update, .samples = VC_SAMPLES("[3]")),
    NEGATION("crashes", .rule = crash),
    NEGATION("exits", .rule = leave),
    NEGATION("hangs", .rule = hang),
    NEGATION("spawns", .rule = hang_with_child),
    NEGATION("dawdles", .rule = dawdle),
    NEGATION("either_sign", .rule = keep_sign, .canonical = drop_sign),
    UNARY("small", .kernel = shrink, .rule = shrink_too_little, .samples = VC_SAMPLES("[3]")),
    UNARY("cancels", .kernel = add_and_take_away, .rule = keep_sign, .samples = VC_SAMPLES("[3]")),
    UNARY("chatty", .kernel = negate_aloud, .samples = VC_SAMPLES("[3]")),
    UNARY("refuses", .kernel = refuse, .samples = VC_SAMPLES("[3]")),
    UNARY("no_valid_sample", .kernel = refuse, .samples = VC_SAMPLES("[3] -> refused")),
    &lazy_op,
    NULL,
};

VC_PLUGIN(.ops = ops);
