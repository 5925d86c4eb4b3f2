/* A vmapcheck._run.subject.Subject, presented to the engine.
 *
 * An exception from it is no verdict: it is Ctrl-C, or a mistake in the user's options. It stays
 * set, every later call does nothing, and the run ends as interrupted. */
#ifndef VC_PYTHON_SUBJECT_H
#define VC_PYTHON_SUBJECT_H

#include <Python.h>

#include "base/arena.h"
#include "verify/case/task.h"

/* What an outcome points into. */
typedef struct {
  PyObject *record;
  vc_output *outputs;
} vc_python_outcome;

typedef struct {
  vc_subject subject;
  bool costly;       /* a case takes milliseconds */
  bool takes_copies; /* its tensors can be written to, and so are made on copies */
  vc_profile profile;
  PyObject *object;
  PyObject *run; /* its method, which is called for each of thousands of calls */
  /* What the engine's pointers lead into. */
  PyObject *introduction;
  PyObject *description;
  vc_input *inputs;
  vc_arena attribute_memory;
  vc_sample example;
  vc_python_outcome outcomes[VC_MOST_CALLS + 1]; /* of a group, and then of a single call */
} vc_python_subject;

/* It is to be cleared whether or not this succeeds. */
bool vc_python_subject_init(vc_python_subject *subject, PyObject *object);
void vc_python_subject_clear(vc_python_subject *subject);

#endif
