/* Checks the library of tiny.h from a program, as its own tests might.
 *
 *   check_tiny [PATTERN] */
#include <stdio.h>

#include <vmapcheck/vmapcheck.h>

extern const vc_plugin vmapcheck_plugin; /* in subjects.c */

int main(int argc, char **argv) {
  vc_ctx *c = vc_ctx_create();
  if (!c) {
    fputs("check_tiny: out of memory\n", stderr);
    return 2;
  }
  vc_register(c, &vmapcheck_plugin);
  const vc_report *report =
      vc_verify(c, argc > 1 ? argv[1] : NULL, &(vc_verify_options){.workers = 2});
  fputs(vc_report_text(report), stdout);
  int status = vc_report_ok(report) ? 0 : 1;

  vc_error error = vc_take_error(c);
  if (error.kind != VC_OK)
    fprintf(stderr, "check_tiny: %s\n", error.message);
  vc_ctx_destroy(c);
  return error.kind == VC_OK ? status : 2;
}
