/* libyaml's parser over an input, with limits on what it may buffer and errors for the user. */
#pragma once

#include <yaml.h>

#include "document/input.h"

struct yaml_events {
    struct input *input;
    struct sink *sink;
    struct error *error;
    yaml_parser_t parser;
    yaml_event_t current;
    size_t bytes_read, bytes_since_event;
    bool in_braces; /* The latest document is a flow mapping, as JSON is. */
};

/* Close the events even if this fails. They must not move in memory while open. */
bool yaml_events_open(struct yaml_events *events, struct input *input, struct sink *sink,
                      struct error *error);
bool yaml_events_next(struct yaml_events *events);
void yaml_events_close(struct yaml_events *events);

long yaml_events_line(const struct yaml_events *events);

/* The anchor that the current event defines, or NULL. */
const char *yaml_events_anchor(const struct yaml_events *events);

/* Fails at the line of the current event. */
#define yaml_events_fail(events, ...)                                                              \
    sink_fail((events)->sink, yaml_events_line(events), (events)->error, __VA_ARGS__)
