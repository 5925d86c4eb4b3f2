#include "stored.h"

#include <stdlib.h>
#include <string.h>

#include "arrays.h"
#include "base/text_stream.h"
#include "reporting.h"
#include "verify/report/html/page.h"
#include "verify/report/proposals.h"
#include "verify/runner/suggester.h"

PyObject *vc_python_read_expectations(PyObject *module, PyObject *args) {
  const char *path;
  if (!PyArg_ParseTuple(args, "y", &path))
    return NULL;
  vc_text_file file;
  vc_expectations expectations = {0};
  vc_error error;
  bool is_read = (vc_text_file_read(&file, path, &error) &&
                  vc_parse_expectations(&expectations, file.name, file.text, vc_today(), &error)) ||
                 vc_raise(&error);
  PyObject *answer = is_read ? Py_BuildValue("yy", file.name, file.text) : NULL;
  vc_expectations_free(&expectations);
  vc_text_file_free(&file);
  return answer;
}

PyObject *vc_python_require_writable(PyObject *module, PyObject *reporting) {
  vc_python_runner self = {0};
  bool is_writable = vc_open_python_runner(&self, (vc_runner_options){0}, reporting, false);
  vc_close_python_runner(&self);
  return is_writable ? Py_NewRef(Py_None) : NULL;
}

/* The file is to be freed either way. */
static bool read_source(PyObject *source, vc_text_file *file) {
  const char *name, *text;
  vc_error error;
  *file = (vc_text_file){0};
  if (!PyArg_ParseTuple(source, "yO&", &name, vc_read_optional_bytes, &text))
    return false;
  if (!text)
    return vc_text_file_read(file, name, &error) || vc_raise(&error);
  file->name = name;
  file->text = file->rest = strdup(text);
  return file->text || PyErr_NoMemory();
}

static bool list_sources(vc_file_list *files, PyObject *sources) {
  for (Py_ssize_t i = 0; i < PyList_Size(sources); i++) {
    const char *name, *text;
    vc_error error;
    if (!PyArg_ParseTuple(PyList_GetItem(sources, i), "yO&", &name, vc_read_optional_bytes, &text))
      return false;
    if (!text && !vc_add_input_file(files, "an operand", name, &error))
      return vc_raise(&error);
  }
  return true;
}

static bool add_sources(vc_results *results, PyObject *sources) {
  vc_error error;
  bool is_well = true;
  for (Py_ssize_t i = 0; is_well && i < PyList_Size(sources); i++) {
    vc_text_file file;
    is_well = read_source(PyList_GetItem(sources, i), &file) &&
              (vc_results_add(results, &file, &error) || vc_raise(&error));
    vc_text_file_free(&file);
  }
  return is_well && (vc_results_require_all(results, &error) || vc_raise(&error));
}

static bool apply_rulings(vc_tasks tasks, PyObject *rulings) {
  for (int i = 0; i < tasks.count && i < PyList_Size(rulings); i++) {
    unsigned long long warnings, waived;
    if (!PyArg_ParseTuple(PyList_GetItem(rulings, i), "KK", &warnings, &waived))
      return false;
    ((vc_task *)tasks.items)[i].rulings = (vc_rulings){warnings, waived};
  }
  return true;
}

static PyObject *entries_of(const vc_proposals *proposals, bool is_for_output) {
  vc_text_stream text;
  if (vc_text_stream_open(&text))
    (is_for_output ? vc_write_proposals_for_output : vc_write_proposals)(text.stream, proposals);
  return vc_take_text(vc_text_stream_close(&text), false);
}

static PyObject *remarks_of(const vc_suggester *suggester) {
  vc_text_stream text;
  vc_terminal terminal = vc_terminal_on(stderr);
  if ((terminal.stream = vc_text_stream_open(&text))) {
    vc_show_gaps_in_suggestions(&terminal, suggester);
    vc_show_caveats(&terminal, &suggester->proposals);
  }
  return vc_take_text(vc_text_stream_close(&text), false);
}

static PyObject *suggestions_for(const vc_findings *findings) {
  vc_proposals proposals = {.is_narrow = true};
  bool is_whole = vc_propose_for_findings(&proposals, findings, false);
  vc_settle_proposals(&proposals);
  PyObject *entries = is_whole ? entries_of(&proposals, false) : PyErr_NoMemory();
  vc_proposals_free(&proposals);
  return entries;
}

static PyObject *conclude_merge(vc_python_runner *self, const char *caption) {
  const vc_runner *runner = &self->runner;
  return Py_BuildValue(
      "NNN", vc_python_conclusion(self, NULL), suggestions_for(&runner->findings),
      vc_take_text(caption ? vc_runner_html_section(runner, caption) : NULL, !caption));
}

PyObject *vc_python_merge(PyObject *module, PyObject *args) {
  PyObject *sources, *reporting, *rulings;
  const char *caption;
  if (!PyArg_ParseTuple(args, "O!O!O!O&", &PyList_Type, &sources, &PyDict_Type, &reporting,
                        &PyList_Type, &rulings, vc_read_optional_bytes, &caption))
    return NULL;
  if (PyList_Size(sources) == 0)
    return PyErr_Format(PyExc_ValueError, "there are no results to merge");
  vc_python_runner self = {0};
  vc_runner *runner = &self.runner;
  vc_error error;
  bool is_merged = list_sources(&self.files, sources) &&
                   vc_open_python_runner(&self, (vc_runner_options){0}, reporting, false) &&
                   add_sources(&runner->results, sources) &&
                   apply_rulings(runner->results.header.tasks, rulings) &&
                   (vc_runner_merge(runner, &error) || vc_raise(&error));
  PyObject *answer = is_merged ? conclude_merge(&self, caption) : NULL;
  vc_close_python_runner(&self);
  return answer;
}

PyObject *vc_python_plots(PyObject *module, PyObject *args) {
  char *json;
  const char *caption;
  if (!PyArg_ParseTuple(args, "yy", &json, &caption))
    return NULL;
  vc_timings timings = {0};
  vc_error error;
  bool is_read =
      vc_timings_parse(&timings, &(vc_text_file){.name = "the timings", .rest = json}, &error) ||
      vc_raise(&error);
  vc_text_stream text;
  if (is_read && vc_text_stream_open(&text))
    vc_write_plots_section(text.stream, &timings, caption);
  vc_timings_free(&timings);
  return is_read ? vc_take_text(vc_text_stream_close(&text), false) : NULL;
}

static bool suggest(vc_suggester *suggester, const char *const *paths, const char *ops_path,
                    vc_error *error) {
  vc_text_file file = {0};
  bool is_well = ops_path ? vc_text_file_read(&file, ops_path, error) &&
                                vc_suggest_among_listed(suggester, &file, error)
                          : vc_suggest_among(suggester, (const char *const[]){NULL}, error);
  vc_text_file_free(&file);
  for (; is_well && *paths; paths++) {
    is_well =
        vc_text_file_read(&file, *paths, error) && vc_suggest_for_file(suggester, &file, error);
    vc_text_file_free(&file);
  }
  return is_well && vc_finish_suggesting(suggester, error);
}

static PyObject *json_of(const vc_proposals *proposals) {
  json_t *document = vc_proposals_json(proposals);
  char *text = json_dumps(document, 0);
  json_decref(document);
  return vc_take_text(text, false);
}

PyObject *vc_python_suggest(PyObject *module, PyObject *args) {
  PyObject *words;
  const char *ops_path;
  vc_suggester suggester = {0};
  vc_proposals *proposals = &suggester.proposals;
  if (!PyArg_ParseTuple(args, "O!O&b", &PyTuple_Type, &words, vc_read_optional_bytes, &ops_path,
                        &proposals->is_narrow))
    return NULL;
  vc_arena memory = {0};
  const char *const *paths = vc_read_words(words, &memory);
  vc_error error;
  PyObject *answer = NULL;
  if (paths && (suggest(&suggester, paths, ops_path, &error) || vc_raise(&error))) {
    vc_settle_proposals(proposals);
    answer = Py_BuildValue("NNN", entries_of(proposals, true), json_of(proposals),
                           remarks_of(&suggester));
  }
  vc_suggester_free(&suggester);
  vc_arena_free(&memory);
  return answer;
}
