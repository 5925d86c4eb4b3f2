/* Finding LLVM's FileCheck, and feeding it as a child process. */
#ifndef VC_TOOLS_FILECHECK_PROCESS_H
#define VC_TOOLS_FILECHECK_PROCESS_H

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

#include <vmapcheck/api.h>

/* The first of FileCheck, the highest FileCheck-N and filecheck to be on the PATH. False if none
 * is. */
bool vc_find_filecheck(char found[PATH_MAX]);

typedef struct {
  FILE *input;
  const char *binary;
  pid_t pid;
  void (*on_broken_pipe)(int); /* to restore */
} vc_filecheck;

/* Starts FileCheck with the checks in the file at `path`, whose decoded contents are `text`. All
 * that it prints goes to standard error. */
bool vc_filecheck_start(vc_filecheck *check, const char *binary, const char *path, const char *text,
                        vc_error *error);
/* Ends the input, and finds whether it matched the checks. False if FileCheck gave no verdict. */
bool vc_filecheck_finish(vc_filecheck *check, bool *matched, vc_error *error);

#endif
