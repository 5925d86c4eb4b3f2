#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include <vmapcheck/prepared.h>

#include "base/common.h"
#include "base/json.h"
#include "base/output_file.h"
#include "base/terminal.h"
#include "cli/files.h"
#include "cli/inputs.h"
#include "cli/operands.h"
#include "cli/program.h"
#include "tensor/context.h"

typedef struct {
  vc_words plugins;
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

typedef struct {
  const char *path;
  const vc_array *array;
} result_file;

static const char *default_path(vc_ctx *c, const char *folder, int index) {
  size_t length = strlen(folder);
  size_t capacity = length + sizeof "/result2147483647.npy";
  char *path = vc_scratch(c, (int64_t)capacity, 1);
  if (!path)
    return "";
  snprintf(path, capacity, "%s%sresult%d.npy", folder,
           length > 0 && folder[length - 1] != '/' ? "/" : "", index);
  return path;
}

static void place_results(vc_ctx *c, const settings *s, const vc_program *program,
                          result_file *files) {
  int given = s->outputs.count;
  if (given > 0 && given != program->result_count)
    vc_fail(c, VC_ERROR_ARGUMENT, "`%s` has %d result%s, but --output is given %d time%s",
            program->name, program->result_count, vc_plural(program->result_count), given,
            vc_plural(given));
  for (int i = 0; i < program->result_count && !vc_failed(c); i++) {
    files[i].path = given ? s->outputs.items[i] : default_path(c, s->folder ? s->folder : "", i);
    vc_error error;
    if (strcmp(files[i].path, "-") == 0)
      vc_fail(c, VC_ERROR_ARGUMENT, "--output needs a file: standard output takes the report");
    else if (given && !vc_can_write_file(files[i].path, &error))
      vc_fail_with(c, &error);
  }
}

/* To repeat an input's very path after --output is to ask for it to be updated. */
static bool is_updated(const settings *s, const char *input) {
  for (int i = 0; i < s->outputs.count; i++)
    if (strcmp(s->outputs.items[i], input) == 0)
      return true;
  return false;
}

static bool loses_no_file(const settings *s, const char *operand, const vc_program *program,
                          vc_inputs inputs, const result_file *results) {
  vc_files files = {0};
  char role[sizeof(vc_spelling) + sizeof "the input for "];
  vc_list_input(&files, "the program", vc_file_of_operand(operand).text);
  vc_list_plugins(&files, &s->plugins);
  for (int i = 0; i < program->parameter_count; i++) {
    snprintf(role, sizeof role, "the input for %s", vc_spell_parameter(program, i).text);
    if (!is_updated(s, inputs.paths[i]))
      vc_list_input(&files, role, inputs.paths[i]);
  }
  for (int i = 0; i < program->result_count; i++) {
    snprintf(role, sizeof role, "result %d", i);
    vc_list_output(&files, role, results[i].path, VC_OTHER_FILE);
  }
  return vc_no_file_is_lost(&files);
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

static void save(vc_ctx *c, const char *folder, vc_tensors results, result_file *files) {
  if (folder && !vc_failed(c) && mkdir(folder, 0777) != 0 && errno != EEXIST)
    vc_fail(c, VC_ERROR_RESOURCE, "%s: cannot make the folder: %s", folder, strerror(errno));
  for (int i = 0; i < results.count && !vc_failed(c); i++) {
    vc_save_npy(c, files[i].path, results.items[i]);
    files[i].array = vc_array_of(c, results.items[i]);
  }
}

/* A rule that is missing or wrong is a finding. Anything else kept the function from running. */
static vc_exit report_failure(vc_ctx *c) {
  bool found = c->error.kind == VC_ERROR_NO_RULE || c->error.kind == VC_ERROR_BAD_RULE;
  vc_exit status = vc_cannot_run_for(c);
  return found ? VC_EXIT_FOUND : status;
}

static json_t *files_json(const result_file *files, int count, int64_t fallback_uses) {
  json_t *results = json_array();
  for (const result_file *file = files; file < files + count; file++) {
    json_t *shape = json_array();
    for (int axis = 0; axis < file->array->rank; axis++)
      shape = vc_json_append(shape, json_integer(file->array->shape[axis]));
    results =
        vc_json_append(results, json_pack("{so ss so}", "path", vc_json_text(file->path), "dtype",
                                          vc_dtype_name(file->array->dtype), "shape", shape));
  }
  return json_pack("{so sI}", "results", results, "fallback_uses", (json_int_t)fallback_uses);
}

static vc_exit run_on_files(vc_ctx *c, const settings *s, const vc_program *program,
                            char *const *operands, int operand_count) {
  vc_vmap_options batching = {.chunk_size = s->chunk_size};
  if (s->in_dims) {
    batching.in_dims = vc_parse_in_dims(c, program, s->in_dims);
    batching.out_dims = vc_parse_out_dims(c, program, s->out_dims);
  }
  int count = program->result_count;
  vc_tensor **out = vc_tensor_slots(c, count);
  result_file *files = vc_scratch(c, count, sizeof *files);
  vc_inputs inputs = vc_load_inputs(c, program, batching.in_dims, operands + 1, operand_count - 1);
  if (out && !vc_failed(c))
    place_results(c, s, program, files);
  if (!out || vc_failed(c))
    return vc_cannot_run_for(c);
  if (!loses_no_file(s, operands[0], program, inputs, files))
    return VC_EXIT_CANNOT_RUN;
  compute(c, s, program, batching, inputs.tensors, out);
  save(c, s->folder, (vc_tensors){out, count}, files);
  if (vc_failed(c))
    return report_failure(c);
  if (s->json)
    return vc_answer_in_json(files_json(files, count, vc_fallback_uses(c, NULL)), VC_EXIT_OK);
  vc_terminal terminal = vc_terminal_on(stdout);
  for (int i = 0; i < count; i++)
    vc_show(&terminal, VC_PLAIN, "%s: %s\n", files[i].path, vc_spell_type(files[i].array).text);
  return VC_EXIT_OK;
}

static vc_exit open_and_run(const settings *s, char *const *operands, int operand_count) {
  vc_ctx *c = vc_open_context(&s->plugins);
  if (!c)
    return VC_EXIT_CANNOT_RUN;
  vc_program *program =
      s->function ? vc_load_program(c, operands[0], s->function) : vc_load_operand(c, operands[0]);
  vc_exit status =
      program ? run_on_files(c, s, program, operands, operand_count) : vc_cannot_run_for(c);
  vc_program_free(program);
  vc_close_context(c);
  return status;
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
      VC_PLUGIN_OPTION(&s.plugins),
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  if (invocation->argument_count == 0)
    return vc_cannot_run("run needs a .vc file; see `vmapcheck run --help`");
  if (!s.in_dims && (s.out_dims || s.chunk_size || s.no_fallback || s.prepared))
    return vc_cannot_run("--out-dims, --chunk-size, --prepared and --no-fallback need --in-dims");
  if (s.folder && s.outputs.count > 0)
    return vc_cannot_run("--output and --output-dir both place the results; give one of them");
  return open_and_run(&s, invocation->arguments, invocation->argument_count);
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
