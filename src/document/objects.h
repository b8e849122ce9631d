/* Turns the documents of one file into Kubernetes objects, expanding lists as kubectl does. */
#pragma once

#include "document/document.h"

bool objects_read_file(const char *path, const struct document_visitor *visitor,
                       struct error *error);
