#include "subject.h"

#include <string.h>

#include "arrays.h"
#include "attributes.h"
#include "base/common.h"
#include "base/error.h"

/* Calls a method of the subject's with a tuple of arguments, which it takes over. Once an exception
 * is set, it calls nothing and gives NULL. */
static PyObject *ask(const vc_python_subject *self, const char *method, PyObject *arguments) {
  PyObject *answer =
      PyErr_Occurred() ? NULL : PyObject_CallMethod(self->object, method, "O", arguments);
  Py_XDECREF(arguments);
  return answer;
}

/* Gives whether there is an object to hold. */
static bool replace(PyObject **held, PyObject *object) {
  Py_XDECREF(*held);
  *held = object;
  return object;
}

static bool resize(void *items, Py_ssize_t count, size_t item_size) {
  void *resized = count < 0 ? NULL : PyMem_Realloc(*(void **)items, (size_t)count * item_size);
  if (resized)
    *(void **)items = resized;
  else if (!PyErr_Occurred())
    PyErr_NoMemory();
  return resized;
}

static bool read_description(vc_python_subject *self, vc_sample *sample) {
  *sample = (vc_sample){0};
  PyObject *inputs, *attributes;
  bool is_varied;
  if (!vc_read_fields(self->description, "OI(II)bbbbddiibiibOII",
                      VC_NAMES("inputs", "dimensions_left_out", "traced", "has_own_comparison",
                               "is_guess", "is_example", "is_exact", "rtol", "atol", "randomness",
                               "collective_lanes", "is_off_form", "most_cases", "most_in_dims",
                               "is_varied", "attributes", "other_dtypes", "modes"),
                      &inputs, &sample->dimensions_left_out, &sample->traced_first,
                      &sample->traced_later, &sample->has_own_comparison, &sample->is_guess,
                      &sample->is_example, &sample->is_exact, &sample->rtol, &sample->atol,
                      &sample->randomness, &sample->collective_lanes, &sample->is_off_form,
                      &sample->most_cases, &sample->most_in_dims, &is_varied, &attributes,
                      &sample->other_dtypes, &sample->modes) ||
      !vc_read_attributes(attributes, &self->attribute_memory, sample) ||
      !resize(&self->inputs, PyList_Size(inputs), sizeof(vc_input)))
    return false;
  sample->inputs = self->inputs;
  for (int i = 0; i < PyList_Size(inputs); i++, sample->input_count++)
    if (!vc_read_input(PyList_GetItem(inputs, i), &self->inputs[i]))
      return false;
  self->example = *sample;
  sample->example = is_varied ? &self->example : NULL;
  return true;
}

static bool describe(void *user, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  vc_python_subject *self = user;
  replace(&self->description, ask(self, "describe", Py_BuildValue("(i)", index)));
  if (self->description && PyBytes_Check(self->description))
    return vc_error_set(error, VC_OK, "%s", PyBytes_AsString(self->description));
  if (self->description && read_description(self, sample))
    return true;
  return PyErr_Occurred() && vc_error_set(error, VC_ERROR_RESOURCE, "an exception was raised");
}

static bool read_outcome(vc_python_outcome *held, vc_outcome *outcome) {
  PyObject *outputs;
  const char *error = vc_error_kind_name(VC_OK);
  bool fell_back;
  long long made_bytes;
  if (!PyArg_ParseTuple(held->record, "O!bbL|ssb", &PyList_Type, &outputs, &outcome->overran,
                        &fell_back, &made_bytes, &error, &outcome->message,
                        &outcome->always_refused) ||
      !resize(&held->outputs, PyList_Size(outputs), sizeof(vc_output)))
    return false;
  while (strcmp(vc_error_kind_name(outcome->error), error) != 0)
    if (++outcome->error > VC_ERROR_UNBATCHABLE)
      return PyErr_Format(PyExc_ValueError, "%s is no kind of refusal", error);
  outcome->fallback_uses = fell_back;
  outcome->made_bytes = made_bytes;
  outcome->outputs = held->outputs;
  for (int i = 0; i < PyList_Size(outputs); i++, outcome->output_count++)
    if (!vc_read_output(PyList_GetItem(outputs, i), &held->outputs[i]))
      return false;
  return true;
}

static PyTypeObject *call_type(void) {
  static PyStructSequence_Field fields[] = {
      {"inputs", NULL},      {"levels", NULL},   {"lacking_rule", NULL},
      {"no_fallback", NULL}, {"is_probe", NULL}, {"is_traced", NULL},
      {"is_draft", NULL},    {"draw", NULL},     {"variation", NULL},
      {"mode", NULL},        {NULL, NULL}};
  static PyStructSequence_Desc description = {"vmapcheck._engine.Call", NULL, fields,
                                              VC_LENGTH(fields) - 1};
  static PyTypeObject *type;
  return type ? type : (type = PyStructSequence_NewType(&description));
}

/* Takes the inputs over. */
static PyObject *call_on(PyObject *inputs, const vc_subject_call *call, PyObject *lacking_rule) {
  PyObject *fields[] = {inputs,
                        vc_levels_of(call),
                        Py_NewRef(lacking_rule),
                        PyBool_FromLong(call->no_fallback),
                        PyBool_FromLong(call->is_probe),
                        PyBool_FromLong(call->is_traced),
                        PyBool_FromLong(call->is_draft),
                        PyLong_FromUnsignedLong(call->draw),
                        vc_variation_record(call->sample),
                        PyLong_FromLong(call->mode)};
  PyObject *record = PyErr_Occurred() || !call_type() ? NULL : PyStructSequence_New(call_type());
  for (int i = 0; i < VC_LENGTH(fields); i++)
    if (record)
      PyStructSequence_SetItem(record, i, fields[i]);
    else
      Py_XDECREF(fields[i]);
  return record;
}

static PyObject *call_record(const vc_subject_call *call) {
  return call_on(vc_lend_arrays(call->inputs, call->sample->input_count), call, Py_None);
}

/* Takes the record over. Without one an exception is set, and the outcome counts for nothing. */
static void take_outcome(vc_python_outcome *held, PyObject *record, vc_outcome *outcome) {
  outcome->message = "";
  if (!replace(&held->record, record) || !read_outcome(held, outcome))
    *outcome = (vc_outcome){.error = VC_ERROR_ARGUMENT, .message = "", .always_refused = true};
}

/* Gives an Outcome, or else the name of an op that lacks a rule, and the inputs stay as they are.
 */
static PyObject *attempt(const vc_python_subject *self, const vc_subject_call *call,
                         PyObject *lacking_rule, bool *overran) {
  PyObject *inputs = (self->takes_copies ? vc_copy_arrays
                                         : vc_lend_arrays)(call->inputs, call->sample->input_count);
  PyObject *record = call_on(inputs, call, lacking_rule);
  PyObject *answer = record ? PyObject_CallFunctionObjArgs(self->run, record, NULL) : NULL;
  *overran =
      answer && self->takes_copies && PyTuple_Check(answer) && vc_write_back(call->inputs, inputs);
  Py_XDECREF(record);
  return answer;
}

static void run(void *user, const vc_subject_call *call, vc_outcome *outcome) {
  vc_python_subject *self = user;
  bool overran;
  PyObject *answer = attempt(self, call, Py_None, &overran);
  if (answer && PyUnicode_Check(answer))
    replace(&answer, attempt(self, call, answer, &overran));
  take_outcome(&self->outcomes[VC_MOST_CALLS], answer, outcome);
  /* The engine drops a guess whose probe does damage. This leaves it for the cases to report. */
  outcome->overran = (outcome->overran || overran) && !(call->is_probe && call->sample->is_guess);
}

static PyObject *call_item(const void *items, int index) {
  return call_record((const vc_subject_call *)items + index);
}

static int run_many(void *user, const vc_subject_call *calls, vc_outcome *outcomes, int first,
                    int count) {
  vc_python_subject *self = user;
  PyObject *records = ask(
      self, "run_many", Py_BuildValue("(N)", vc_tuple_of(call_item, calls + first, count - first)));
  int made = records ? (int)PyList_Size(records) : count - first;
  for (int i = 0; i < made; i++)
    take_outcome(&self->outcomes[first + i], records ? PySequence_GetItem(records, i) : NULL,
                 &outcomes[first + i]);
  Py_XDECREF(records);
  return made;
}

static void draw(void *user, int input, uint64_t seed, const vc_array *lane) {
  memset(lane->data, 0, (size_t)vc_array_count(lane) * vc_dtype_size(lane->dtype));
  Py_DecRef(ask(user, "draw",
                Py_BuildValue("(iKN)", input, (unsigned long long)seed, vc_lend_array(lane))));
}

static void refine(void *user, int input, int closeness, uint64_t seed, const vc_array *lane) {
  Py_DecRef(ask(
      user, "refine",
      Py_BuildValue("(iiKN)", input, closeness, (unsigned long long)seed, vc_lend_array(lane))));
}

static bool agrees(void *user, const vc_array *loop, const vc_array *vmap, int output_count) {
  PyObject *answer = ask(user, "agrees",
                         Py_BuildValue("(NN)", vc_lend_arrays(loop, output_count),
                                       vc_lend_arrays(vmap, output_count)));
  bool differs = answer == Py_False;
  Py_XDECREF(answer);
  return !differs;
}

static PyObject *evidence_record(const vc_evidence *evidence) {
  return Py_BuildValue(
      "{sN sN ss sy sN si si sL sL sd sd sd}", "as_given", PyBool_FromLong(evidence->as_given),
      "may_call", PyBool_FromLong(evidence->may_call), "verdict", evidence->verdict, "message",
      evidence->message ? evidence->message : "", "loop_fails",
      PyBool_FromLong(evidence->loop_fails), "output", evidence->output, "input", evidence->input,
      "leaked_bytes", (long long)evidence->leaked_bytes, "lane", (long long)evidence->lane,
      "expected", evidence->expected, "actual", evidence->actual, "allowed", evidence->allowed);
}

/* Parses an answer that is the text of some JSON, and takes it over. */
static json_t *parse(PyObject *answer) {
  const char *text = answer ? PyUnicode_AsUTF8AndSize(answer, NULL) : NULL;
  json_t *json = text ? json_loads(text, 0, NULL) : NULL;
  Py_XDECREF(answer);
  return json;
}

static json_t *attach(void *user, const vc_subject_call *call, const vc_evidence *evidence) {
  return parse(
      ask(user, "attach", Py_BuildValue("(NN)", call_record(call), evidence_record(evidence))));
}

static json_t *notes(void *user) { return parse(ask(user, "notes", PyTuple_New(0))); }

static int64_t collect_garbage(void *user) {
  PyObject *answer = ask(user, "collect_garbage", PyTuple_New(0));
  int64_t bytes = answer ? PyLong_AsLongLong(answer) : 0;
  Py_XDECREF(answer);
  return bytes;
}

/* One that is no `Exception`, as from Ctrl-C, is left to end the run. */
static json_t *take_exception(void *user) {
  if (!PyErr_Occurred() || !PyErr_ExceptionMatches(PyExc_Exception))
    return NULL;
  PyObject *type, *error, *traceback;
  PyErr_Fetch(&type, &error, &traceback);
  PyErr_NormalizeException(&type, &error, &traceback);
  if (traceback)
    PyException_SetTraceback(error, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return parse(ask(user, "attach_exception", Py_BuildValue("(N)", error)));
}

/* Most checks in PyTorch find a fault in one of its own ops, and a worker is slow to start. */
static bool is_stateless(const json_t *attachments) {
  const char *owner = json_string_value(json_object_get(attachments, "owner"));
  return owner && (!strcmp(owner, "torch") || !strcmp(owner, "jax") || !strcmp(owner, "mlx"));
}

bool vc_python_subject_init(vc_python_subject *subject, PyObject *object) {
  *subject = (vc_python_subject){.subject = {.self = subject,
                                             .fixed_shapes = true,
                                             .is_function = true,
                                             .describe = describe,
                                             .call = run,
                                             .draw = draw,
                                             .refine = refine,
                                             .agrees = agrees,
                                             .attach = attach,
                                             .notes = notes,
                                             .is_stateless = is_stateless,
                                             .collect_garbage = collect_garbage,
                                             .take_exception = take_exception},
                                 .object = Py_NewRef(object)};
  vc_subject *known = &subject->subject;
  const char *dtype_name;
  vc_dtype dtype;
  bool takes_f64;
  bool makes_drafts;
  if (!replace(&subject->introduction, ask(subject, "introduce", PyTuple_New(0))) ||
      !vc_read_fields(subject->introduction, "szisIbbbbbibb",
                      VC_NAMES("name", "device_type", "sample_count", "dtype",
                               "dimensions_left_out", "no_negative_strides", "takes_f64", "costly",
                               "makes_drafts", "takes_copies", "heap_drift", "has_unruly_heap",
                               "obeys_rounding_mode"),
                      &known->name, &known->device_type, &known->sample_count, &dtype_name,
                      &known->dimensions_left_out, &known->no_negative_strides, &takes_f64,
                      &subject->costly, &makes_drafts, &subject->takes_copies, &known->heap_drift,
                      &known->has_unruly_heap, &known->obeys_rounding_mode) ||
      !vc_read_dtype(dtype_name, &dtype) ||
      !replace(&subject->run, PyObject_GetAttrString(object, "run")))
    return false;
  known->call_many = makes_drafts ? run_many : NULL;
  known->dtypes = VC_DTYPE_BIT(dtype);
  known->wider_floats =
      VC_DTYPE_BIT(VC_F32) | (takes_f64 ? VC_DTYPE_BIT(VC_F64) | VC_DTYPE_BIT(VC_C128) : 0);
  return true;
}

void vc_python_subject_clear(vc_python_subject *subject) {
  Py_DecRef(ask(subject, "close", PyTuple_New(0)));
  Py_XDECREF(subject->object);
  Py_XDECREF(subject->run);
  Py_XDECREF(subject->introduction);
  Py_XDECREF(subject->description);
  PyMem_Free(subject->inputs);
  vc_arena_free(&subject->attribute_memory);
  for (int i = 0; i <= VC_MOST_CALLS; i++) {
    Py_XDECREF(subject->outcomes[i].record);
    PyMem_Free(subject->outcomes[i].outputs);
  }
}
