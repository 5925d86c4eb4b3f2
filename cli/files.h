/* The command's one list of the files that it will read and write; verify/runner/files.h has the
 * rules. To list a file that would be lost ends the command. */
#ifndef VC_CLI_FILES_H
#define VC_CLI_FILES_H

#include "base/text_file.h"
#include "cli/command.h"
#include "verify/runner/files.h"

void vc_list_input(const char *role, const char *path);
void vc_list_output(const char *role, const char *path, vc_file_kind kind);
void vc_list_plugins(const vc_words *plugins);
/* Lists the files of those operands that name a program. */
void vc_list_programs(char *const *operands, int count);
/* For outputs whose names are not known yet: lists what is in the folder and fits the glob. */
void vc_list_folder(const char *role, const char *folder, const char *pattern);

/* The file lasts, unless it is freed sooner. */
vc_text_file *vc_read_input(const char *path);

/* Makes the folder for outputs, unless it is NULL or is there already. */
void vc_make_folder(const char *folder);

#endif
