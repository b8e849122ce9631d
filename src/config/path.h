/* File names, worked out as kubectl does: from their text, without following symbolic links. */
#pragma once

#include "base/error.h"

/* Without ".", "name/.." or needless slashes. */
NEVER_NULL const char *path_clean(struct arena *arena, const char *path);

/* Where `path` leads when it is written in `file`. */
NEVER_NULL const char *path_beside(struct arena *arena, const char *file, const char *path);

/* A file in ~/.kube. */
NEVER_NULL const char *path_in_kube_folder(struct arena *arena, const char *name);

bool path_is_missing(const char *path);

/* The program that a command names, by way of PATH if it has no slash. NULL if there is none. */
const char *path_find_program(struct arena *arena, const char *command);

/* The text of a token, key or certificate file. NULL is failure. */
const char *path_read(struct arena *arena, const char *path, struct error *error);

/* The same, without white space around it. */
const char *path_read_trimmed(struct arena *arena, const char *path, struct error *error);
