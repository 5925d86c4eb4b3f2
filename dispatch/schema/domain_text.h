/* A tensor's domain in the words of docs/samples.md: `positive distinct`, `range(0, 1)`. */
#ifndef VC_DISPATCH_SCHEMA_DOMAIN_TEXT_H
#define VC_DISPATCH_SCHEMA_DOMAIN_TEXT_H

#include "base/domain.h"
#include "base/text.h"
#include "dispatch/schema/signature.h"

/* Adds to `domain` all the words that come next, if any do. */
bool vc_scan_domain(vc_scanner *scanner, vc_arena *arena, vc_domain *domain);

/* With a space before each word. */
vc_phrase vc_spell_domain(const vc_domain *domain);

#endif
