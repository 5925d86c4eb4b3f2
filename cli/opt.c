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
  vc_words plugins;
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
  return s->json ? vc_answer_in_json(json_pack("{so}", "passes", passes), VC_EXIT_OK) : VC_EXIT_OK;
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

/* Takes over `document`. */
static vc_exit answer(const optimizer *o, json_t *document, vc_exit status) {
  if (o->s->print_after_all)
    document = vc_json_join(document, json_pack("{sO}", "stages", o->stages));
  return vc_answer_in_json(document, status);
}

static vc_exit report_failure(const optimizer *o) {
  vc_error error = vc_take_error(o->c);
  vc_cannot_run("%s", error.message);
  if (!o->s->json)
    return VC_EXIT_FOUND;
  return answer(o, json_pack("{s[] so}", "functions", "error", vc_json_text(error.message)),
                VC_EXIT_FOUND);
}

static vc_exit report(optimizer *o) {
  const char *output = o->s->output;
  vc_error error;
  if (output && strcmp(output, "-") != 0) {
    if (!vc_write_file(output, print_programs, o, &error))
      vc_fail_with(o->c, &error);
  } else if (!o->s->json) {
    print_programs(stdout, o);
  }
  json_t *functions = o->s->json ? json_array() : NULL;
  for (int i = 0; functions && i < o->programs.count; i++)
    functions = vc_json_append(functions, program_json(o->c, o->programs.items[i]));
  if (vc_failed(o->c)) {
    json_decref(functions);
    return vc_cannot_run_for(o->c);
  }
  return o->s->json ? answer(o, json_pack("{so}", "functions", functions), VC_EXIT_OK) : VC_EXIT_OK;
}

static bool has_one_function(vc_ctx *c, const char *path) {
  vc_programs all = vc_load_programs(c, path);
  vc_programs_free(all);
  return all.count <= 1;
}

/* The result may take the place of the input, if it has all of its functions. */
static bool loses_no_file(const settings *s, vc_ctx *c, const char *operand, bool takes_one) {
  vc_files files = {0};
  vc_path path = vc_file_of_operand(operand);
  const char *source = strcmp(path.text, "-") == 0 ? "/dev/stdin" : path.text;
  if (takes_one && s->output && vc_are_one_file(s->output, source) && !has_one_function(c, source))
    vc_list_input(&files, "the input, whose other functions would be lost,", source);
  vc_list_plugins(&files, &s->plugins);
  vc_list_output(&files, "--output", s->output, VC_PROGRAM_FILE);
  return vc_no_file_is_lost(&files);
}

static vc_exit optimize(const settings *s, vc_ctx *c, const char *path) {
  const vc_stage *pipeline;
  if (!vc_parse_pipeline(c, s->pipelines.count ? s->pipelines.items[0] : "", &pipeline))
    return vc_cannot_run_for(c);
  int saved_output = vc_divert_output();
  bool takes_one = s->function || vc_names_function(path);
  if (!loses_no_file(s, c, path, takes_one)) {
    vc_restore_output(saved_output);
    return VC_EXIT_CANNOT_RUN;
  }
  vc_program *named = s->function ? vc_load_program(c, path, s->function)
                      : takes_one ? vc_load_operand(c, path)
                                  : NULL;
  optimizer o = {s, c, takes_one ? (vc_programs){&named, 1} : vc_load_programs(c, path),
                 json_array()};
  bool loaded = !vc_failed(c);
  transform(&o, pipeline);
  vc_restore_output(saved_output);
  vc_exit status = !loaded ? vc_cannot_run_for(c) : vc_failed(c) ? report_failure(&o) : report(&o);
  json_decref(o.stages);
  vc_program_free(named);
  if (!takes_one)
    vc_programs_free(o.programs);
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
      VC_PLUGIN_OPTION(&s.plugins),
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  if (s.pipelines.count > 1)
    return vc_cannot_run("give --passes once, with commas between the passes");
  if (!s.list_passes && invocation->argument_count != 1)
    return vc_cannot_run("opt takes one .vc file, not %d%s", invocation->argument_count,
                         invocation->argument_count ? "; a pipeline with spaces needs quotes" : "");
  vc_ctx *c = vc_open_context(&s.plugins);
  if (!c)
    return VC_EXIT_CANNOT_RUN;
  vc_exit status = s.list_passes ? list_passes(&s, c) : optimize(&s, c, invocation->arguments[0]);
  vc_close_context(c);
  return status;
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
