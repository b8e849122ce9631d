/* What further looks learn about a row that differs: whether the difference holds, and which
 * objects would account for it. It takes the same memory however many objects there are. */
#pragma once

#include "analysis/audit.h"

/* The feature gates that change a count. */
enum {
    GATE_COUNT = 7,
};
extern const enum rule COUNTING_GATES[GATE_COUNT];

/* Objects of one sort: what they add up to, and the first by name. */
struct clue {
    millis amount;
    size_t objects;
    const char *name;
};

struct sighting {
    millis difference; /* stored minus actual */
    bool malformed;    /* the status lacks the key or has another limit: any difference will do */
    int count;
};

struct findings {
    struct clue past_grace, uninitialized, resizing;
    struct clue copies; /* objects of which the whole quota's excess is a multiple */
    int64_t multiple;
    millis by_gate[GATE_COUNT]; /* the count with each gate the other way */
};

struct evidence {
    struct {
        LIST_OF(struct sighting);
    } sightings; /* the latest is last */
    struct findings findings;
    bool findings_hold; /* they were gathered for the difference that there is now */
};

/* One object, with its usage under other gates worked out at most once. */
struct witness {
    struct evaluation evaluation;
    const struct object *object;
    struct usage usage;
    struct usage *by_gate[GATE_COUNT];
};

void evidence_note_sighting(struct audit *audit, struct audit_row *row, bool malformed);

/* How often the row's present difference was seen. */
int evidence_sightings(const struct audit_row *row);
void evidence_reset(struct audit_row *row);
void evidence_gather(struct audit *audit, struct audit_quota *quota, struct witness *witness);

/* The gate that, set the other way, makes every row of this one's kind in the quota agree.
 * -1 if there is none. */
int evidence_explaining_gate(const struct audit *audit, const struct audit_quota *quota,
                             const struct audit_row *row);
