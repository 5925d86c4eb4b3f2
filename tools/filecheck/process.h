/* Finding LLVM's FileCheck and feeding it. These print their own errors. */
#ifndef VC_CLI_FILECHECK_H
#define VC_CLI_FILECHECK_H

#include <limits.h>

#include "cli/command.h"

/* The first of FileCheck, the highest FileCheck-N and filecheck to be on the PATH. */
bool vc_find_filecheck(char found[PATH_MAX]);

typedef struct {
  FILE *input;
  const char *binary;
  pid_t pid;
  void (*on_broken_pipe)(int); /* to restore */
} vc_filecheck;

/* Starts it with the checks in the file at `path`, whose decoded contents are `text`. All that it
 * prints goes to standard error. */
bool vc_filecheck_start(vc_filecheck *check, const char *binary, const char *path,
                        const char *text);
/* Ends its input, and gives its verdict. */
vc_exit vc_filecheck_finish(vc_filecheck *check);

#endif
