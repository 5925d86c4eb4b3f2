/* Plugins: shared libraries that add ops, and supply or replace the rules of existing ones. */
#ifndef VMAPCHECK_PLUGIN_H
#define VMAPCHECK_PLUGIN_H

#include "op.h"

#define VC_ABI_VERSION 1

typedef struct {
  const char *op; /* as for vc_find_op */
  vc_rule_fn *rule;
} vc_rule_override;

/* Either function may be NULL, which keeps the one that the op has. */
typedef struct {
  const char *op;
  vc_jvp_fn *jvp;
  vc_transpose_fn *transpose;
} vc_derivative_override;

typedef struct {
  uint32_t abi_version;
  /* The sizes that the plugin was compiled with, so that both structs can grow. */
  uint16_t plugin_size;
  uint16_t op_size;
  const vc_op *const *ops;                   /* optional; ends in NULL */
  const vc_rule_override *rules;             /* optional; ends in {NULL, NULL} */
  const vc_derivative_override *derivatives; /* optional; ends in one whose op is NULL */
} vc_plugin;

#define VC_PLUGIN_TABLE(...)                                                                       \
  {                                                                                                \
    .abi_version = VC_ABI_VERSION, .plugin_size = sizeof(vc_plugin), .op_size = sizeof(vc_op),     \
    __VA_ARGS__                                                                                    \
  }

/* Exports a library's table:  VC_PLUGIN(.ops = VC_OPS(&center_op, &scale_op)); */
#define VC_PLUGIN(...)                                                                             \
  VC_API const vc_plugin vmapcheck_plugin;                                                         \
  const vc_plugin vmapcheck_plugin = VC_PLUGIN_TABLE(__VA_ARGS__)
#define VC_OPS(...) ((const vc_op *const[]){__VA_ARGS__, NULL})
#define VC_RULES(...) ((const vc_rule_override[]){__VA_ARGS__, {NULL, NULL}})
#define VC_DERIVATIVES(...) ((const vc_derivative_override[]){__VA_ARGS__, {NULL, NULL, NULL}})

/* Adds a table, whose descriptors must outlast the context. On an error, none of it is added. */
VC_API void vc_register(vc_ctx *c, const vc_plugin *plugin);
/* Registers the table of the library at `path`, which stays loaded as long as the context. */
VC_API void vc_load_plugin(vc_ctx *c, const char *path);

#endif
