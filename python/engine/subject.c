#include "subject.h"

#include <string.h>

#include "arrays.h"
#include "base/error.h"

/* Refusal.ALWAYS */
enum { ALWAYS_REFUSED = -1 };

static void replace(PyObject **held, PyObject *object) {
  Py_XDECREF(*held);
  *held = object;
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
  PyObject *inputs;
  int has_own_comparison;
  int is_example;
  int is_exact;
  if (!PyArg_ParseTuple(self->description, "Oppp", &inputs, &has_own_comparison, &is_example,
                        &is_exact) ||
      !resize(&self->inputs, PyList_Size(inputs), sizeof(vc_input)))
    return false;
  if (PyList_Size(inputs) > VC_MAX_INPUTS)
    return PyErr_Format(PyExc_ValueError, "a sample has more than %d tensors", VC_MAX_INPUTS);
  *sample = (vc_sample){.inputs = self->inputs,
                        .is_example = is_example,
                        .is_exact = is_exact,
                        .has_own_comparison = has_own_comparison};
  for (; sample->input_count < PyList_Size(inputs); sample->input_count++)
    if (!vc_read_input_spec(PyList_GetItem(inputs, sample->input_count),
                            &self->inputs[sample->input_count]))
      return false;
  return true;
}

static bool describe(void *user, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  vc_python_subject *self = user;
  if (!PyErr_Occurred())
    replace(&self->description, PyObject_CallMethod(self->object, "describe", "i", index));
  if (!PyErr_Occurred() && self->description != Py_None && read_description(self, sample))
    return true;
  return PyErr_Occurred() && vc_error_set(error, VC_ERROR_RESOURCE, "an exception was raised");
}

static bool read_outcome(vc_python_subject *self, vc_outcome *outcome) {
  PyObject *outputs;
  int refusal;
  int overran;
  int fell_back;
  long long made_bytes;
  if (!PyArg_ParseTuple(self->outcome, "isOppL", &refusal, &outcome->message, &outputs, &overran,
                        &fell_back, &made_bytes) ||
      !resize(&self->outputs, PyList_Size(outputs), sizeof(vc_output)))
    return false;
  outcome->always_refused = refusal == ALWAYS_REFUSED;
  outcome->error = outcome->always_refused ? VC_ERROR_UNBATCHABLE : (vc_error_kind)refusal;
  outcome->overran = overran;
  outcome->fallback_uses = fell_back;
  outcome->made_bytes = made_bytes;
  outcome->outputs = self->outputs;
  for (; outcome->output_count < PyList_Size(outputs); outcome->output_count++)
    if (!vc_read_output_spec(PyList_GetItem(outputs, outcome->output_count),
                             &self->outputs[outcome->output_count]))
      return false;
  return true;
}

static void run(void *user, const vc_subject_call *call, vc_outcome *outcome) {
  vc_python_subject *self = user;
  if (!PyErr_Occurred())
    replace(&self->outcome,
            PyObject_CallMethod(self->object, "run", "NNi",
                                vc_array_specs(call->inputs, call->sample->input_count),
                                vc_level_specs(call), call->no_fallback));
  if (PyErr_Occurred() || !read_outcome(self, outcome))
    *outcome = (vc_outcome){.error = VC_ERROR_ARGUMENT, .message = "", .always_refused = true};
}

static void draw(void *user, int input, uint64_t seed, const vc_array *lane) {
  vc_python_subject *self = user;
  memset(lane->data, 0, (size_t)vc_array_count(lane) * vc_dtype_size(lane->dtype));
  if (!PyErr_Occurred())
    Py_DecRef(PyObject_CallMethod(self->object, "draw", "iKN", input, (unsigned long long)seed,
                                  vc_array_spec(lane)));
}

static bool agrees(void *user, const vc_array *loop, const vc_array *vmap, int output_count) {
  vc_python_subject *self = user;
  PyObject *answer = PyErr_Occurred() ? NULL
                                      : PyObject_CallMethod(self->object, "agrees", "NN",
                                                            vc_array_specs(loop, output_count),
                                                            vc_array_specs(vmap, output_count));
  bool differs = answer == Py_False;
  Py_XDECREF(answer);
  return !differs;
}

static PyObject *evidence_spec(const vc_evidence *evidence) {
  return Py_BuildValue(
      "(syNiiLLdddN)", evidence->verdict, evidence->message ? evidence->message : "",
      PyBool_FromLong(evidence->loop_fails), evidence->output, evidence->input,
      (long long)evidence->leaked_bytes, (long long)evidence->lane, evidence->expected,
      evidence->actual, evidence->allowed, PyBool_FromLong(evidence->all_finite));
}

static json_t *attach(void *user, const vc_subject_call *call, const vc_evidence *evidence) {
  vc_python_subject *self = user;
  PyObject *script =
      PyErr_Occurred()
          ? NULL
          : PyObject_CallMethod(self->object, "witness", "NNiN",
                                vc_array_specs(call->inputs, call->sample->input_count),
                                vc_level_specs(call), call->no_fallback, evidence_spec(evidence));
  json_t *attachments =
      script ? json_pack("{ss}", "script", PyUnicode_AsUTF8AndSize(script, NULL)) : NULL;
  Py_XDECREF(script);
  return attachments;
}

static void collect_garbage(void *user) {
  vc_python_subject *self = user;
  if (!PyErr_Occurred())
    Py_DecRef(PyObject_CallMethod(self->object, "collect_garbage", NULL));
}

bool vc_python_subject_init(vc_python_subject *subject, PyObject *object) {
  *subject = (vc_python_subject){.subject = {.self = subject,
                                             .fixed_shapes = true,
                                             .describe = describe,
                                             .run = run,
                                             .draw = draw,
                                             .agrees = agrees,
                                             .attach = attach,
                                             .collect_garbage = collect_garbage},
                                 .object = Py_NewRef(object),
                                 .introduction = PyObject_CallMethod(object, "introduce", NULL)};
  vc_subject *known = &subject->subject;
  int dtype;
  int negative_strides;
  int takes_f64;
  int costly;
  if (!subject->introduction ||
      !PyArg_ParseTuple(subject->introduction, "siiIpppi", &known->name, &known->sample_count,
                        &dtype, &known->dimensions_left_out, &negative_strides, &takes_f64, &costly,
                        &known->heap_drift))
    return false;
  subject->costly = costly;
  known->dtypes = VC_DTYPE_BIT(dtype);
  known->no_negative_strides = !negative_strides;
  known->wider_floats =
      VC_DTYPE_BIT(VC_F32) | (takes_f64 ? VC_DTYPE_BIT(VC_F64) | VC_DTYPE_BIT(VC_C128) : 0);
  return true;
}

void vc_python_subject_clear(vc_python_subject *subject) {
  Py_XDECREF(subject->object);
  Py_XDECREF(subject->introduction);
  Py_XDECREF(subject->description);
  Py_XDECREF(subject->outcome);
  PyMem_Free(subject->inputs);
  PyMem_Free(subject->outputs);
}
