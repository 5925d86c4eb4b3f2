/* The results of `verify --mutate`, as text and as JSON. */
#ifndef VC_VERIFY_REPORT_MUTANTS_H
#define VC_VERIFY_REPORT_MUTANTS_H

#include "verify/report/findings.h"

typedef enum {
  VC_MUTANT_KILLED,
  VC_MUTANT_SURVIVED,
  VC_MUTANT_EQUIVALENT, /* it survived, and is on the list */
  VC_MUTANT_LEFT_OUT,   /* the profile lacks the dimension of the plan that could reach it */
  VC_MUTANT_NOT_TRIED,  /* its real rule failed, or the run was interrupted */
  VC_MUTANT_FATE_COUNT,
} vc_fate;

typedef struct {
  const char *op;
  const char *name;
  const char *effect;
  const char *hint;
  vc_fate fate;
} vc_mutant_result;

/* An entry on the list of equivalent mutants that excuses nothing. */
typedef struct {
  const char *op;
  const char *mutant;
  const char *cause;
  const char *file;
  int line;
} vc_stale_entry;

typedef struct {
  vc_findings real; /* of the rules as they are */
  vc_mutant_result *mutants;
  int mutant_count;
  vc_stale_entry *stale;
  int stale_count;
  const char **ops_without_rule;
  int ops_without_rule_count;
  bool interrupted;
  double seconds;
} vc_mutation_report;

/* No rule failed, no mutant survived without an excuse, and no entry is stale. */
bool vc_mutation_passed(const vc_mutation_report *report);

/* `replay` is as for vc_show_findings. */
void vc_show_mutation(const vc_terminal *terminal, const vc_mutation_report *report,
                      const char *const *replay);
/* NULL if memory is short. */
json_t *vc_mutation_json(const vc_mutation_report *report);

#endif
