/* vmapcheck._engine: the engine alone, with no tensor runtime, BLAS or OpenMP. */
#include "process.h"
#include "reporting.h"
#include "stored.h"
#include "subject.h"
#include "watch.h"

#include <stdlib.h>

#include "arrays.h"
#include "base/clock.h"
#include "base/common.h"
#include "base/error.h"
#include "base/hash.h"
#include "verify/case/case_id.h"
#include "verify/report/progress.h"
#include "verify/workers/shared.h"

enum {
  /* After a crash, a new worker runs the cases before it again. */
  MOST_CRASHES = 6,
  GROWTH_MIB = 1024,
  STARTUP_SECONDS = 60,
  /* Positions to try on each dimension but the first, where cases are costly. */
  SHORT_SWEEP = 4,
};

static const double seconds_before_progress = 0.5;

typedef struct {
  vc_python_runner host;
  vc_subjects source;
  vc_build build;     /* the framework, by its release */
  const char *replay; /* the id of the one case to run, or NULL */
  const char *left_out[VC_DIMENSION_COUNT + 1];
  vc_python_subject *subjects;
  vc_progress_bar bar;
  PyObject *workers; /* a _engine.Workers, or None */
} session;

/* What the workers have printed must not land on the bar. */
static void attend_to_workers(session *s) {
  PyObject *has_output = PyObject_CallMethod(s->workers, "attend", NULL);
  if (has_output == Py_True) {
    vc_erase_progress(&s->bar);
    Py_DecRef(PyObject_CallMethod(s->workers, "relay", NULL));
  }
  Py_XDECREF(has_output);
}

/* The supervisor lets other threads run while it waits, so its callbacks take the lock again. */
static bool is_interrupted(void *user) {
  session *s = user;
  PyGILState_STATE lock = PyGILState_Ensure();
  if (!PyErr_Occurred() && PyErr_CheckSignals() == 0 && s->workers != Py_None)
    attend_to_workers(s);
  bool interrupted = PyErr_Occurred();
  PyGILState_Release(lock);
  return interrupted;
}

/* Gives the worker's id, or else 0 with an exception set, which ends the run as interrupted. */
static pid_t launch_by(const session *s, const char *method, vc_worker_ticket ticket) {
  PyGILState_STATE lock = PyGILState_Ensure();
  PyObject *answer = PyErr_Occurred()
                         ? NULL
                         : PyObject_CallMethod(s->workers, method, "iii", ticket.shared,
                                               ticket.results, ticket.slot);
  int number = answer ? (int)PyLong_AsLong(answer) : 0;
  Py_XDECREF(answer);
  PyGILState_Release(lock);
  return number;
}

static pid_t launch(const vc_tasks *tasks, vc_worker_ticket ticket, void *user) {
  return launch_by(user, "launch", ticket);
}

static pid_t launch_fresh(const vc_tasks *tasks, vc_worker_ticket ticket, void *user) {
  return launch_by(user, "launch_fresh", ticket);
}

static int reap(pid_t worker, vc_phrase *last_words, void *user) {
  const session *s = user;
  PyGILState_STATE lock = PyGILState_Ensure();
  PyObject *answer = PyErr_Occurred() ? NULL : PyObject_CallMethod(s->workers, "reap", "i", worker);
  int status = 0;
  const char *words;
  if (answer && PyArg_ParseTuple(answer, "is", &status, &words))
    *last_words = vc_spell("%s", words);
  Py_XDECREF(answer);
  PyGILState_Release(lock);
  return status;
}

static void draw_progress(const vc_progress *progress, double share, void *user) {
  vc_draw_progress(progress, share, &((session *)user)->bar);
}

static bool open_runner(session *s, PyObject *keywords, bool serves) {
  vc_runner_options *options =
      &(vc_runner_options){.dimensions_left_out = s->left_out,
                           .seed_is_given = true,
                           .most_crashes = MOST_CRASHES,
                           .workers = {.launch = launch,
                                       .launch_fresh = launch_fresh,
                                       .reap = reap,
                                       .startup = STARTUP_SECONDS,
                                       .memory_limit = VC_PYTHON_MEMORY_MIB,
                                       .most_growth = GROWTH_MIB,
                                       .is_interrupted = is_interrupted,
                                       .user = s}};
  vc_worker_options *workers = &options->workers;
  PyObject *left_out, *reporting, *command, *known_ops;
  bool shows_progress;
  if (!vc_read_fields(keywords, "slbO!ldbbbddO!O&OOs",
                      VC_NAMES("profile", "seed", "no_fallback", "left_out", "workers", "timeout",
                               "is_estimate", "survey", "progress", "time_limit", "began",
                               "reporting", "replay", "command", "known_ops", "release"),
                      &options->profile, &options->seed, &options->no_fallback, &PyTuple_Type,
                      &left_out, &workers->workers, &workers->timeout, &workers->is_estimate,
                      &options->survey, &shows_progress, &options->time_limit, &options->began,
                      &PyDict_Type, &reporting, vc_read_optional_bytes, &s->replay, &command,
                      &known_ops, &s->build.name))
    return false;
  for (int i = 0; i < PyTuple_Size(left_out) && i < VC_DIMENSION_COUNT; i++)
    if (!(s->left_out[i] = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(left_out, i), NULL)))
      return false;
  options->must_compare = !options->survey;
  workers->in_process = workers->workers == 0;
  workers->workers = vc_smaller(workers->workers, VC_MOST_WORKERS);
  workers->progress = shows_progress ? draw_progress : NULL;
  s->build.digest = vc_hash_text(VC_EMPTY_HASH, s->build.name);
  vc_arena *memory = &s->host.runner.memory;
  return vc_open_python_runner(&s->host, *options, reporting, serves) &&
         (s->source.replay = vc_read_words(command, memory)) &&
         (s->source.op_names = vc_read_words(known_ops, memory));
}

static void fill_task(void *user, int index, vc_task *task) {
  vc_python_subject *subject = &((session *)user)->subjects[index];
  subject->profile = *task->profile;
  if (subject->costly && task->profile != &vc_profiles[VC_PROFILE_EXHAUSTIVE]) {
    subject->profile.sweep = SHORT_SWEEP;
    subject->profile.shrinks_by_halves = true;
  }
  task->subject = &subject->subject;
  task->profile = &subject->profile;
}

/* The command has all that decides the samples. */
static uint64_t digest(void *user, int index) {
  uint64_t hash = VC_EMPTY_HASH;
  for (const char *const *word = ((session *)user)->source.replay; *word; word++)
    hash = vc_hash_text(hash, *word);
  return hash;
}

/* The session starts as all zeros, and is to be closed either way. */
static bool open_session(session *s, PyObject *subjects, PyObject *keywords, bool serves) {
  s->source =
      (vc_subjects){.fill_task = fill_task, .self = s, .digest = digest, .builds = &s->build};
  if (!open_runner(s, keywords, serves))
    return false;
  s->subjects = PyMem_Calloc((size_t)PyList_Size(subjects), sizeof *s->subjects);
  if (!s->subjects)
    return PyErr_NoMemory();
  for (int i = 0; i < PyList_Size(subjects); i++)
    if (!vc_python_subject_init(&s->subjects[s->source.count++], PyList_GetItem(subjects, i)))
      return false;
  vc_error error;
  return s->replay || vc_runner_make_tasks(&s->host.runner, &s->source, &error) || vc_raise(&error);
}

static void close_session(session *s) {
  vc_close_python_runner(&s->host);
  for (int i = 0; i < s->source.count; i++)
    vc_python_subject_clear(&s->subjects[i]);
  PyMem_Free(s->subjects);
}

static PyObject *run_session(session *s) {
  vc_runner *runner = &s->host.runner;
  vc_error error;
  PyThreadState *waiting = runner->options.workers.in_process ? NULL : PyEval_SaveThread();
  bool ran = vc_runner_run(runner, &error);
  if (waiting)
    PyEval_RestoreThread(waiting);
  vc_erase_progress(&s->bar);
  /* What a long survey has found so far is worth having. */
  if (ran && runner->options.survey && runner->findings.interrupted &&
      PyErr_ExceptionMatches(PyExc_KeyboardInterrupt))
    PyErr_Clear();
  if (!ran && !PyErr_Occurred())
    PyErr_Format(PyExc_RuntimeError, "%s", error.message);
  return PyErr_Occurred() ? NULL : vc_python_conclusion(&s->host, NULL);
}

static bool find_subject(const session *s, int *index, vc_error *error) {
  vc_substring name = {s->replay, (int)vc_case_id_name_length(s->replay)};
  for (*index = 0; *index < s->source.count; ++*index)
    if (vc_substring_is(name, s->subjects[*index].subject.name))
      return true;
  return vc_error_set(error, VC_ERROR_ARGUMENT,
                      "bad case id: it is of '%.*s', which is not being checked; it should begin "
                      "like %s/f32/s0/",
                      (int)vc_smaller(name.length, 200), name.start, s->subjects->subject.name);
}

static PyObject *replay_session(session *s) {
  vc_runner *runner = &s->host.runner;
  vc_error error;
  int index;
  bool ran = find_subject(s, &index, &error) &&
             vc_runner_replay(runner, &s->source, index, s->replay, NULL, &error);
  char *text = ran ? vc_runner_text(runner, vc_terminal_on(stdout)) : NULL;
  if (!PyErr_Occurred() && ((ran && vc_runner_record_replay(runner, &error)) || vc_raise(&error)))
    return vc_python_conclusion(&s->host, text);
  free(text);
  return NULL;
}

static PyObject *run(PyObject *module, PyObject *args, PyObject *keywords) {
  session s = {.bar = {.terminal = vc_terminal_on(stderr),
                       .hidden_until = vc_now() + seconds_before_progress}};
  PyObject *subjects, *conclusion = NULL;
  if (!PyArg_ParseTuple(args, "O!O", &PyList_Type, &subjects, &s.workers))
    return NULL;
  if (open_session(&s, subjects, keywords, false))
    conclusion = s.replay ? replay_session(&s) : run_session(&s);
  close_session(&s);
  return conclusion;
}

static PyObject *serve(PyObject *module, PyObject *args, PyObject *keywords) {
  session s = {0};
  PyObject *subjects;
  vc_worker_ticket ticket;
  if (!PyArg_ParseTuple(args, "O!iii", &PyList_Type, &subjects, &ticket.shared, &ticket.results,
                        &ticket.slot))
    return NULL;
  bool opened = open_session(&s, subjects, keywords, true);
  int status = opened ? vc_serve(&s.host.runner.tasks, ticket) : EXIT_FAILURE;
  close_session(&s);
  return PyErr_Occurred() ? NULL : PyLong_FromLong(status);
}

static const char *dimension_name(int index) { return vc_dimension_name((vc_dimension)index); }

static const char *dtype_name(int index) { return vc_dtype_name((vc_dtype)index); }

static const char *profile_name(int index) { return vc_profiles[index].name; }

static bool add_names(PyObject *module, const char *title, const char *(*name_of)(int), int count) {
  PyObject *names = PyTuple_New(count);
  for (int i = 0; names && i < count && !PyErr_Occurred(); i++)
    PyTuple_SetItem(names, i, PyUnicode_FromString(name_of(i)));
  bool added = !PyErr_Occurred() && PyModule_AddObjectRef(module, title, names) == 0;
  Py_XDECREF(names);
  return added;
}

static bool add_kinds(PyObject *module) {
  PyObject *kinds = PyDict_New();
  for (vc_verdict verdict = VC_FAIL_VALUES; kinds && verdict < VC_VERDICT_COUNT; verdict++) {
    PyObject *group = PyUnicode_FromString(vc_verdict_group(verdict));
    if (!group || PyDict_SetItemString(kinds, vc_verdict_name(verdict), group) != 0)
      Py_CLEAR(kinds);
    Py_XDECREF(group);
  }
  bool added = PyModule_AddObjectRef(module, "KINDS", kinds) == 0;
  Py_XDECREF(kinds);
  return added;
}

static bool add_domain_bits(PyObject *module) {
  PyObject *bits = Py_BuildValue(
      "{si si si si si si si si si si si si si si si si}", "positive", VC_DOMAIN_POSITIVE,
      "nonzero", VC_DOMAIN_NONZERO, "range", VC_DOMAIN_RANGE, "index", VC_DOMAIN_INDEX, "distinct",
      VC_DOMAIN_DISTINCT, "sorted", VC_DOMAIN_SORTED, "symmetric", VC_DOMAIN_SYMMETRIC, "lower",
      VC_DOMAIN_LOWER, "upper", VC_DOMAIN_UPPER, "positive_definite", VC_DOMAIN_POSITIVE_DEFINITE,
      "invertible", VC_DOMAIN_INVERTIBLE, "drawn", VC_DOMAIN_DRAWN, "refined", VC_DOMAIN_REFINED,
      "formed", VC_DOMAIN_FORMED, "whole", VC_DOMAIN_WHOLE, "tentative", VC_DOMAIN_TENTATIVE);
  bool added = PyModule_AddObjectRef(module, "DOMAIN_BITS", bits) == 0;
  Py_XDECREF(bits);
  return added;
}

PyMODINIT_FUNC PyInit__engine(void);
PyMODINIT_FUNC PyInit__engine(void) {
  static PyMethodDef methods[] = {
      {"run", (PyCFunction)(void (*)(void))run, METH_VARARGS | METH_KEYWORDS, NULL},
      {"serve", (PyCFunction)(void (*)(void))serve, METH_VARARGS | METH_KEYWORDS, NULL},
      {"read_expectations", vc_python_read_expectations, METH_VARARGS, NULL},
      {"require_writable", vc_python_require_writable, METH_O, NULL},
      {"merge", vc_python_merge, METH_VARARGS, NULL},
      {"suggest", vc_python_suggest, METH_VARARGS, NULL},
      {"plots", vc_python_plots, METH_VARARGS, NULL},
      {"fingerprints", vc_python_fingerprints, METH_VARARGS, NULL},
      {"memory_file", vc_python_memory_file, METH_NOARGS, NULL},
      {"memory", vc_python_memory, METH_NOARGS, NULL},
      {"limit_passed", vc_python_limit_passed, METH_VARARGS, NULL},
      {"usable_cores", vc_python_usable_cores, METH_NOARGS, NULL},
      {"unbound_cores", vc_python_unbound_cores, METH_NOARGS, NULL},
      {"unbind_from_place", vc_python_unbind_from_place, METH_NOARGS, NULL},
      {"contents_of", vc_python_contents_of, METH_O, NULL},
      {"still_hold", vc_python_still_hold, METH_VARARGS, NULL},
      {"same_bytes", vc_python_same_bytes, METH_VARARGS, NULL},
      {NULL, NULL, 0, NULL},
  };
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "vmapcheck._engine",
                                   .m_methods = methods};
  PyObject *module = PyModule_Create(&definition);
  if (module && !(add_names(module, "AXES", dimension_name, VC_DIMENSION_COUNT) &&
                  add_names(module, "DTYPES", dtype_name, VC_DTYPE_COUNT) &&
                  add_names(module, "PROFILES", profile_name, VC_PROFILE_COUNT) &&
                  add_domain_bits(module) && add_kinds(module) && vc_add_input_error(module) &&
                  PyModule_AddIntConstant(module, "NO_ALIAS", VC_NO_ALIAS) == 0 &&
                  PyModule_AddIntConstant(module, "ANY_ALIAS", VC_ANY_ALIAS) == 0 &&
                  PyModule_AddStringConstant(module, "VERSION", VC_VERSION) == 0))
    Py_CLEAR(module);
  return module;
}
