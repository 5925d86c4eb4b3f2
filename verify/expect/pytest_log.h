/* Reading the failures of PyTorch's tests from what pytest printed. */
#ifndef VC_VERIFY_EXPECT_PYTEST_LOG_H
#define VC_VERIFY_EXPECT_PYTEST_LOG_H

#include "base/text_file.h"
#include "verify/expect/proposals.h"

/* `ops` are the known names, without namespaces or variants. Each line that tells of a failure
 * gives a proposal or is left unplaced. Other text than a log gives nothing, and clears `is_log`.
 * Refuses a log that counts failures and names none. */
bool vc_read_pytest_log(vc_proposals *proposals, vc_text_file *log, const vc_substring *ops,
                        int op_count, bool *is_log, vc_error *error);

#endif
