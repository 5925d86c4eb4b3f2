/* Plugins: shared libraries that add ops, supply or replace the rules of existing ones, or present
 * another library's ops to be checked. */
#ifndef VMAPCHECK_PLUGIN_H
#define VMAPCHECK_PLUGIN_H

#include "op.h"
#include "subject.h"

#define VC_ABI_VERSION 1

/* Both kinds of override are frozen: a new kind will get a new list in vc_plugin. */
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

/* It can grow. Make it with VC_PLUGIN or VC_PLUGIN_TABLE, which record the sizes that the plugin is
 * compiled with. A field that an older plugin lacks is zero. A newer plugin is taken if it sets no
 * field or flag that this release lacks, and is otherwise refused. */
typedef struct {
  uint32_t abi_version;
  uint16_t plugin_size;
  uint16_t op_size;
  uint16_t foreign_op_size;
  /* Each list is optional, and is made by the macro of its name. */
  const vc_op *const *ops;                   /* ends in NULL */
  const vc_rule_override *rules;             /* ends in one whose op is NULL */
  const vc_derivative_override *derivatives; /* likewise */
  const vc_foreign_op *const *foreign_ops;   /* ends in NULL */
} vc_plugin;

/* Initialises a table, for vc_register. */
#define VC_PLUGIN_TABLE(...)                                                                       \
  VC_FIELDS(vc_plugin, .abi_version = VC_ABI_VERSION, .plugin_size = sizeof(vc_plugin),            \
            .op_size = sizeof(vc_op), .foreign_op_size = sizeof(vc_foreign_op), __VA_ARGS__)

/* Exports a library's table:  VC_PLUGIN(.ops = VC_OPS(&center_op, &scale_op)); */
#define VC_PLUGIN(...)                                                                             \
  VC_API const vc_plugin vmapcheck_plugin;                                                         \
  const vc_plugin vmapcheck_plugin = VC_PLUGIN_TABLE(__VA_ARGS__)
#define VC_OPS(...) VC_PRIVATE_ARRAY(const vc_op *, __VA_ARGS__, NULL)
#define VC_RULES(...) VC_PRIVATE_ARRAY(vc_rule_override, __VA_ARGS__, {NULL, NULL})
#define VC_DERIVATIVES(...)                                                                        \
  VC_PRIVATE_ARRAY(vc_derivative_override, __VA_ARGS__, {NULL, NULL, NULL})
#define VC_FOREIGN_OPS(...) VC_PRIVATE_ARRAY(const vc_foreign_op *, __VA_ARGS__, NULL)

/* Adds a table, whose descriptors must outlast the context. On an error, none of it is added. */
VC_API void vc_register(vc_ctx *c, const vc_plugin *plugin);
/* Registers the table of the library at `path`, which stays loaded as long as the context. */
VC_API void vc_load_plugin(vc_ctx *c, const char *path);

#endif
