#include "verify/results/constants.h"

#include <string.h>

#include "base/common.h"
#include "base/json.h"
#include "verify/case/case_id.h"

vc_set vc_varied_attributes(const vc_sample *sample, const vc_sample *variation) {
  vc_set varied = 0;
  for (int i = 0; variation != sample && i < vc_smaller(sample->attribute_count, 64); i++)
    if (!vc_values_equal(sample->attributes[i].value, variation->attributes[i].value))
      varied |= vc_only(i);
  return varied;
}

/* An optional tensor is an input of one sample, and an attribute of another that is None. */
json_t *vc_notes_on_arguments(const vc_sample *sample, vc_set varied) {
  json_t *notes = json_array();
  for (const vc_input *input = sample->inputs; input < sample->inputs + sample->input_count;
       input++)
    notes = vc_json_append(notes, json_stringn(input->name, strcspn(input->name, "[")));
  for (int i = 0; i < vc_smaller(sample->attribute_count, 64); i++) {
    vc_phrase note;
    vc_writer writer = VC_WRITER(note.text);
    vc_put(&writer, "%s%s", sample->attributes[i].name, vc_in_set(varied, i) ? "" : "=");
    if (!vc_in_set(varied, i))
      vc_put_attribute_value(&writer, &sample->attributes[i]);
    notes = vc_json_append(notes, vc_json_text(note.text));
  }
  return notes;
}

static const char *note_at(const json_t *notes, size_t index) {
  const char *note = json_string_value(json_array_get(notes, index));
  return note ? note : "";
}

void vc_put_constants(vc_writer *writer, const json_t *notes) {
  for (size_t i = 0; i < json_array_size(notes); i++) {
    const char *note = note_at(notes, i);
    size_t length = strcspn(note, "="), namesakes = 0;
    for (size_t k = 0; k < json_array_size(notes); k++)
      namesakes += strcspn(note_at(notes, k), "=") == length &&
                   strncmp(note_at(notes, k), note, length) == 0;
    if (note[length] && namesakes == 1)
      vc_put(writer, "%s%s", writer->length ? ", " : "", note);
  }
}
