/* The headings of a file of expectations. */
#ifndef VC_VERIFY_EXPECT_HEADING_H
#define VC_VERIFY_EXPECT_HEADING_H

#include "base/entries.h"
#include "verify/case/task.h"

/* Sets `*suite` if the comment, heading or list names one. Refuses one that seems meant to and does
 * not, since the entries under it would stay with the suite before. */
bool vc_read_heading(const vc_entries *entries, const vc_term *term, const vc_suite **suite,
                     vc_error *error);

#endif
