#include "verify/workers/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"

static bool send_bytes(int pipe, const void *bytes, size_t count) {
  for (size_t sent = 0; sent < count;) {
    ssize_t written = write(pipe, (const char *)bytes + sent, count - sent);
    if (written < 0 && errno != EINTR)
      return false;
    sent += written > 0 ? (size_t)written : 0;
  }
  return true;
}

/* The notes and then each failure's attachments, with null for none. */
static char *dump_texts(const vc_sample_result *result) {
  json_t *texts = json_pack("[O?]", result->notes);
  for (int i = 0; i < result->failure_count; i++) {
    json_t *attachments = vc_failures_of(result)[i].attachments;
    texts = vc_json_append(texts, attachments ? json_incref(attachments) : json_null());
  }
  char *dumped = json_dumps(texts, JSON_COMPACT);
  json_decref(texts);
  return dumped;
}

static bool has_texts(const vc_sample_result *result) {
  bool has = result->notes;
  for (int i = 0; i < result->failure_count; i++)
    has = has || vc_failures_of(result)[i].attachments;
  return has;
}

bool vc_send_result(int pipe, const vc_sample_result *result) {
  char *texts = has_texts(result) ? dump_texts(result) : NULL;
  bool sent = (texts || !has_texts(result)) && send_bytes(pipe, result, result->bytes) &&
              send_bytes(pipe, texts ? texts : "", texts ? strlen(texts) + 1 : 1);
  free(texts);
  return sent;
}

static json_t *text_at(const json_t *texts, int index) {
  json_t *text = json_array_get(texts, (size_t)index);
  return json_is_null(text) ? NULL : json_incref(text);
}

static vc_sample_result *rebuild(const char *bytes, const vc_sample_result *header) {
  vc_sample_result *result = malloc(header->bytes);
  const char *dumped = bytes + header->bytes;
  json_t *texts = *dumped ? json_loads(dumped, JSON_ALLOW_NUL, NULL) : NULL;
  if (result && (texts || !*dumped)) {
    memcpy(result, bytes, header->bytes);
    result->next = NULL;
    result->notes = text_at(texts, 0);
    for (int i = 0; i < result->failure_count; i++)
      vc_failures_of(result)[i].attachments = text_at(texts, 1 + i);
  } else {
    free(result);
    result = NULL;
  }
  json_decref(texts);
  return result;
}

int64_t vc_receive_result(const char *bytes, size_t count, vc_sample_result **result) {
  vc_sample_result header;
  if (count < sizeof header)
    return 0;
  memcpy(&header, bytes, sizeof header);
  if (header.bytes !=
      vc_sample_result_bytes(header.failure_count, header.tally_count, header.cell_count))
    return -1;
  if (count < header.bytes)
    return 0;
  const char *last = memchr(bytes + header.bytes, '\0', count - header.bytes);
  if (!last)
    return 0;
  *result = rebuild(bytes, &header);
  return last + 1 - bytes;
}
