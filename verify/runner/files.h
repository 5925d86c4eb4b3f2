/* The files that a front end will read and write, listed before it does any work so that none is
 * lost. No output may be an input, another output or a redirection's file, however their paths are
 * spelled. Nor may it replace a program, a plugin or results, unless that is what it writes: the
 * shell makes the first of them the report's name in `--junit *.vc`, and then the command is never
 * told to read it. */
#ifndef VC_VERIFY_RUNNER_FILES_H
#define VC_VERIFY_RUNNER_FILES_H

#include <vmapcheck/api.h>

#include "base/arena.h"

typedef enum { VC_OTHER_FILE, VC_PROGRAM_FILE, VC_PLUGIN_FILE, VC_RESULTS_FILE } vc_file_kind;

typedef struct vc_listed_file vc_listed_file;

/* All zeros is an empty list. */
typedef struct {
  const vc_listed_file *latest;
  vc_arena memory;
} vc_file_list;

/* Both refuse a file that would be lost. `role` says in a message where the path came from, such as
 * "--expect", and must outlast the list. A NULL path is passed over, and so is a pipe or a device,
 * which has no contents to lose. */
bool vc_add_input_file(vc_file_list *list, const char *role, const char *path, vc_error *error);
bool vc_add_output_file(vc_file_list *list, const char *role, const char *path, vc_file_kind kind,
                        vc_error *error);
void vc_file_list_free(vc_file_list *list);

/* Whether writing to the one path would replace the other. */
bool vc_are_one_file(const char *first, const char *second);

#endif
