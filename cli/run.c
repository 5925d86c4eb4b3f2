#include <limits.h>
#include <string.h>

#include <vmapcheck/prepared.h>

#include "base/common.h"
#include "base/json.h"
#include "base/output_file.h"
#include "cli/files.h"
#include "cli/operands.h"
#include "cli/program.h"
#include "tensor/context.h"

typedef struct {
  vc_library_settings library;
  const char *function;
  const char *in_dims; /* NULL for a plain call */
  const char *out_dims;
  int64_t chunk_size;
  bool no_fallback;
  bool prepared;
  vc_words outputs;
  const char *folder;
  bool json;
} settings;

static const char **place_results(const settings *s, const vc_program *program) {
  int count = program->result_count, given = s->outputs.count;
  if (given > 0 && given != count)
    vc_cannot_run("`%s` has %d result%s, but --output is given %d time%s", program->name, count,
                  vc_plural(count), given, vc_plural(given));
  const char *folder = s->folder ? s->folder : "";
  const char *slash = *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
  const char **paths = vc_lasting(count, sizeof *paths);
  for (int i = 0; i < count; i++) {
    paths[i] = given ? s->outputs.items[i] : vc_lasting_text("%s%sresult%d.npy", folder, slash, i);
    if (strcmp(paths[i], "-") == 0)
      vc_cannot_run("--output needs a file: standard output takes the report");
    vc_error error;
    vc_require(!given || vc_can_write_file(paths[i], &error), &error);
  }
  return paths;
}

/* To repeat an input's very path after --output is to ask for it to be updated. */
static bool is_updated(const settings *s, const char *input) {
  for (int i = 0; i < s->outputs.count; i++)
    if (strcmp(s->outputs.items[i], input) == 0)
      return true;
  return false;
}

static void list_files(const settings *s, const char *operand, const vc_program *program,
                       const char **inputs, const char **results) {
  vc_list_input("the program", vc_file_of_operand(operand));
  vc_list_plugins(&s->library.plugins);
  for (int i = 0; i < program->parameter_count; i++)
    if (!is_updated(s, inputs[i]))
      vc_list_input(vc_lasting_text("the input for %s", vc_spell_parameter(program, i).text),
                    inputs[i]);
  for (int i = 0; i < program->result_count; i++)
    vc_list_output(vc_lasting_text("result %d", i), results[i], VC_OTHER_FILE);
}

static void compute(vc_ctx *c, const settings *s, const vc_program *program,
                    vc_vmap_options batching, vc_tensor *const *in, vc_tensor **out) {
  int saved_output = vc_divert_output();
  vc_set_fallback(c, NULL, !s->no_fallback);
  if (s->prepared) {
    vc_prepared *prepared = vc_prepare(c, vc_program_function(program), batching, in);
    vc_run_prepared(c, prepared, in, out);
    vc_prepared_free(prepared);
  } else if (batching.in_dims) {
    vc_vmap(c, vc_program_function(program), batching, in, out);
  } else {
    vc_run_program(c, program, in, out);
  }
  vc_restore_output(saved_output);
}

static json_t *file_json(const char *path, const vc_array *array) {
  json_t *shape = json_array();
  for (int axis = 0; axis < array->rank; axis++)
    shape = vc_json_append(shape, json_integer(array->shape[axis]));
  return json_pack("{so ss so}", "path", vc_json_text(path), "dtype", vc_dtype_name(array->dtype),
                   "shape", shape);
}

static void report(vc_ctx *c, bool json, const char **paths, vc_tensors results) {
  json_t *files = json ? json_array() : NULL;
  for (int i = 0; i < results.count; i++) {
    const vc_array *array = vc_array_of(c, results.items[i]);
    if (json)
      files = vc_json_append(files, file_json(paths[i], array));
    else
      vc_show(VC_TERMINAL(stdout), VC_PLAIN, "%s: %s\n", paths[i], vc_spell_type(array).text);
  }
  if (json)
    vc_answer_in_json(json_pack("{so sI}", "results", files, "fallback_uses",
                                (json_int_t)vc_fallback_uses(c, NULL)));
}

static vc_exit run_on_files(vc_ctx *c, const settings *s, const vc_program *program,
                            char *const *operands, int operand_count) {
  vc_vmap_options batching = {.chunk_size = s->chunk_size};
  if (s->in_dims) {
    batching.in_dims = vc_parse_in_dims(c, program, s->in_dims);
    batching.out_dims = vc_parse_out_dims(c, program, s->out_dims);
    vc_require_no_error(c);
  }
  vc_inputs inputs = vc_load_inputs(c, program, batching.in_dims, operands + 1, operand_count - 1);
  const char **paths = place_results(s, program);
  list_files(s, operands[0], program, inputs.paths, paths);
  vc_tensor **out = vc_lasting(program->result_count, sizeof *out);
  compute(c, s, program, batching, inputs.tensors, out);
  /* A rule that is missing or wrong is a finding. Anything else kept the function from running. */
  if (c->error.kind == VC_ERROR_NO_RULE || c->error.kind == VC_ERROR_BAD_RULE) {
    vc_complain(vc_take_error(c).message);
    return VC_EXIT_FOUND;
  }
  vc_require_no_error(c);
  vc_make_folder(s->folder);
  for (int i = 0; i < program->result_count; i++)
    vc_save_npy(c, paths[i], out[i]);
  vc_require_no_error(c);
  report(c, s->json, paths, (vc_tensors){out, program->result_count});
  return VC_EXIT_OK;
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {0};
  const vc_option options[] = {
      {"function", "NAME", "which function (default: the only one, or main)", .text = &s.function},
      VC_IN_DIMS_OPTION(&s.in_dims, "no vmap"),
      {"out-dims", "D,D,...", "each result's batch axis, or None (default: 0)",
       .text = &s.out_dims},
      {"chunk-size", "N", "the most lanes to run at a time (default: all)",
       .integer = &s.chunk_size, .least = 1, .most = INT_MAX},
      {"no-fallback", NULL, "exit 1 at an op that has no rule", .flag = &s.no_fallback},
      VC_PREPARED_OPTION(&s.prepared),
      {"output", "FILE", "where a result goes; give it once for each", .words = &s.outputs,
       .letter = 'o'},
      {"output-dir", "FOLDER", "otherwise, where result0.npy and so on go (default: .)",
       .text = &s.folder},
      VC_PLUGIN_OPTION(&s.library.plugins),
      VC_JSON_OPTION(&s.json),
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  if (invocation->argument_count == 0)
    vc_cannot_run("run needs a .vc file; see `vmapcheck run --help`");
  if (!s.in_dims && (s.out_dims || s.chunk_size || s.no_fallback || s.prepared))
    vc_cannot_run("--out-dims, --chunk-size, --prepared and --no-fallback need --in-dims");
  if (s.folder && s.outputs.count > 0)
    vc_cannot_run("--output and --output-dir both place the results; give one of them");
  char *const *operands = invocation->arguments;
  vc_ctx *c = vc_open_library(&s.library);
  vc_program *program = vc_load_operand(c, operands[0], s.function);
  vc_require(program, &c->error);
  return run_on_files(c, &s, program, operands, invocation->argument_count);
}

const vc_command vc_run_command = {
    .name = "run",
    .operands = "FILE [[NAME=]INPUT.npy...]",
    .summary = "run a function on .npy files, batched if in-dims are given",
    .examples = "  vmapcheck run attend.vc q.npy keys.npy values.npy\n"
                "  vmapcheck run attend.vc q=queries.npy k=keys.npy v=values.npy \\\n"
                "      --in-dims 0,None,None -o answers.npy\n",
    .run = run,
};
