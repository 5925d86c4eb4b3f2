/* A plugin as built by release 1.0. It includes none of our headers, so its structs keep the sizes
 * of that release however those grow. */
#include <stddef.h>
#include <stdint.h>

typedef void callback(void *c, const void *call, void **out);

typedef struct {
  const char *schema;
  callback *infer, *kernel, *decompose, *reference, *rule;
  const char *const *samples;
  uint32_t dtypes;
  unsigned flags;
  callback *canonical;
  const void *data;
  callback *jvp, *transpose;
} op;

typedef struct {
  const char *schema;
  const char *const *samples;
  void (*run)(void *call);
  uint32_t dtypes;
  unsigned flags;
  const char *skip;
  const void *data;
} foreign_op;

typedef struct {
  uint32_t abi_version;
  uint16_t plugin_size, op_size, foreign_op_size;
  const op *const *ops;
  const void *rules, *derivatives;
  const foreign_op *const *foreign_ops;
} plugin;

void *vc_tensor_arg(const void *call, int index);
void *vc_neg(void *c, void *self);
callback vc_rule_pointwise;
const void *vc_foreign_input(void *call, int input);
void vc_foreign_return(void *call, const void *result);

static void negate(void *c, const void *call, void **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

static void identity(void *call) { vc_foreign_return(call, vc_foreign_input(call, 0)); }

static const char *const samples[] = {"[2]", NULL};

/* What follows each struct is not zero, so a host that reads on is caught. */
static const struct {
  op negate;
  const void *after_op;
  foreign_op identity;
  const void *after_foreign_op;
} built = {
    {.schema = "built::negate(Tensor x) -> Tensor",
     .decompose = negate,
     .rule = vc_rule_pointwise,
     .samples = samples},
    samples,
    {.schema = "built::identity(Tensor(a) x) -> Tensor(a)", .samples = samples, .run = identity},
    samples,
};

__attribute__((visibility("default"))) const plugin vmapcheck_plugin = {
    .abi_version = 1,
    .plugin_size = sizeof(plugin),
    .op_size = sizeof(op),
    .foreign_op_size = sizeof(foreign_op),
    .ops = (const op *const[]){&built.negate, NULL},
    .foreign_ops = (const foreign_op *const[]){&built.identity, NULL},
};
