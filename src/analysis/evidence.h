/* What further looks learn about a row that differs: whether the difference holds, and which
 * objects would account for it. It takes the same memory however many objects there are. */
#pragma once

#include "analysis/audit.h"

/* The sets of feature gates that can change a count together. */
enum {
    GATE_SET_COUNT = 12,
};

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
    millis by_gates[GATE_SET_COUNT]; /* the count with each set of gates the other way */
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
    struct usage *by_gates[GATE_SET_COUNT];
};

void evidence_note_sighting(struct audit *audit, struct audit_row *row, bool malformed);

/* How often the row's present difference was seen. */
int evidence_sightings(const struct audit_row *row);
void evidence_reset(struct audit_row *row);
void evidence_gather(struct audit *audit, struct audit_quota *quota, struct witness *witness);

/* The fewest rules among `candidates` whose gates, set the other way, make every row of this one's
 * kind in the quota agree. Empty if there are none. */
uint64_t evidence_explaining_gates(const struct audit_quota *quota, const struct audit_row *row,
                                   uint64_t candidates);
