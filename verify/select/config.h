/* The criteria of one name in a configuration of TOSA's format. docs/selection.md has the keys. */
#ifndef VC_VERIFY_SELECT_CONFIG_H
#define VC_VERIFY_SELECT_CONFIG_H

#include "base/arena.h"
#include "verify/select/key.h"

#define VC_DEFAULT_CRITERIA "default"

/* The names of parameters. */
typedef struct {
  const vc_key *items;
  int count;
} vc_keys;

typedef struct {
  vc_keys permutes;
  vc_keys full_params;
  vc_keys specifics;
  vc_keys groups;
  int64_t maximum;
  int64_t num_errorifs;
  bool all;
  vc_key op; /* of its entry */
} vc_criteria;

/* It does not need the text once it is read. */
typedef struct {
  vc_arena arena;
  vc_criteria defaults;
  vc_symbols entries;        /* by op; their objects are their criteria */
  vc_symbols specifics;      /* the set of their values */
  vc_key rank, shape, dtype; /* the names of the parameters that every test has */
} vc_selection_config;

/* `file_name` is for messages. The configuration is to be freed either way. */
bool vc_parse_selection_config(vc_selection_config *config, const char *text, const char *file_name,
                               const char *criteria_name, vc_error *error);
void vc_selection_config_free(vc_selection_config *config);

/* Those of the op, else of `test_op`, which may be empty, else of the op's base name, else the
 * defaults. */
const vc_criteria *vc_criteria_for(const vc_selection_config *config, vc_substring op,
                                   vc_substring test_op);

bool vc_is_specific(const vc_selection_config *config, const vc_criteria *criteria, vc_key name,
                    vc_key value);

#endif
