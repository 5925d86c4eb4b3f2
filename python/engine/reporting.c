#include "reporting.h"

#include <stdlib.h>

#include "arrays.h"
#include "base/output_file.h"

static PyObject *input_error;

bool vc_add_input_error(PyObject *module) {
  input_error = PyErr_NewException("vmapcheck._engine.InputError", PyExc_ValueError, NULL);
  return PyModule_AddObjectRef(module, "InputError", input_error) == 0;
}

bool vc_raise(const vc_error *error) {
  PyObject *type = error->kind == VC_ERROR_RESOURCE ? PyExc_OSError : input_error;
  return !PyErr_Occurred() && PyErr_Format(type, "%s", error->message);
}

int vc_read_optional_bytes(PyObject *object, void *text) {
  *(char **)text = NULL;
  return object == Py_None || PyBytes_AsStringAndSize(object, text, NULL) == 0;
}

const char *const *vc_read_words(PyObject *words, vc_arena *memory) {
  Py_ssize_t count = PyTuple_Size(words);
  char **list = count < 0 ? NULL : vc_arena_zeroed(memory, (size_t)(count + 1) * sizeof *list);
  if (!list && !PyErr_Occurred())
    PyErr_NoMemory();
  for (Py_ssize_t i = 0; list && i < count; i++)
    if (PyBytes_AsStringAndSize(PyTuple_GetItem(words, i), &list[i], NULL) != 0)
      return NULL;
  return (const char *const *)list;
}

static bool list_files(vc_file_list *files, const vc_runner_options *options, vc_error *error) {
  return vc_add_input_file(files, "--expect", options->expected.name, error) &&
         vc_add_output_file(files, "--results", options->results_path, VC_RESULTS_FILE, error) &&
         vc_add_output_file(files, "--junit", options->junit_path, VC_OTHER_FILE, error) &&
         vc_add_output_file(files, "--html", options->html_path, VC_OTHER_FILE, error);
}

bool vc_open_python_runner(vc_python_runner *self, vc_runner_options options, PyObject *reporting,
                           bool serves) {
  int (*optional)(PyObject *, void *) = vc_read_optional_bytes;
  bool keeps_results;
  if (!vc_read_fields(reporting, "O&O&O&O&O&O&O&b",
                      VC_NAMES("expect_name", "expect_text", "today", "shard", "results", "junit",
                               "html", "keeps_results"),
                      optional, &options.expected.name, optional, &options.expected.text, optional,
                      &options.today, optional, &options.shard, optional, &options.results_path,
                      optional, &options.junit_path, optional, &options.html_path, &keeps_results))
    return false;
  if (serves)
    options.results_path = options.junit_path = options.html_path = NULL;
  else if (keeps_results && !(options.results_stream = vc_text_stream_open(&self->stored)))
    return PyErr_NoMemory();
  vc_error error;
  return (list_files(&self->files, &options, &error) &&
          vc_runner_open(&self->runner, &options, &error) &&
          (!options.results_path || vc_can_write_file(options.results_path, &error))) ||
         vc_raise(&error);
}

void vc_close_python_runner(vc_python_runner *self) {
  free(vc_text_stream_close(&self->stored));
  vc_file_list_free(&self->files);
  vc_runner_close(&self->runner);
}

PyObject *vc_take_text(char *text, bool is_optional) {
  PyObject *bytes = text          ? PyBytes_FromString(text)
                    : is_optional ? Py_NewRef(Py_None)
                                  : PyErr_NoMemory();
  free(text);
  return bytes;
}

static PyObject *take_stored(vc_text_stream *stored) {
  bool is_kept = stored->stream;
  char *text = vc_text_stream_close(stored);
  *stored = (vc_text_stream){0};
  return vc_take_text(text, !is_kept);
}

static PyObject *word_item(const void *words, int index) {
  return PyBytes_FromString(((const char *const *)words)[index]);
}

static PyObject *tuple_of_words(const char *const *words) {
  int count = 0;
  while (words && words[count])
    count++;
  return vc_tuple_of(word_item, words, count);
}

/* A report that fails must not cost the others, which took a whole run. */
PyObject *vc_python_conclusion(vc_python_runner *self, char *text) {
  const vc_runner *runner = &self->runner;
  vc_error why = {0}, junit = {0}, html = {0};
  vc_run_status status = vc_runner_status(runner, &why);
  const char *unwritten[3] = {NULL};
  int count = 0;
  if (!vc_runner_write_junit(runner, &junit))
    unwritten[count++] = junit.message;
  if (!vc_runner_write_html(runner, NULL, &html))
    unwritten[count] = html.message;
  return Py_BuildValue(
      "{sN sN sN sy sN sN sN}", "json", vc_take_text(vc_runner_json_text(runner), false), "text",
      vc_take_text(text ? text : vc_runner_text(runner, vc_terminal_on(stdout)), false),
      "has_failed", PyBool_FromLong(status == VC_RUN_FAILED), "why_empty", why.message, "unwritten",
      tuple_of_words(unwritten), "stored", take_stored(&self->stored), "replay",
      tuple_of_words(runner->subjects.replay));
}
