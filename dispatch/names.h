/* Finding ops by name. The namespace may be left out, and so may the variant. */
#ifndef VC_DISPATCH_NAMES_H
#define VC_DISPATCH_NAMES_H

#include "base/nearest.h"
#include "dispatch/registry.h"

/* The one op that `name` fits best. If there is none, or several, that is an error, and NULL. */
vc_entry *vc_find_entry(vc_ctx *c, const char *name);

/* Whether the pattern, a name that may hold * and ?, fits the op in any of those spellings. */
bool vc_entry_matches(const vc_entry *entry, const char *pattern);

void vc_offer_op_names(const vc_registry *registry, vc_nearest *nearest);

/* If the pattern fits a foreign op, records that the runtime cannot call it, and gives true. */
bool vc_refuse_foreign(vc_ctx *c, const char *pattern);

/* Records that no op is called `name`, with the nearest names. `with_foreign` says whether a
 * foreign op would have done too. */
void vc_fail_unknown_op(vc_ctx *c, const char *name, bool with_foreign);

/* By its full name alone; NULL if there is none. */
vc_entry *vc_find_foreign_entry(const vc_registry *registry, const char *name, size_t length);

#endif
