/* Finding LLVM's FileCheck, and feeding it as a child process. */
#ifndef VC_TOOLS_FILECHECK_PROCESS_H
#define VC_TOOLS_FILECHECK_PROCESS_H

#include "base/output_file.h"

/* The first of FileCheck, the highest FileCheck-N and filecheck to be on the PATH. False if none
 * is. */
bool vc_find_filecheck(char found[PATH_MAX]);

/* Finds whether what `feed` writes matches the checks in the file at `path`, whose decoded contents
 * are `text`. All that FileCheck prints goes to standard error. False if it gave no verdict. */
bool vc_run_filecheck(const char *binary, const char *path, const char *text, vc_contents_fn *feed,
                      void *user, bool *matched, vc_error *error);

#endif
