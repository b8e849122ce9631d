/* Reads JSON objects, one after another, from bytes that arrive in pieces of any size.
 *
 * jansson's parser cannot do this job: it needs a whole document, builds every value in it, refuses
 * integers past 64 bits, and quotes the input in its errors. */
#pragma once

#include "document/sink.h"

struct json_stream;

/* With neither of the sink's callbacks set, the text is only checked. */
struct json_stream *json_stream_open(struct sink *sink);
bool json_stream_feed(struct json_stream *stream, const char *bytes, size_t length,
                      struct error *error);

/* Fails if the input stopped inside an object. */
bool json_stream_finish(struct json_stream *stream, struct error *error);

/* As much of the latest document as has been read. The stream owns it. */
json_t *json_stream_document(const struct json_stream *stream);
void json_stream_close(struct json_stream *stream);
