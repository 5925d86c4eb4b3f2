/* vmapcheck._engine: the engine alone, with no tensor runtime, BLAS or OpenMP. */
#include "subject.h"

#include <errno.h>
#include <stdlib.h>

#include "base/cores.h"
#include "verify/report/findings.h"
#include "verify/report/progress.h"
#include "verify/workers/process.h"
#include "verify/workers/run.h"

enum {
  /* A crash costs a fresh interpreter, which takes seconds to import its framework. */
  MOST_CRASHES = 6,
  STARTUP_SECONDS = 60,
  /* Positions to try on each dimension but the first, where cases are costly. */
  SHORT_SWEEP = 4,
};

typedef struct {
  vc_python_subject *subjects;
  vc_task *tasks;
  vc_run job;
  vc_progress_bar bar;
  PyObject *launch;
} session;

/* From Settings.for_engine(). */
static bool read_settings(session *s, PyObject *settings, vc_task *task, unsigned *left_out) {
  int profile;
  unsigned long long seed;
  long long memory_limit;
  int flags[3];
  if (!PyArg_ParseTuple(settings, "iKIidLppp", &profile, &seed, left_out, &s->job.workers,
                        &s->job.timeout, &memory_limit, &flags[0], &flags[1], &flags[2]))
    return false;
  s->job.memory_limit = memory_limit;
  s->job.progress = flags[2] ? vc_draw_progress : NULL;
  *task = (vc_task){.suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE],
                    .profile = &vc_profiles[(unsigned)profile % VC_PROFILE_COUNT],
                    .seed = seed,
                    .no_fallback = flags[0],
                    .survey = flags[1],
                    .must_compare = !flags[1],
                    .most_crashes = MOST_CRASHES};
  return true;
}

static vc_task task_for(vc_python_subject *subject, vc_task task) {
  subject->profile = *task.profile;
  if (subject->costly && task.profile != &vc_profiles[VC_PROFILE_EXHAUSTIVE]) {
    subject->profile.sweep = SHORT_SWEEP;
    subject->profile.shrinks_by_halves = true;
  }
  task.subject = &subject->subject;
  task.profile = &subject->profile;
  return task;
}

/* It is to be closed either way. */
static bool open_session(session *s, PyObject *subjects, PyObject *settings) {
  *s = (session){.bar = {.terminal = vc_terminal_on(stderr)}};
  vc_task task;
  unsigned left_out;
  if (!read_settings(s, settings, &task, &left_out))
    return false;
  Py_ssize_t count = PyList_Size(subjects);
  if (count < 1)
    return PyErr_Format(PyExc_ValueError, "there is nothing to check");
  s->subjects = PyMem_Calloc((size_t)count, sizeof *s->subjects);
  s->job.tasks.items = s->tasks = PyMem_Calloc((size_t)count, sizeof *s->tasks);
  if (!s->subjects || !s->tasks)
    return PyErr_NoMemory();
  for (int i = 0; i < count; i++) {
    s->job.tasks.count++;
    if (!vc_python_subject_init(&s->subjects[i], PyList_GetItem(subjects, i)))
      return false;
    s->subjects[i].subject.dimensions_left_out |= left_out;
    s->tasks[i] = task_for(&s->subjects[i], task);
  }
  return true;
}

static void close_session(session *s) {
  for (int i = 0; i < s->job.tasks.count; i++)
    vc_python_subject_clear(&s->subjects[i]);
  PyMem_Free(s->subjects);
  PyMem_Free(s->tasks);
}

/* The supervisor lets other threads run while it waits, so its callbacks take the lock again. */
static bool is_interrupted(void *user) {
  PyGILState_STATE lock = PyGILState_Ensure();
  bool interrupted = PyErr_Occurred() || PyErr_CheckSignals() != 0;
  PyGILState_Release(lock);
  return interrupted;
}

static pid_t start_interpreter(const session *s, vc_worker_ticket ticket) {
  PyGILState_STATE lock = PyGILState_Ensure();
  PyObject *started =
      PyObject_CallFunction(s->launch, "iii", ticket.shared, ticket.results, ticket.seat);
  pid_t pid = started ? (pid_t)PyLong_AsLong(started) : -1;
  Py_XDECREF(started);
  PyGILState_Release(lock);
  return pid;
}

/* A new program inherits this thread's cores, and could not tell OpenMP's choice from a user's. */
static pid_t launch(const vc_tasks *tasks, vc_worker_ticket ticket, void *user) {
  cpu_set_t own;
  cpu_set_t unbound = vc_unbound_cores();
  bool moved = sched_getaffinity(0, sizeof own, &own) == 0 && !CPU_EQUAL(&own, &unbound) &&
               sched_setaffinity(0, sizeof unbound, &unbound) == 0;
  pid_t pid = start_interpreter(user, ticket);
  if (moved)
    sched_setaffinity(0, sizeof own, &own);
  errno = ECHILD;
  return pid;
}

static void draw_progress(const vc_progress *progress, void *user) {
  vc_draw_progress(progress, &((session *)user)->bar);
}

static bool run_job(session *s, vc_findings *findings) {
  vc_run *job = &s->job;
  job->launch = launch;
  job->startup = STARTUP_SECONDS;
  job->is_interrupted = is_interrupted;
  job->progress = job->progress ? draw_progress : NULL;
  job->user = s;
  vc_error error;
  PyThreadState *waiting = job->workers > 0 ? PyEval_SaveThread() : NULL;
  bool ran = vc_run_units(job, findings, &error);
  if (waiting)
    PyEval_RestoreThread(waiting);
  vc_erase_progress(&s->bar);
  /* What a long survey has found so far is worth having. */
  if (ran && s->tasks->survey && findings->interrupted &&
      PyErr_ExceptionMatches(PyExc_KeyboardInterrupt))
    PyErr_Clear();
  if (!ran && !PyErr_Occurred())
    PyErr_SetString(PyExc_RuntimeError, error.message);
  return !PyErr_Occurred();
}

static PyObject *report(const vc_findings *findings) {
  char *text = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  if (!stream)
    return PyErr_NoMemory();
  vc_terminal terminal = vc_terminal_on(stdout);
  terminal.stream = stream;
  vc_show_findings(&terminal, findings, NULL);
  bool written = fclose(stream) == 0;
  json_t *document = vc_findings_json(findings);
  char *json = json_dumps(document, JSON_REAL_PRECISION(6));
  PyObject *both =
      written && json
          ? Py_BuildValue("sN", json, PyUnicode_DecodeUTF8(text, (Py_ssize_t)length, "replace"))
          : PyErr_NoMemory();
  json_decref(document);
  free(json);
  free(text);
  return both;
}

static PyObject *run(PyObject *module, PyObject *args) {
  PyObject *subjects;
  PyObject *settings;
  PyObject *launcher;
  if (!PyArg_ParseTuple(args, "O!O!O", &PyList_Type, &subjects, &PyTuple_Type, &settings,
                        &launcher))
    return NULL;
  session s;
  vc_findings findings = {0};
  bool opened = open_session(&s, subjects, settings);
  s.launch = launcher;
  PyObject *result = opened && run_job(&s, &findings) ? report(&findings) : NULL;
  vc_findings_free(&findings);
  close_session(&s);
  return result;
}

static PyObject *serve(PyObject *module, PyObject *args) {
  PyObject *subjects;
  PyObject *settings;
  vc_worker_ticket ticket;
  if (!PyArg_ParseTuple(args, "O!O!iii", &PyList_Type, &subjects, &PyTuple_Type, &settings,
                        &ticket.shared, &ticket.results, &ticket.seat))
    return NULL;
  session s;
  int status = open_session(&s, subjects, settings) ? vc_serve(&s.job.tasks, ticket) : EXIT_FAILURE;
  close_session(&s);
  return PyErr_Occurred() ? NULL : PyLong_FromLong(status);
}

static PyObject *bind_to_supervisor(PyObject *module, PyObject *args) {
  int pid;
  if (!PyArg_ParseTuple(args, "i", &pid))
    return NULL;
  vc_bind_to_supervisor(pid);
  Py_RETURN_NONE;
}

static PyObject *usable_cores(PyObject *module, PyObject *unused) {
  return PyLong_FromLong(vc_usable_cores());
}

static const char *dimension_name(int index) { return vc_dimension_name((vc_dimension)index); }

static const char *profile_name(int index) { return vc_profiles[index].name; }

static bool add_names(PyObject *module, const char *title, const char *(*name_of)(int), int count) {
  PyObject *names = PyTuple_New(count);
  for (int i = 0; names && i < count && !PyErr_Occurred(); i++)
    PyTuple_SetItem(names, i, PyUnicode_FromString(name_of(i)));
  bool added = !PyErr_Occurred() && PyModule_AddObjectRef(module, title, names) == 0;
  Py_XDECREF(names);
  return added;
}

static bool add_domain_bits(PyObject *module) {
  PyObject *bits = Py_BuildValue(
      "{si si si si si si si si si si si si si}", "positive", VC_DOMAIN_POSITIVE, "nonzero",
      VC_DOMAIN_NONZERO, "range", VC_DOMAIN_RANGE, "index", VC_DOMAIN_INDEX, "distinct",
      VC_DOMAIN_DISTINCT, "sorted", VC_DOMAIN_SORTED, "symmetric", VC_DOMAIN_SYMMETRIC, "lower",
      VC_DOMAIN_LOWER, "upper", VC_DOMAIN_UPPER, "positive_definite", VC_DOMAIN_POSITIVE_DEFINITE,
      "invertible", VC_DOMAIN_INVERTIBLE, "drawn", VC_DOMAIN_DRAWN, "tentative",
      VC_DOMAIN_TENTATIVE);
  bool added = PyModule_AddObjectRef(module, "DOMAIN_BITS", bits) == 0;
  Py_XDECREF(bits);
  return added;
}

PyMODINIT_FUNC PyInit__engine(void);
PyMODINIT_FUNC PyInit__engine(void) {
  static PyMethodDef methods[] = {
      {"run", run, METH_VARARGS, NULL},
      {"serve", serve, METH_VARARGS, NULL},
      {"bind_to_supervisor", bind_to_supervisor, METH_VARARGS, NULL},
      {"usable_cores", usable_cores, METH_NOARGS, NULL},
      {NULL, NULL, 0, NULL},
  };
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "vmapcheck._engine",
                                   .m_methods = methods};
  PyObject *module = PyModule_Create(&definition);
  if (module &&
      !(add_names(module, "AXES", dimension_name, VC_DIMENSION_COUNT) &&
        add_names(module, "PROFILES", profile_name, VC_PROFILE_COUNT) && add_domain_bits(module) &&
        PyModule_AddIntConstant(module, "NO_ALIAS", VC_NO_ALIAS) == 0 &&
        PyModule_AddIntConstant(module, "ANY_ALIAS", VC_ANY_ALIAS) == 0 &&
        PyModule_AddStringConstant(module, "VERSION", VC_VERSION) == 0))
    Py_CLEAR(module);
  return module;
}
