#include "base/common.h"
#include "base/json.h"
#include "base/output_file.h"
#include "cli/files.h"
#include "cli/operands.h"
#include "tensor/context.h"
#include "trace/pipeline.h"
#include "trace/text.h"

typedef struct {
  vc_words pipelines;
  const char *function;
  const char *output;
  vc_library_settings library;
  bool print_after_all;
  bool list_passes;
  bool json;
} settings;

typedef struct {
  const settings *s;
  vc_ctx *c;
  vc_programs programs; /* each is replaced by what the passes make of it */
  json_t *stages;
} optimizer;

static vc_exit list_passes(const settings *s, const vc_ctx *c) {
  json_t *passes = s->json ? json_array() : NULL;
  for (int i = 0; i < c->pass_count; i++) {
    const vc_pass *pass = c->passes[i];
    char usage[256];
    vc_writer writer = VC_WRITER(usage);
    vc_put_pass(&writer, pass);
    if (s->json)
      passes = vc_json_append(passes, json_pack("{ss ss ss}", "name", pass->name, "usage", usage,
                                                "summary", pass->summary));
    else
      printf("%s\n    %s\n", usage, pass->summary);
  }
  if (s->json)
    vc_answer_in_json(json_pack("{so}", "passes", passes));
  return VC_EXIT_OK;
}

static json_t *program_json(vc_ctx *c, const vc_program *program) {
  return json_pack("{ss si so}", "name", program->name, "instructions", program->instruction_count,
                   "text", vc_json_text(vc_program_text(c, program)));
}

static void show_stage(const vc_stage *stage, const vc_program *program, void *user) {
  optimizer *o = user;
  if (o->s->json) {
    json_t *pass = json_pack("{ss}", "pass", stage->pass->name);
    o->stages = vc_json_append(o->stages, vc_json_join(pass, program_json(o->c, program)));
    return;
  }
  fprintf(stderr, "# after %.*s\n", stage->spelling.length, stage->spelling.start);
  vc_print_program(o->c, program, stderr);
  fputc('\n', stderr);
}

static void transform(optimizer *o, const vc_stage *pipeline) {
  vc_stage_observer observer = {o->s->print_after_all ? show_stage : NULL, o};
  for (int i = 0; i < o->programs.count; i++) {
    vc_program *made = vc_run_pipeline(o->c, o->programs.items[i], pipeline, observer);
    if (made) {
      vc_program_free(o->programs.items[i]);
      o->programs.items[i] = made;
    }
  }
}

static void print_programs(FILE *stream, void *user) {
  const optimizer *o = user;
  for (int i = 0; i < o->programs.count; i++) {
    fputs(i > 0 ? "\n" : "", stream);
    vc_print_program(o->c, o->programs.items[i], stream);
  }
}

/* `failure` is that of a pass, if there is one. It leaves no function to show. */
static void answer_in_json(const optimizer *o, const vc_error *failure) {
  json_t *functions = json_array();
  for (int i = 0; !failure->kind && i < o->programs.count; i++)
    functions = vc_json_append(functions, program_json(o->c, o->programs.items[i]));
  vc_require_no_error(o->c);
  vc_answer_in_json(json_pack("{so so* sO*}", "functions", functions, "error",
                              failure->kind ? vc_json_text(failure->message) : NULL, "stages",
                              o->s->print_after_all ? o->stages : NULL));
}

static vc_exit report(optimizer *o) {
  const char *output = o->s->output;
  vc_error error, failure = vc_take_error(o->c);
  if (failure.kind)
    vc_complain(failure.message);
  else if (output && strcmp(output, "-") != 0)
    vc_require(vc_write_file(output, print_programs, o, &error), &error);
  else if (!o->s->json)
    print_programs(stdout, o);
  if (o->s->json)
    answer_in_json(o, &failure);
  vc_require_no_error(o->c);
  return failure.kind ? VC_EXIT_FOUND : VC_EXIT_OK;
}

static bool has_one_function(vc_ctx *c, const char *path) {
  vc_programs all = vc_load_programs(c, path);
  vc_programs_free(all);
  return all.count <= 1;
}

/* The result may take the place of the input, if it has all of its functions. */
static void list_files(const settings *s, vc_ctx *c, const char *operand, bool takes_one) {
  const char *path = vc_file_of_operand(operand);
  const char *source = strcmp(path, "-") == 0 ? "/dev/stdin" : path;
  if (takes_one && s->output && vc_are_one_file(s->output, source) && !has_one_function(c, source))
    vc_list_input("the input, whose other functions would be lost,", source);
  vc_list_plugins(&s->library.plugins);
  vc_list_output("--output", s->output, VC_PROGRAM_FILE);
}

static vc_exit optimize(const settings *s, vc_ctx *c, const char *path) {
  const vc_stage *pipeline;
  vc_require(vc_parse_pipeline(c, s->pipelines.count ? s->pipelines.items[0] : "", &pipeline),
             &c->error);
  int saved_output = vc_divert_output();
  bool takes_one = s->function || vc_names_function(path);
  list_files(s, c, path, takes_one);
  optimizer o = {s, c, vc_load_functions(c, path, s->function), json_array()};
  vc_require_no_error(c);
  transform(&o, pipeline);
  vc_restore_output(saved_output);
  vc_exit status = report(&o);
  json_decref(o.stages);
  return status;
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {0};
  const vc_option options[] = {
      {"passes", "PIPELINE", "the passes to run, with commas between (default: none)",
       .words = &s.pipelines},
      {"function", "NAME", "which function (default: all)", .text = &s.function},
      {"print-after-all", NULL, "show the program after each pass, on standard error",
       .flag = &s.print_after_all},
      {"output", "FILE", "where the result goes (default: standard output)", .text = &s.output,
       .letter = 'o'},
      {"list-passes", NULL, "list the passes and their options", .flag = &s.list_passes},
      VC_PLUGIN_OPTION(&s.library.plugins),
      VC_JSON_OPTION(&s.json),
  };
  vc_parse_options(invocation, options, VC_LENGTH(options));
  if (s.pipelines.count > 1)
    vc_cannot_run("give --passes once, with commas between the passes");
  if (!s.list_passes && invocation->argument_count != 1)
    vc_cannot_run("opt takes one .vc file, not %d%s", invocation->argument_count,
                  invocation->argument_count ? "; a pipeline with spaces needs quotes" : "");
  vc_ctx *c = vc_open_library(&s.library);
  return s.list_passes ? list_passes(&s, c) : optimize(&s, c, invocation->arguments[0]);
}

const vc_command vc_opt_command = {
    .name = "opt",
    .operands = "FILE",
    .summary = "run passes such as vmap on a program, and print the result",
    .examples = "  vmapcheck opt model.vc --passes 'vmap(in_dims=[0, None], batch_size=8)'\n"
                "  vmapcheck opt model.vc --passes 'decompose, cse, dce' --print-after-all\n"
                "  vmapcheck opt --list-passes\n",
    .run = run,
};
