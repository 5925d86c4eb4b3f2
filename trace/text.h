/* What the command needs of the text form, beyond the public header. */
#ifndef VC_TRACE_TEXT_H
#define VC_TRACE_TEXT_H

#include <stdio.h>

#include "trace/program.h"

/* Writes what vc_program_text gives, a piece at a time. False, with nothing written, if the program
 * has no text form. Checking the stream for errors is left to the caller. */
bool vc_print_program(vc_ctx *c, const vc_program *program, FILE *stream);

typedef struct {
  vc_program **items;
  int count;
} vc_programs;

/* All the functions of a .vc file, in order: at least one, or none after an error. */
vc_programs vc_load_programs(vc_ctx *c, const char *path);
void vc_programs_free(vc_programs programs);

#endif
