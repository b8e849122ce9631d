/* Keys that can never limit anything, and what was meant by them. */
#pragma once

#include "analysis/audit.h"

/* If the row is inert, sets its state and cause, and says so. */
bool inert_mark(struct audit *audit, const struct audit_quota *quota, struct audit_row *row);
