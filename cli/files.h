/* The files that a command will read and write, listed before it does any work so that none is
 * lost. No output may be an input, another output or a redirection's file, however their paths are
 * spelled. Nor may it replace a program, a plugin or results, unless that is what it writes: the
 * shell makes the first of them the report's name in `--junit *.vc`, and then the command is never
 * told to read it. To list a file that would be lost ends the command. */
#ifndef VC_CLI_FILES_H
#define VC_CLI_FILES_H

#include "base/text_file.h"
#include "cli/command.h"

typedef enum { VC_OTHER_FILE, VC_PROGRAM_FILE, VC_PLUGIN_FILE, VC_RESULTS_FILE } vc_file_kind;

/* `role` says in a message where the path came from, such as "--expect". A NULL path is passed
 * over, and so is a pipe or a device, which has no contents to lose. */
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

/* Whether writing to the one path would replace the other. */
bool vc_are_one_file(const char *first, const char *second);

#endif
