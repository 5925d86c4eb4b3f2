/* The arguments by which an entry names kinds and dimensions. */
#ifndef VC_VERIFY_EXPECT_NARROWING_H
#define VC_VERIFY_EXPECT_NARROWING_H

#include "base/text.h"
#include "verify/case/task.h"

/* Such as ", kind='values', axes=['empty_batch']". It is empty unless the scope is narrow. */
vc_phrase vc_spell_narrowing(vc_scope_of_failure scope);

#endif
